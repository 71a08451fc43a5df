/* What a table does as its transaction commits. */
#pragma once

#include "table/table.h"

/* For xSync. A failure rolls the transaction back. */
bool commit_prepare(Table *table, Error *error);
