#include "table/query/comparison.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_binary_or(const char *collation, const char *other) {
    return is_binary(collation) || sqlite3_stricmp(collation, other) == 0;
}

/* SQLite reports BINARY for every <>, and the first column's collation for all of a row-value IN.
 * Without `k`, any collation will do that loses no row. But `k` counts the rows that pass, so it
 * needs the likeliest. */
const char *comparison_collation(const Term *term, const Column *column, const char *reported,
                                 bool has_k) {
    if (has_k) return term_is_inequality(term) ? column->collation : reported;
    if (!term_is_equality(term)) return reported;
    if (is_binary(reported)) return column->collation;
    bool may_be_row_value = !term->literal && !term->list;
    return may_be_row_value && !is_binary_or(column->collation, reported) ? NULL : reported;
}

static bool is_number(Value value) {
    return value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT;
}

static bool has_number(const ValueList *values) {
    for (size_t i = 0; i < values_count(values); i++)
        if (is_number(values_get(values, i))) return true;
    return false;
}

/* How a number compares with stored text depends on the affinity of the expression that gave the
 * number. Beside `k`, a row on which the readings differ is an error. They differ on too many rows
 * for that, except in an equality with a TEXT column, so the others are read as having none. */
Unknown comparison_unknown(const Comparison *comparison, bool has_k, bool may_collate) {
    const Term *term = &comparison->term;
    Affinity affinity = comparison->column->affinity;
    if (affinity != AFFINITY_NUMERIC && has_number(&comparison->values) &&
        (!has_k || (affinity == AFFINITY_TEXT && term_is_equality(term))))
        return UNKNOWN_AFFINITY;
    bool on_text =
        term_is_inequality(term) && values_get(&comparison->values, 0).type == SQLITE_TEXT;
    return has_k && may_collate && on_text ? UNKNOWN_COLLATION : UNKNOWN_NOTHING;
}

/* A NULL collation is the column's own. */
static void append_collated(sqlite3_str *sql, const Comparison *comparison, const char *collation,
                            int parameter) {
    sqlite3_str_appendf(sql, "t.\"%w\"", comparison->column->name);
    if (collation) sqlite3_str_appendf(sql, " COLLATE \"%w\"", collation);
    if (comparison->term.list)
        sqlite3_str_appendf(sql, " IN " VALUES_SQL, parameter);
    else
        sqlite3_str_appendf(sql, " %s ?%d", term_operator(&comparison->term), parameter);
}

/* A needless COLLATE would keep later versions of SQLite from using an index under an OR. */
static void append_plain(sqlite3_str *sql, const Comparison *comparison, int parameter) {
    const Term *term = &comparison->term;
    append_collated(sql, comparison, term->indexed ? NULL : term->collation, parameter);
}

/* Only stored text is read differently. It sorts after all numbers, so an index skips those. */
static void append_other_affinities(sqlite3_str *sql, const Comparison *comparison, int parameter) {
    const char *name = comparison->column->name, *op = term_operator(&comparison->term);
    sqlite3_str_appendf(sql, " OR t.\"%w\" >= ''", name);
    if (comparison->term.list) return;
    sqlite3_str_appendf(sql, " AND (+t.\"%w\" %s ?%d OR t.\"%w\" %s CAST(?%d AS NUMERIC))", name,
                        op, parameter, name, op, parameter);
}

void comparison_append_possible(sqlite3_str *sql, const Comparison *comparison, int parameter) {
    switch (comparison->unknown) {
    case UNKNOWN_NOTHING: append_plain(sql, comparison, parameter); break;
    case UNKNOWN_COLLATION: append_collated(sql, comparison, "BINARY", parameter); break;
    case UNKNOWN_AFFINITY:
        append_plain(sql, comparison, parameter);
        append_other_affinities(sql, comparison, parameter);
        break;
    }
}

void comparison_append_certain(sqlite3_str *sql, const Comparison *comparison, int parameter) {
    append_plain(sql, comparison, parameter);
    if (comparison->unknown != UNKNOWN_COLLATION) return;
    sqlite3_str_appendall(sql, " AND ");
    append_collated(sql, comparison, "NOCASE", parameter);
    sqlite3_str_appendall(sql, " AND ");
    append_collated(sql, comparison, "RTRIM", parameter);
}

bool comparison_is_direct(const Comparison *comparison) {
    const Term *term = &comparison->term;
    if (term->list || comparison->unknown != UNKNOWN_NOTHING) return false;
    Value value = values_get(&comparison->values, 0);
    if (is_number(value)) return comparison->column->affinity != AFFINITY_TEXT;
    return value.type == SQLITE_TEXT && comparison->column->affinity != AFFINITY_NUMERIC &&
           term->op == SQLITE_INDEX_CONSTRAINT_EQ && is_binary(term->collation);
}

/* Spellings of an integer. One that starts with a space, a sign, a point or a zero sorts before
 * '1'. Any other starts with the integer's own digits, followed by zeros, or with those of the
 * integer below, followed by nines: 70e-1 and 6.99999999999999999999 are both 7. */

enum { DIGITS_FOLLOWED = 12 }; /* well within the precision of a double */

/* Pads the number's digits, or cuts them, to DIGITS_FOLLOWED. */
static void write_digits(char *digits, int64_t number, char padding) {
    char own[24];
    size_t length = number ? (size_t)snprintf(own, sizeof own, "%" PRId64, number) : 0;
    memset(digits, padding, DIGITS_FOLLOWED);
    memcpy(digits, own, MIN(length, DIGITS_FOLLOWED));
}

static TextRange range_after(const char *digits, int length, const char *first, const char *end) {
    TextRange range;
    snprintf(range.first, sizeof range.first, "%.*s%s", length, digits, first);
    snprintf(range.end, sizeof range.end, "%.*s%s", length, digits, end);
    return range;
}

/* After each digit may come the end, a space or a point, which sort before '0'; or an exponent. */
static int add_ranges(TextRange *ranges, int count, const char *digits, int shortest) {
    for (int length = shortest; length < DIGITS_FOLLOWED; length++) {
        ranges[count++] = range_after(digits, length, "", "0");
        ranges[count++] = range_after(digits, length, "E", "f");
    }
    if (shortest <= DIGITS_FOLLOWED)
        ranges[count++] = range_after(digits, DIGITS_FOLLOWED, "", "f");
    return count;
}

int comparison_spellings(const Comparison *comparison, TextRange ranges[MOST_TEXT_RANGES]) {
    const Term *term = &comparison->term;
    if (comparison->unknown != UNKNOWN_AFFINITY || comparison->column->affinity != AFFINITY_TEXT ||
        !term->indexed || !term_is_equality(term) || term->list ||
        !(is_binary_or(term->collation, "NOCASE") || is_binary_or(term->collation, "RTRIM")))
        return 0;
    Value value = values_get(&comparison->values, 0);
    if (value.type != SQLITE_INTEGER || value.integer == 0) return 0; /* 1e-999 is zero too */
    ranges[0] = (TextRange){"", "1"};
    if (value.integer < 0) return 1;
    /* Above 2^53, text is rounded by more than 1, so the digits either side are farther off. */
    int64_t slack = value.integer >> 50;
    char above[DIGITS_FOLLOWED], below[DIGITS_FOLLOWED];
    write_digits(above, value.integer + MIN(slack, INT64_MAX - value.integer), '0');
    write_digits(below, value.integer - slack - 1, '9');
    int shared = 0;
    while (shared < DIGITS_FOLLOWED && above[shared] == below[shared]) shared++;
    return add_ranges(ranges, add_ranges(ranges, 1, above, 1), below, shared + 1);
}
