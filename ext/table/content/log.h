/* The table %_log(row, change, stamp), to which triggers add each rowid whose vector may have
 * changed. `change` is what that did to the number of rows, and `stamp` is random.
 *
 * It is an ordinary table, because DEFENSIVE lets no trigger write a shadow table. It has no
 * primary key, so that a changeset leaves it to the replica's own triggers.
 *
 * Its first row is a header, whose stamp is the state's epoch for as long as the stored index
 * belongs with this log. The header's rowid is far from 1. Whatever renumbers the rows of a table
 * that has no INTEGER PRIMARY KEY, as restoring a .dump does, renumbers the header too. If that
 * renumbers the indexed table as well, later entries leave gaps, which another restore closes. */
#pragma once

#include "table/store/shadows.h"
#include "table/store/source.h"

enum { LOG_HEADER_ROWID = 1 << 20 };

/* Empties the log, or creates it, and writes its header. */
bool log_reset(Shadows *shadows, int64_t epoch, Error *error);

/* `rowids_are_keys` says that no row of the indexed table is ever renumbered. */
bool log_read_backlog(Shadows *shadows, int64_t epoch, bool rowids_are_keys, Backlog *backlog,
                      Error *error);

/* As a source's changed_since. */
bool log_changed_since(Shadows *shadows, LogMark mark, bool rowids_are_keys, Rowids *rowids,
                       Error *error);

/* The rows that were inserted, less those that were deleted. */
bool log_net_growth(Shadows *shadows, int64_t *rows, Error *error);
