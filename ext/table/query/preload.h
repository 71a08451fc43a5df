/* A search that is read far looks its rows up in no order, which costs many times as much as a
 * scan. So a column that is asked for often enough is read into memory, in one pass. */
#pragma once

#include "table/store/rows.h"

typedef struct {
    int column;
    size_t requests;
    bool tried;
    Rowids rowids; /* in order; empty unless it is loaded */
    ValueList values;
} PreloadedColumn;

/* A zeroed one is empty. It must be freed whenever the table changes. */
typedef struct {
    ARRAY(PreloadedColumn) columns;
    size_t bytes;
} Preload;

/* False if the row must be looked up after all, or on failure. `table_rows` may be a guess. */
bool preload_get(Preload *preload, Rows *rows, size_t table_rows, int column, int64_t rowid,
                 Value *value, Error *error);

void preload_free(Preload *preload);
