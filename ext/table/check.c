#include "table/check.h"

#include "kernel/kernel.h"
#include "search/space.h"
#include "table/batch.h"
#include "table/state.h"
#include "table/vectors.h"

typedef struct {
    Table *table;
    Aim aim;
    Batch batch;
    int64_t coded, usable, changes; /* rows in chunks, vectors that should be, and changes logged */
} Checker;

/* Each finds the id of something that belongs to nothing. */
static const char *const STRAYS[][2] = {
    {"SELECT id FROM @centres WHERE id <> 0 AND id NOT IN (SELECT id FROM @chunks)",
     "a centre but no chunk"},
    {"SELECT id FROM @codes WHERE id <> 0 AND id >> 1 NOT IN (SELECT id FROM @chunks)",
     "no chunk for the codes"},
};

static bool check_strays(Table *table, Error *error) {
    int64_t id;
    for (size_t i = 0; i < COUNT_OF(STRAYS); i++)
        if (sql_integer(sql_query(table, error, STRAYS[i][0]), &id, error))
            return fail_damaged(error, STRAYS[i][1], id);
    return !failed(error);
}

/* The bounds on a vector's distance from itself must allow zero. */
static bool code_fits(Checker *checker, const Chunk *chunk, size_t row, const float *vector) {
    uint8_t kept;
    Bounds coarse;
    kernels.codes->aim(&checker->aim, vector, chunk->centre);
    return kernels.bounds->sift(&checker->aim, (Run){&chunk->codes, row, 1, chunk->codes.coarse},
                                UNIT_SLACK, &kept, &coarse) &&
           !(kernels.bounds->refine(&checker->aim, &chunk->codes, row).lower > UNIT_SLACK);
}

static bool check_row(Checker *checker, const ChunkEntry *entry, const Chunk *chunk, size_t row,
                      Error *error) {
    int64_t rowid = chunk->rowids[row], home;
    if (!home_find(checker->table, rowid, &home, error) || home != entry->id)
        return fail_damaged(error, "a wrong home for rowid", rowid);
    return batch_load(checker->table, &checker->batch, &rowid, 1, error) &&
           (code_fits(checker, chunk, row, BUFFER_ITEMS(float, &checker->batch.floats)) ||
            fail_damaged(error, "the code does not match the vector of rowid", rowid));
}

static bool check_chunks(Checker *checker, Error *error) {
    Buffer directory = {0};
    size_t lists = 0;
    directory_read(checker->table, &directory, error);
    for (size_t i = 0; i < BUFFER_COUNT(ChunkEntry, &directory) && !failed(error); i++) {
        const ChunkEntry *entry = &BUFFER_ITEMS(ChunkEntry, &directory)[i];
        Chunk *chunk = chunks_load(checker->table, entry, true, error);
        for (size_t row = 0; chunk && row < chunk->rows; row++)
            if (!check_row(checker, entry, chunk, row, error)) break;
        lists += is_list(entry);
        checker->coded += (int64_t)entry->rows;
        checker->changes += (int64_t)entry->changes;
        free(chunk);
    }
    if (lists && !failed(error)) free(chunks_load_router(checker->table, lists, error));
    buffer_free(&directory);
    return !failed(error);
}

static bool count_if_usable(void *context, int64_t rowid, const float *vector, Error *error) {
    Checker *checker = context;
    batch_clear(&checker->batch);
    bool ok = batch_add(checker->table, &checker->batch, rowid, vector, error);
    checker->usable += (int64_t)batch_count(&checker->batch);
    return ok;
}

static bool check_count(Table *table, const char *sql, int64_t expected, const char *what,
                        Error *error) {
    int64_t count;
    return sql_integer(sql_query(table, error, sql), &count, error) &&
           (count == expected || fail_damaged(error, what, count - expected));
}

bool check_integrity(Table *table, Error *error) {
    Checker checker = {.table = table};
    State state;
    Calibration calibration;
    bool ok = state_read(table, &state, error) &&
              state_read_calibration(table, &calibration, error) &&
              aim_init(&checker.aim, METRIC_L2, table->declaration.dim, error) &&
              vectors_each(table, count_if_usable, &checker, error) &&
              vectors_check_owners(table, error) && check_strays(table, error) &&
              check_chunks(&checker, error) &&
              (checker.coded == checker.usable ||
               fail_damaged(error, "vectors outnumber codes by", checker.usable - checker.coded)) &&
              check_count(table, "SELECT count(*) FROM @homes", checker.coded,
                          "homes outnumber codes by", error) &&
              check_count(table, "SELECT count(*) FROM @changes", checker.changes,
                          "stray changes:", error);
    aim_free(&checker.aim);
    batch_free(&checker.batch);
    return ok;
}
