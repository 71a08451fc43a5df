/* An ordinary table as the source of an index's vectors, and of its rows.
 *
 * Any program may write that table or alter it, so nothing is assumed between two statements. A row
 * whose vector cannot be read is passed over, as if it were NULL. */
#pragma once

#include "table/content/triggers.h"
#include "table/store/rows.h"
#include "table/store/source.h"

typedef struct {
    VectorSource source;
    Shadows *shadows;
    Declaration *declaration;
    Rows *rows;
    char *declared_vector; /* the column that was named beside content= */

    /* What the schema said when it was last read. */
    bool schema_read;
    int64_t schema_version;
    sqlite3_stmt *schema_version_query;
    Shape shape;
    bool followed;  /* the triggers are intact */
    bool renamed;   /* as in Triggers */
    char *from;     /* the SQL for its rows */
    char *row_from; /* the same, or for only the row that content_bind_row gives it */

    /* A WITHOUT ROWID table that is not followed has no rowids, so a row's place in the order of
     * the key stands in. These are the keys in that order, once a statement has needed them. */
    ValueList places;

    sqlite3_stmt *vector_query;
    Vector vector;
    FloatArray floats;
} Content;

/* Gives the declaration the table's columns. If the table or the column is missing, the declaration
 * stays as it is, so that the index can still be dropped. Release it through its source. */
Content *content_open(Shadows *shadows, Declaration *declaration, Rows *rows, Error *error);

/* Reads the schema again if it has changed. Fails if the table no longer fits the declaration. */
bool content_refresh(Content *content, Error *error);

/* Binds a rowid to a query on `row_from` that ends in "WHERE rowid = ?1". */
bool content_bind_row(Content *content, sqlite3_stmt *query, int64_t rowid, Error *error);

/* Fails, naming the first row whose vector is passed over. A vector that has the right size but is
 * not finite counts only if `finite` is asked for. */
bool content_check_vectors(Content *content, bool finite, Error *error);
