/* A table that holds a model. Its rows are the model's words, and %_vecmodel has the rest. */
#pragma once

#include "table/store/vecmodel.h"
#include "table/table.h"

/* The command INSERT INTO t(t) VALUES (model), which replaces all the rows or changes nothing. */
bool table_load_model(Table *table, sqlite3_value *model, Error *error);

/* A NULL model arrives as a row of NULLs. This refuses such a row, in a table that is meant for a
 * model. It takes the arguments of xUpdate. */
bool table_refuse_null_model(Table *table, int count, sqlite3_value **arguments, Error *error);

/* Also reads the state. The header's tokenizer must be freed even if this fails. */
bool table_read_model(Table *table, ModelHeader *header, Error *error);

/* The column that says how often each word occurs, or -1. */
int count_column(const Declaration *declaration);
