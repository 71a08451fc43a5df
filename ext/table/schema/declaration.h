/* What CREATE VIRTUAL TABLE said: the columns and the options. */
#pragma once

#include "kernel/element_type.h"
#include "kernel/metric.h"
#include "sqlite/host.h"

enum { MAX_COLUMNS = 1000, MAX_VECTOR_COLUMNS = 16, ROWID = -1 };

/* The hidden columns, numbered from the end of the declared ones. SQLite gives the arguments of
 * t(query, k) to them in this order. The first is named after the table. */
enum { HIDDEN_SELF, HIDDEN_K, HIDDEN_RECALL, HIDDEN_DISTANCE, HIDDEN_SIMILARITY, HIDDEN_COUNT };

/* A column's affinity in comparisons, where INTEGER and REAL act as NUMERIC. */
typedef enum { AFFINITY_BLOB, AFFINITY_TEXT, AFFINITY_NUMERIC } Affinity;

/* Whose habits a table keeps: its own, or those of sqlite-vec. See table/vec0/module.h. */
typedef enum { DIALECT_VECSIM, DIALECT_VEC0 } Dialect;

/* What a vector column holds. */
typedef struct {
    int column;
    int dim; /* 0 for float[], which takes it from the first vector */
    ElementType element;
    Metric metric;
} VectorColumn;

typedef struct {
    char *name, *type, *collation; /* the type may be empty */
    Affinity affinity;
    bool not_null, unique, indexed;
    bool is_vector;
    int vector; /* its number among the vector columns, if it is one */
} Column;

typedef struct {
    Dialect dialect;
    Column *columns;
    int count;
    VectorColumn vectors[MAX_VECTOR_COLUMNS];
    int vector_count;
    int key;         /* the PRIMARY KEY, or ROWID if it is an INTEGER one or there is none */
    int rowid_alias; /* the INTEGER PRIMARY KEY, or ROWID */
    double recall;   /* at creation; 1 for exact search */
    char *tokenizer;
    char *content; /* the ordinary table that this one indexes, or NULL if it holds its own rows */
} Declaration;

/* The declaration must be freed even if this fails. */
bool declaration_parse(Declaration *declaration, Dialect dialect, int count,
                       const char *const *arguments, Error *error);
void declaration_free(Declaration *declaration);

/* Whether a hidden column has this name, in a table of that name. */
bool declaration_reserves(const char *table, const char *name);

/* Sets a column's affinity from its type. */
void column_set_affinity(Column *column);
bool column_has_real_affinity(const Column *column);
void column_free(Column *column);

/* Refuses a table name that would clash with a column's. */
bool declaration_check_name(const Declaration *declaration, const char *table, Error *error);

/* The statement for sqlite3_declare_vtab, for sqlite3_free. */
char *declaration_schema(const Declaration *declaration, const char *table, Error *error);

/* The declared column with this name, or -1. */
int declaration_find(const Declaration *declaration, const char *name);

/* A declared column, or the rowid as if it were one. */
const Column *declaration_column(const Declaration *declaration, int column);

/* The name that SQL knows a hidden column by, in the table of this name. */
const char *declaration_hidden_column(const Declaration *declaration, const char *table,
                                      int hidden);

/* "k" for HIDDEN_K and so on, and "self" for HIDDEN_SELF. */
const char *declaration_hidden_name(int hidden);

static inline bool is_binary(const char *collation) {
    return sqlite3_stricmp(collation, "BINARY") == 0;
}

/* Any column number will do: the rowid's and the hidden columns' too. */
static inline bool declaration_is_vector(const Declaration *declaration, int column) {
    return column >= 0 && column < declaration->count && declaration->columns[column].is_vector;
}

/* ROWID in place of the INTEGER PRIMARY KEY. */
static inline int declaration_plain_column(const Declaration *declaration, int column) {
    return column == declaration->rowid_alias ? ROWID : column;
}

/* Reads "recall=0.95", as the option and the command spell it. */
bool parse_recall_option(const char *text, double *recall, Error *error);
bool check_recall(double recall, Error *error);
