/* A table's part in a transaction that writes to it. */
#pragma once

#include "table/table.h"

void transaction_begin(Table *table);

/* A savepoint of -1 undoes the whole transaction. */
void transaction_roll_back(Table *table, int savepoint);

/* Readies the table for writes, which brings one of format 1 to the current format. */
bool transaction_check_format(Table *table, Error *error);

/* Tells the indexes that the table's recall is now this. */
void transaction_note_recall(Table *table, double recall);

/* Makes every index afresh from the vectors, which leaves no upkeep for the commit. */
bool transaction_rebuild(Table *table, ProgressMode mode, Error *error);

/* For an index on an ordinary table: stores the codes of the rows that are pending. */
bool transaction_store_pending(Table *table, Error *error);

/* For xSync. A failure rolls the transaction back. */
bool transaction_commit(Table *table, Error *error);
