/* Table-valued functions, declared as iterators. This layer supplies the virtual table. */
#pragma once

#include "sqlite/host.h"

enum { MAX_ROW_ARGUMENTS = 5 }; /* with the value of a look-up */

typedef struct {
    const char *name;
    const char *schema;    /* the result's columns, then one HIDDEN column for each argument */
    int columns;           /* in the result */
    int least, most;       /* arguments */
    bool direct_only;      /* kept out of views and triggers */
    bool counts_from_zero; /* its rowids */
    bool copies_first;  /* the first argument lasts only for `open`, and `column` gives it back */
    bool takes_pointer; /* as the first argument, which looks like NULL but is passed on */

    /* It is slow to give all its rows, but can find those whose first column equals a value. That
     * value then follows the `most` arguments. It may give other rows too. */
    bool looks_up;

    /* The state starts zeroed. The arguments last until `close`; one that was left out is a NULL
     * pointer. If the first is SQL's NULL there are no rows, and `open` is not called. */
    size_t state_size;
    bool (*open)(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error);
    bool (*next)(void *state, Error *error); /* moves to a row; false at the end, or on failure */
    void (*column)(void *state, sqlite3_context *context, int column);
    void (*close)(void *state); /* also after a failed `open` */
} RowSource;

int rows_register(sqlite3 *db, const RowSource *source);
