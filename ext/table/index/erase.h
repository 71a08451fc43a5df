/* Erases what the chunks still hold of rows that have left them.
 *
 * A removal only logs a rowid, which keeps it quick. At the commit, each chunk that has lost rows
 * is visited once, and their codes are overwritten in place. If its centroid gives one of them away
 * (codes/exposure.h), the chunk is coded again from the rows that remain. */
#pragma once

#include "table/index/indexer.h"

bool erase_removed_rows(Indexer *indexer, Error *error);
