#include "table/joinindex.h"

#include "base/checksum.h"
#include "base/random.h"
#include "search/rowset.h"
#include "table/columns.h"
#include "table/state.h"

#include <string.h>

#define SPACES " \t\n\v\f\r"
#define DIGITS "0123456789"

enum {
    SCANS_PER_BUILD = 8, /* building costs about so many scans */
    FEW_MATCHES = 16,    /* are always worth listing, */
    DENSE = 128,         /* and more only up to one row in this many */
};

typedef struct {
    int64_t hash, rowid;
} Entry;

typedef struct {
    JoinKey last;
    int64_t token; /* of the state that the look-ups saw */
    int lookups;
    Buffer entries; /* in order of hash */
} JoinIndex;

/* It ignores case and spaces. */
static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        if (*text != ' ') hash = hash * 0x100000001B3U + ((uint8_t)*text | 0x20U);
    return hash;
}

/* True of all text that SQLite may take for a number, and of little else. */
static bool looks_numeric(const char *text) {
    text += strspn(text, SPACES "+-");
    text += strspn(text, DIGITS ".");
    if (*text == 'e' || *text == 'E') text += 1 + strspn(text + 1, DIGITS "+-");
    return text[strspn(text, SPACES)] == '\0';
}

static uint64_t hash_value(sqlite3_value *value, Error *error) {
    Value read;
    if (!value_borrow(value, &read, error) || read.type == SQLITE_NULL) return 0;
    if (read.type == SQLITE_BLOB) return checksum(read.bytes, read.size, 0);
    if (read.type == SQLITE_TEXT && !looks_numeric(read.bytes)) return hash_text(read.bytes);
    double number = sqlite3_value_double(value) + 0.0; /* which makes -0 into 0 */
    return checksum(&number, sizeof number, 0);
}

static uint64_t hash_column(int column, sqlite3_value *value, Error *error) {
    return random_mix(hash_value(value, error) + (uint64_t)column);
}

static bool is_built_in(const char *collation) {
    return is_binary(collation) || !sqlite3_stricmp(collation, "NOCASE") ||
           !sqlite3_stricmp(collation, "RTRIM");
}

void join_key_add(JoinKey *key, const Table *table, const Term *term, sqlite3_value *value,
                  Error *error) {
    bool has_bit = term->column != ROWID && term->column < 63;
    if (!has_bit || column_is_used(key->columns, term->column) || !is_built_in(term->collation))
        return;
    /* A real that is compared as text has lost digits. */
    if (sqlite3_value_type(value) == SQLITE_FLOAT &&
        table->declaration.columns[term->column].affinity == AFFINITY_TEXT)
        return;
    key->columns |= (uint64_t)1 << term->column;
    key->hash += hash_column(term->column, value, error);
}

/* Leaves room to add one. */
static int64_t shorten(uint64_t hash) {
    return (int64_t)(hash >> 2);
}

static bool build(Table *table, JoinIndex *index, Error *error) {
    uint64_t columns = index->last.columns;
    sqlite3_stmt *rows = sql_borrow_built(table, columns_select(table, columns), error);
    while (host_step(rows, error)) {
        uint64_t hash = 0;
        for (int i = 0; columns >> i; i++)
            if (column_is_used(columns, i))
                hash += hash_column(i, sqlite3_column_value(rows, i + 1), error);
        Entry entry = {shorten(hash), sqlite3_column_int64(rows, 0)};
        buffer_append(&index->entries, &entry, sizeof entry, error);
    }
    sql_give_back(table, rows);
    if (failed(error)) index->token = 0;
    if (index->entries.size)
        qsort(index->entries.bytes, BUFFER_COUNT(Entry, &index->entries), sizeof(Entry),
              compare_rowids);
    return !failed(error);
}

static JoinIndex *index_on(Table *table, uint64_t columns, Error *error) {
    Buffer *indexes = &table->join_indexes;
    size_t count = BUFFER_COUNT(JoinIndex, indexes), at = 0;
    while (at < count && BUFFER_ITEMS(JoinIndex, indexes)[at].last.columns != columns) at++;
    JoinIndex fresh = {.last = {.columns = columns}};
    if (at == count && !buffer_append(indexes, &fresh, sizeof fresh, error)) return NULL;
    return &BUFFER_ITEMS(JoinIndex, indexes)[at];
}

static bool list_matches(const Buffer *entries, int64_t hash, ValueList *rowids, Error *error) {
    size_t count = BUFFER_COUNT(Entry, entries);
    size_t at = count_below(entries->bytes, count, sizeof(Entry), hash);
    size_t end = count_below(entries->bytes, count, sizeof(Entry), hash + 1);
    if (end - at > FEW_MATCHES + count / DENSE) return false;
    while (at < end) values_add(rowids, INTEGER(BUFFER_ITEMS(Entry, entries)[at++].rowid), error);
    return !failed(error);
}

bool join_index_find(Table *table, JoinKey key, ValueList *rowids, Error *error) {
    State state;
    JoinIndex *index = index_on(table, key.columns, error);
    if (!index || !state_read(table, &state, error)) return false;
    if (index->token != state.token) {
        buffer_free(&index->entries);
        *index = (JoinIndex){key, .token = state.token};
    }
    /* A value that never changes is no join, and a search remembers the rows that it passes. */
    if (index->lookups < SCANS_PER_BUILD) {
        index->lookups += key.hash != index->last.hash;
        index->last = key;
        if (index->lookups < SCANS_PER_BUILD || !build(table, index, error)) return false;
    }
    return list_matches(&index->entries, shorten(key.hash), rowids, error);
}

void join_indexes_free(Table *table) {
    for (size_t i = 0; i < BUFFER_COUNT(JoinIndex, &table->join_indexes); i++)
        buffer_free(&BUFFER_ITEMS(JoinIndex, &table->join_indexes)[i].entries);
    buffer_free(&table->join_indexes);
}
