/* The shape of an ordinary table, as SQLite's schema gives it. */
#pragma once

#include "base/array.h"
#include "table/schema/declaration.h"
#include "table/store/shadows.h"

typedef ARRAY(Column) Columns;

typedef struct {
    char *table;
    Columns columns;      /* all but those that a hidden column's name would clash with */
    int vector;           /* the one that is indexed */
    int key, rowid_alias; /* as in a Declaration */
    char *rowid_name;     /* of the INTEGER PRIMARY KEY, even if it is not shown; or NULL */
    bool vector_is_generated;
    Columns primary_key; /* in the collations of its index; empty unless it is WITHOUT ROWID */
} Shape;

/* Fails with ERROR_INPUT if there is no such table or column. It must be freed either way. */
bool shape_read(Shape *shape, const Owner *owner, const char *table, const char *vector,
                Error *error);
void shape_free(Shape *shape);

/* Makes the shape's columns those of a declaration that has only the vector column. */
bool shape_declare(const Shape *shape, Declaration *declaration, Error *error);

/* Whether a declaration has the shape's columns. If so, it also learns which have indexes now. */
bool shape_refresh(const Shape *shape, Declaration *declaration);
