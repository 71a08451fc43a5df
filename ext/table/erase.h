/* Erases what the chunks still hold of rows that have left them.
 *
 * A removal only logs a rowid, which keeps it quick. At the commit, each chunk that has lost rows
 * is visited once, and their codes are overwritten in place. If its centre gives one of them away
 * (search/exposure.h), the chunk is coded again from the rows that remain. */
#pragma once

#include "table/table.h"

bool erase_removed_rows(Table *table, Error *error);
