/* The promise of a recall, on seeded data of the kinds that defeat an index.
 *
 * Queries come from the same generator as the rows, and are not among them. Each stream is read to
 * limits of 1, 10 and 100, and compared with an exact search. */
#include "../faults/database.h"

#include <math.h>

enum { QUERIES = 300, DEEPEST = 100, TOPICS = 40, FACTORS = 12, MOST_DIM = 2048 };

typedef struct {
    Random random;
    int dim;
    size_t row, rows; /* `row` is past `rows` for a query */
} Source;

static float gaussian(Random *random) {
    float radius = sqrtf(-2 * logf(1 - random_unit(random)));
    return radius * cosf(6.2831853F * random_unit(random));
}

/* A fixed number for each pair of integers, within (-1, 1). */
static float constant(uint64_t a, uint64_t b) {
    return 2 * random_unit(&(Random){a << 32 | b}) - 1;
}

/* Overlapping clusters in a subspace, with a little noise: much as embeddings are. */
static void ordinary(Source *source, float *vector) {
    uint64_t topic = random_below(&source->random, TOPICS);
    for (int i = 0; i < source->dim; i++) vector[i] = random_unit(&source->random) - 0.5F;
    for (uint64_t factor = 0; factor < FACTORS; factor++) {
        float weight = 2 * constant(FACTORS + topic, factor) + gaussian(&source->random);
        for (int i = 0; i < source->dim; i++) vector[i] += weight * constant(factor, (uint64_t)i);
    }
}

static void one_far_row(Source *source, float *vector) {
    ordinary(source, vector);
    for (int i = 0; source->row == source->rows - 300 && i < source->dim; i++) vector[i] = 1e6F;
}

static void sentinels(Source *source, float *vector) {
    ordinary(source, vector);
    if (random_below(&source->random, 8) == 0) vector[random_below(&source->random, 8)] = -999;
}

static void heavy_tails(Source *source, float *vector) {
    ordinary(source, vector);
    for (int i = 0; i < source->dim; i++) vector[i] = expf(vector[i] / 2);
}

static void growing_column(Source *source, float *vector) {
    ordinary(source, vector);
    size_t time = source->row < source->rows
                      ? source->row
                      : random_below(&source->random, (uint32_t)source->rows);
    vector[0] = (float)time / 4;
}

static void uneven_variance(Source *source, float *vector) {
    for (int i = 0; i < source->dim; i++) vector[i] = gaussian(&source->random) / (float)(i + 1);
}

/* Towns, and a few unknown places at (0, 0). */
static void places(Source *source, float *vector) {
    uint64_t town = random_below(&source->random, 200);
    bool known = random_below(&source->random, 50);
    for (int i = 0; i < source->dim; i++)
        vector[i] =
            known ? 40 + 5 * constant(town, (uint64_t)i) + gaussian(&source->random) / 30 : 0;
}

/* Each row is one of a few vectors, and each query is new. */
static void many_copies(Source *source, float *vector) {
    Source original = {{random_below(&source->random, 600)}, .dim = source->dim};
    ordinary(source->row < source->rows ? &original : source, vector);
}

static void half_equal(Source *source, float *vector) {
    Source original = {.dim = source->dim};
    ordinary(random_below(&source->random, 2) ? &original : source, vector);
}

static void half_zero(Source *source, float *vector) {
    ordinary(source, vector);
    if (random_below(&source->random, 2)) memset(vector, 0, (size_t)source->dim * sizeof *vector);
}

typedef struct {
    const char *name;
    void (*generate)(Source *source, float *vector);
    const char *metric;
    int dim;
    size_t rows, rows_per_commit;
} Kind;

#define KIND(generate, ...)                                                                        \
    { #generate, generate, __VA_ARGS__ }

static const Kind KINDS[] = {
    KIND(one_far_row, "l2", 256, 15000, 15000),
    KIND(one_far_row, "dot", 256, 17000, 500),
    KIND(sentinels, "l2", 256, 15000, 15000),
    KIND(heavy_tails, "l2", 256, 15000, 15000),
    KIND(growing_column, "cosine", 256, 19000, 500),
    KIND(uneven_variance, "l2", 2048, 4100, 4100),
    KIND(places, "l2", 2, 85000, 85000),
    KIND(many_copies, "dot", 256, 15000, 15000),
    KIND(half_equal, "cosine", 256, 19000, 500),
    KIND(half_zero, "l2", 256, 15000, 15000),
};

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement;
    CHECK(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    return statement;
}

static void bind_next(sqlite3_stmt *statement, const Kind *kind, Source *source) {
    float vector[MOST_DIM];
    kind->generate(source, vector);
    source->row++;
    sqlite3_bind_blob(statement, 1, vector, kind->dim * (int)sizeof *vector, SQLITE_TRANSIENT);
}

static void fill(sqlite3 *db, const Kind *kind, Source *source) {
    run(db, "CREATE VIRTUAL TABLE t USING vecsim(v float[%d], metric=%s, recall=0.95); BEGIN",
        kind->dim, kind->metric);
    sqlite3_stmt *insert = prepare(db, "INSERT INTO t VALUES (?)");
    while (source->row < kind->rows) {
        bind_next(insert, kind, source);
        CHECK(sqlite3_step(insert) == SQLITE_DONE, "%s", sqlite3_errmsg(db));
        sqlite3_reset(insert);
        if (source->row % kind->rows_per_commit == 0) run(db, "COMMIT; BEGIN");
    }
    sqlite3_finalize(insert);
    run(db, "COMMIT");
    CHECK(query_integer(db, "SELECT count(*) FROM t_chunks WHERE id < 0") > 20, "%s has no index",
          kind->name);
}

static void read_stream(sqlite3_stmt *search, double recall, int64_t *rowids) {
    sqlite3_bind_double(search, 2, recall);
    double last = -INFINITY;
    for (int rank = 0; rank < DEEPEST; rank++) {
        CHECK(sqlite3_step(search) == SQLITE_ROW, "the stream ends after %d rows", rank);
        CHECK(sqlite3_column_double(search, 1) >= last, "row %d is out of order", rank);
        rowids[rank] = sqlite3_column_int64(search, 0);
        last = sqlite3_column_double(search, 1);
    }
    sqlite3_reset(search);
}

static double share_found(const int64_t *truth, const int64_t *found, int limit) {
    int count = 0;
    for (int i = 0; i < limit; i++)
        for (int j = 0; j < limit; j++) count += truth[i] == found[j];
    return (double)count / limit;
}

static const struct {
    double asked, promised;
} RECALLS[] = {{0.8, 0.78}, {0.95, 0.93}, {0.99, 0.985}};

static const int LIMITS[] = {1, 10, DEEPEST};

/* The promise is about the mean of all queries, so these few may fall short of it by chance. */
static void check_mean(const Kind *kind, size_t level, int limit, double mean) {
    double promised = RECALLS[level].promised;
    double chance = 2 * sqrt(promised * (1 - promised) / QUERIES);
    CHECK(mean >= promised - chance, "%s under %s: a recall of %.3f for %.2f, with LIMIT %d",
          kind->name, kind->metric, mean, RECALLS[level].asked, limit);
}

/* Returns the mean at the lowest recall and a limit of 10. */
static double check_kind(const Kind *kind, uint64_t seed) {
    sqlite3 *db = database_open(":memory:");
    Source source = {{seed}, kind->dim, .rows = kind->rows};
    fill(db, kind, &source);
    sqlite3_stmt *search =
        prepare(db, "SELECT rowid, distance FROM t WHERE v MATCH ? AND recall = ?");
    double means[COUNT_OF(RECALLS)][COUNT_OF(LIMITS)] = {0};
    for (int query = 0; query < QUERIES; query++) {
        int64_t truth[DEEPEST], found[DEEPEST];
        bind_next(search, kind, &source);
        read_stream(search, 1, truth);
        for (size_t level = 0; level < COUNT_OF(RECALLS); level++) {
            read_stream(search, RECALLS[level].asked, found);
            for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
                means[level][i] += share_found(truth, found, LIMITS[i]) / QUERIES;
        }
    }
    for (size_t level = 0; level < COUNT_OF(RECALLS); level++)
        for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
            check_mean(kind, level, LIMITS[i], means[level][i]);
    sqlite3_finalize(search);
    database_close(db);
    return means[0][1];
}

int main(void) {
    size_t approximated = 0;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        approximated += check_kind(&KINDS[i], (uint64_t)test_round() * 100 + i) < 0.98;
    /* Searching exactly would keep the promise too. */
    CHECK(2 * approximated >= COUNT_OF(KINDS), "only %zu kinds missed any rows", approximated);
    return 0;
}
