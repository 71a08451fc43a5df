/* What SQL functions need in order to read a vecsim table by name. */
#pragma once

#include "table/table.h"

typedef struct {
    char *from, *key, *vector; /* quoted SQL names; the key is rowid if none was declared */
    char *count;               /* likewise, or NULL if the table has no `count` column */
    char *tokenizer;           /* the table's option, or NULL */
    int dim;
    bool has_text_key;
    double count_total; /* the sum of `count` */
} TableDescription;

bool table_describe(sqlite3 *db, const char *name, TableDescription *description, Error *error);
void table_description_free(TableDescription *description);

/* The table's side: it answers if its argument is the pointer that table_describe passes. */
bool describe_if_asked(Table *table, sqlite3_value *argument, Error *error);
