/* Reads a table that is still in sqlite-vec's format, and changes nothing. */
#pragma once

#include "table/table.h"
#include "table/vec0/arguments.h"
#include "table/vec0/chunked.h"

typedef struct Reader {
    Table *table;
    Field *fields; /* one for each column */
    bool retired;  /* see layout.h */
    char *rows;    /* a subquery, for Rows.elsewhere */
    Fingerprint fingerprint;
    ChunkedVectors vectors[MAX_VECTOR_COLUMNS];

    VectorSource *own[MAX_VECTOR_COLUMNS]; /* the table's sources, while it is attached */
    int cursors;                           /* that are open */
} Reader;

/* NULL on failure. */
Reader *reader_new(Table *table, const Field *fields, bool retired, Error *error);
void reader_free(Reader *reader);

/* Turns the table to sqlite-vec's shadow tables, and back to its own. */
void reader_attach(Reader *reader);
void reader_detach(Reader *reader);

/* The reader that is attached to a table, or NULL. */
Reader *reader_of(const Table *table);

/* Fails if a later sqlite-vec wrote the table. */
bool reader_check_known(const Reader *reader, Error *error);

/* Takes what searches have left of the table out of the cache. */
void reader_forget(Reader *reader);
