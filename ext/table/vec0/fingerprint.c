#include "table/vec0/fingerprint.h"

#include "base/random.h"
#include "table/vec0/layout.h"

enum { LANES = 8 };

typedef struct {
    const Owner *owner;
    uint64_t lanes[LANES]; /* independent, so that their multiplications overlap */
} Hash;

static void add_word(Hash *hash, size_t lane, uint64_t word) {
    hash->lanes[lane] = random_mix(hash->lanes[lane] + word + 1);
}

static void add_block(Hash *hash, const uint8_t *bytes, size_t size) {
    uint64_t words[LANES] = {0};
    memcpy(words, bytes, size);
    for (size_t lane = 0; lane < LANES; lane++) add_word(hash, lane, words[lane]);
}

/* Not base/checksum.h, whose sums miss some pairs of changed signs. */
static void add_bytes(Hash *shared, const uint8_t *bytes, size_t size) {
    Hash hash = *shared;
    size_t at = 0;
    for (; size - at > sizeof hash.lanes; at += sizeof hash.lanes)
        add_block(&hash, bytes + at, sizeof hash.lanes);
    if (size) add_block(&hash, bytes + at, size - at);
    *shared = hash;
}

static void add_value(Hash *hash, Value value) {
    add_word(hash, 0, (uint64_t)value.size << 8 | (uint64_t)value.type);
    if (value_has_bytes(value))
        add_bytes(hash, value.bytes, value.size);
    else if (value.type != SQLITE_NULL)
        add_word(hash, 1, (uint64_t)value.integer);
}

static bool add_table(void *context, const char *suffix, Error *error) {
    Hash *hash = context;
    sqlite3_stmt *rows = host_prepare(hash->owner->db, error, "SELECT * FROM \"%w\".\"%w_%s\"",
                                      hash->owner->schema, hash->owner->name, suffix);
    Value value;
    while (host_step(rows, error))
        for (int i = 0; i < sqlite3_column_count(rows); i++)
            if (value_borrow(sqlite3_column_value(rows, i), &value, error)) add_value(hash, value);
    sqlite3_finalize(rows);
    add_word(hash, 0, 0);
    return !failed(error);
}

/* False if an authorizer withholds it, or on failure. */
static bool read_version(Fingerprint *fingerprint, int64_t *version, Error *error) {
    const Owner *owner = fingerprint->owner;
    if (failed(error)) return false;
    if (!fingerprint->version_query)
        fingerprint->version_query =
            host_prepare(owner->db, error, "PRAGMA \"%w\".data_version", owner->schema);
    bool known = sql_integer(fingerprint->version_query, version, error);
    if (sql_was_forbidden(error)) error_clear(error);
    return known;
}

int64_t fingerprint_if_known(Fingerprint *fingerprint, Error *error) {
    int64_t version;
    if (fingerprint->stamp &&
        !(read_version(fingerprint, &version, error) && version == fingerprint->version))
        fingerprint->stamp = 0;
    return fingerprint->stamp;
}

int64_t fingerprint_find(Fingerprint *fingerprint, Error *error) {
    if (fingerprint_if_known(fingerprint, error)) return fingerprint->stamp;
    Hash hash = {.owner = fingerprint->owner};
    bool can_keep = read_version(fingerprint, &fingerprint->version, error);
    if (!layout_each(fingerprint->owner, false, add_table, &hash, error)) return 0;
    for (size_t lane = 1; lane < LANES; lane++) add_word(&hash, 0, hash.lanes[lane]);
    int64_t stamp = (int64_t)(hash.lanes[0] | 1);
    if (can_keep) fingerprint->stamp = stamp;
    return stamp;
}

void fingerprint_free(Fingerprint *fingerprint) {
    sqlite3_finalize(fingerprint->version_query);
}
