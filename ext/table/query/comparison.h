/* All that the table knows of how SQLite compares values: affinity and collation.
 *
 * The table never compares values itself. It repeats each comparison in SQL on the shadow table of
 * rows, and SQLite checks every row that the table gives once more. So the SQL may pass too many
 * rows, but never too few. That takes care, because SQLite hides the affinity of a value, and the
 * collation of a <>. */
#pragma once

#include "sqlite/values.h"
#include "table/query/term.h"

/* What is unknown about a comparison, and could change its result. */
typedef enum { UNKNOWN_NOTHING, UNKNOWN_AFFINITY, UNKNOWN_COLLATION } Unknown;

typedef struct {
    Term term;
    const Column *column;
    ValueList values; /* one value, or those of an IN */
    Unknown unknown;
} Comparison;

/* The collation for a filter, from the one that SQLite reports. NULL if none is safe. */
const char *comparison_collation(const Term *term, const Column *column, const char *reported,
                                 bool has_k);

/* `may_collate` says that the value could be followed by a COLLATE. */
Unknown comparison_unknown(const Comparison *comparison, bool has_k, bool may_collate);

/* These append SQL in terms of the alias t and of a numbered parameter. The first passes the rows
 * that the comparison may pass, and the second those that it passes whatever the unknown is. */
void comparison_append_possible(sqlite3_str *sql, const Comparison *comparison, int parameter);
void comparison_append_certain(sqlite3_str *sql, const Comparison *comparison, int parameter);

/* Whether it compares one number by its size, or tests one text for the same bytes, with no
 * conversion on either side. */
bool comparison_is_direct(const Comparison *comparison);

/* From `first` up to, but without, `end`. */
typedef struct {
    char first[16], end[16];
} TextRange;

enum { MOST_TEXT_RANGES = 48 };

/* An indexed TEXT column that equals CAST(7 AS INTEGER) may hold '07' or '7.0', which its index
 * does not keep beside '7'. This lists ranges of the index that hold every such spelling and little
 * else. It returns their number, or 0 if it has none for this comparison. */
int comparison_spellings(const Comparison *comparison, TextRange ranges[MOST_TEXT_RANGES]);
