#include "table/integrity.h"

#include "kernel/kernel.h"
#include "table/content/sync.h"
#include "table/index/batch.h"
#include "table/store/vecmodel.h"

typedef struct {
    Index *index;
    const RowSet *pending; /* rows whose codes may be out of date, or NULL */
    QuantisedQuery quantised;
    Batch batch;
    int64_t excused; /* codes of such rows, and of rows that REPLACE has deleted unseen */
    int64_t coded, usable, changes; /* rows in chunks, vectors that should be, and changes logged */
} Checker;

/* Each finds the id of something that belongs to nothing. */
static const char *const STRAYS[][2] = {
    {"SELECT id FROM @centres WHERE id <> 0 AND id NOT IN (SELECT id FROM @chunks)",
     "a centroid but no chunk"},
    {"SELECT id FROM @codes WHERE id <> 0 AND id >> 1 NOT IN (SELECT id FROM @chunks)",
     "no chunk for the codes"},
};

static bool check_strays(Index *index, Error *error) {
    int64_t id;
    for (size_t i = 0; i < COUNT_OF(STRAYS); i++)
        if (sql_integer(sql_query(&index->shadows, error, STRAYS[i][0]), &id, error))
            return fail_damaged(error, STRAYS[i][1], id);
    return !failed(error);
}

static bool bits_match(const Chunk *chunk, size_t row, const float *vector) {
    uint8_t bits[MAX_DIM / 8];
    kernels.elements->to_bits(bits, vector, chunk->dim);
    return memcmp(bits, chunk_bits(chunk, row), bit_bytes(chunk->dim)) == 0;
}

/* The bounds on a vector's distance from itself must allow zero. */
static bool code_fits(Checker *checker, const Chunk *chunk, size_t row, const float *vector) {
    if (chunk->bits) return bits_match(chunk, row, vector);
    uint8_t kept;
    Bounds coarse;
    kernels.codes->quantise_query(&checker->quantised, vector, chunk->centroid);
    Prune *prune = quantised_query_pruner(&checker->quantised);
    return prune(&checker->quantised, (Run){&chunk->codes, row, 1, chunk->codes.coarse}, UNIT_SLACK,
                 &kept, &coarse) &&
           !(kernels.bounds->refine(&checker->quantised, &chunk->codes, row).lower > UNIT_SLACK);
}

static bool is_pending(const Checker *checker, int64_t rowid) {
    return checker->pending && rowset_has(checker->pending, rowid);
}

static bool is_excused(Checker *checker, int64_t rowid, Error *error) {
    return is_pending(checker, rowid) ||
           (checker->pending && !source_read(checker->index->vectors, rowid, error));
}

static bool check_row(Checker *checker, const ChunkEntry *entry, const Chunk *chunk, size_t row,
                      Error *error) {
    int64_t rowid = chunk->rowids[row], chunk_id;
    if (!homes_find(&checker->index->shadows, rowid, &chunk_id, error) || chunk_id != entry->id)
        return fail_damaged(error, "a wrong home for rowid", rowid);
    if (is_excused(checker, rowid, error)) {
        checker->excused++;
        return !failed(error);
    }
    return batch_load(checker->index, &checker->batch, &rowid, 1, error) &&
           (code_fits(checker, chunk, row, checker->batch.floats.items) ||
            fail_damaged(error, "the code does not match the vector of rowid", rowid));
}

static bool check_chunks(Checker *checker, Error *error) {
    ChunkEntries directory = {0};
    size_t lists = 0;
    chunks_read(&checker->index->shadows, &directory, error);
    for (size_t i = 0; i < directory.count && !failed(error); i++) {
        const ChunkEntry *entry = &directory.items[i];
        Chunk *chunk = index_load_chunk(checker->index, entry, true, error);
        for (size_t row = 0; chunk && row < chunk->rows; row++)
            if (!check_row(checker, entry, chunk, row, error)) break;
        lists += is_list(entry);
        checker->coded += (int64_t)entry->rows;
        checker->changes += (int64_t)entry->changes;
        deallocate(chunk);
    }
    if (lists && !failed(error)) deallocate(index_load_router(checker->index, lists, error));
    array_free(&directory);
    return !failed(error);
}

static bool count_if_usable(void *context, int64_t rowid, const float *vector, Error *error) {
    Checker *checker = context;
    if (is_pending(checker, rowid)) return true;
    batch_clear(&checker->batch);
    bool ok = batch_add(checker->index, &checker->batch, rowid, vector, error);
    checker->usable += (int64_t)checker->batch.rowids.count;
    return ok;
}

static bool check_count(Index *index, const char *sql, int64_t expected, const char *what,
                        Error *error) {
    int64_t count;
    return sql_integer(sql_query(&index->shadows, error, sql), &count, error) &&
           (count == expected || fail_damaged(error, what, count - expected));
}

static bool check_index(Index *index, const RowSet *pending, Error *error) {
    Checker checker = {.index = index, .pending = pending};
    Calibration calibration;
    Metric metric = index->metric == METRIC_L1 ? METRIC_L1 : METRIC_L2; /* of the codes' errors */
    bool ok = state_read_calibration(index->state, index->number, &calibration, error) &&
              quantised_query_init(&checker.quantised, metric, index_dim(index), error) &&
              source_each(index->vectors, count_if_usable, &checker, error) &&
              check_strays(index, error) && check_chunks(&checker, error) &&
              (checker.coded == checker.usable + checker.excused ||
               fail_damaged(error, "vectors outnumber codes by",
                            checker.usable + checker.excused - checker.coded)) &&
              check_count(index, "SELECT count(*) FROM @homes", checker.coded,
                          "homes outnumber codes by", error) &&
              check_count(index, "SELECT count(*) FROM @changes", checker.changes,
                          "stray changes:", error);
    quantised_query_free(&checker.quantised);
    batch_free(&checker.batch);
    return ok;
}

static bool check_content(Table *table, const State *state, Error *error) {
    RowSet pending = {0};
    bool in_use;
    bool ok = sync_check(table->content, state, &in_use, &pending, error) &&
              (!in_use || check_index(table->indexes, &pending, error));
    rowset_free(&pending);
    return ok;
}

bool integrity_check(Table *table, Error *error) {
    State state;
    bool ok = table_read_state(table, &state, error) &&
              (state.version == 1 || vecmodel_check(&table->shadows, error));
    if (ok && table->content) return check_content(table, &state, error);
    for (int i = 0; ok && i < table->declaration.vector_count; i++)
        ok = vectors_check_owners(table_vectors(table, i), error) &&
             check_index(&table->indexes[i], NULL, error);
    return ok;
}
