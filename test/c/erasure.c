/* Removes rows in every way, and after each commit tries to get their vectors back from the file:
 * from its raw bytes, from every code and centre as docs/format.md describes them, and from each
 * centre as if it were an exact mean. The same decoding must find each row while it is there. */
#include "../faults/database.h"
#include "base/array.h"

#include <math.h>
#include <string.h>

enum { DIM = 128, HALF = DIM / 2, FACTORS = 24, CHECKSUM = 8, MOST_ROWS = 700 };

static const char PATH[] = "erasure.db";

/* All rows share this offset, so a guess is judged by what is left without it. */
static const float OFFSET = 3;

typedef struct {
    float values[DIM];
} Vector;

typedef ARRAY(Vector) Vectors;

typedef enum { PLAIN, OUTLIERS, COPIES, SPARSE, SHAPES } Shape;

static Vector rows[MOST_ROWS + 1];
static bool is_present[MOST_ROWS + 1];

/* Under COPIES, rows 1 to 30 are one vector. */
static Vector make_row(Shape shape, int64_t id, uint64_t seed) {
    Random random = {random_mix(seed) + (uint64_t)(shape == COPIES && id <= 30 ? 1 : id)};
    random.state = random_next(&random);
    float scale = shape == OUTLIERS && id % 100 == 7 ? (float)id / 10 + 10 : 1;
    Vector row;
    for (int i = 0; i < DIM; i++) {
        bool flat = shape == SPARSE && random_below(&random, 4);
        row.values[i] = OFFSET + (flat ? 0 : scale * (2 * random_unit(&random) - 1));
    }
    return row;
}

static void write_row(sqlite3 *db, const char *sql, int64_t id, const Vector *row) {
    sqlite3_stmt *write;
    CHECK(!sqlite3_prepare_v2(db, sql, -1, &write, NULL), "%s", sqlite3_errmsg(db));
    sqlite3_bind_int64(write, 1, id);
    sqlite3_bind_blob(write, 2, row, sizeof *row, SQLITE_STATIC);
    CHECK(sqlite3_step(write) == SQLITE_DONE, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(write);
}

/* Guessing */

static void add_guess(Vectors *guesses, const Vector *guess) {
    CHECK(array_push(guesses, *guess, &(Error){0}), "no memory");
}

static float float_at(const uint8_t *bytes, size_t index) {
    float value;
    memcpy(&value, bytes + index * sizeof value, sizeof value);
    return value;
}

static int nibble_at(const uint8_t *plane, size_t row, size_t i) {
    return plane[row * HALF + i % HALF] >> (i / HALF * 4) & 15;
}

/* The router has no fine plane. */
static void decode_part(Vectors *guesses, const Vector *centre, const uint8_t *part,
                        const uint8_t *fine, size_t count) {
    const uint8_t *factors = part + count * sizeof(int64_t), *coarse = part + count * FACTORS;
    for (size_t row = 0; row < count; row++) {
        Vector guess = *centre;
        float offset = float_at(factors, row), step = float_at(factors, count + row);
        for (size_t i = 0; i < DIM; i++) {
            int level = 16 * nibble_at(coarse, row, i) + (fine ? nibble_at(fine, row, i) : 8);
            guess.values[i] += offset + step * (float)level;
        }
        add_guess(guesses, &guess);
    }
}

/* What the missing rows would average, if the centre were the mean of all the sealed ones. */
static void solve_mean(Vectors *guesses, const Vector *centre, const uint8_t *part, size_t count) {
    double sums[DIM] = {0}, missing = 0;
    for (size_t row = 0; row < count; row++) {
        int64_t id;
        memcpy(&id, part + row * sizeof id, sizeof id);
        missing += !is_present[id];
        for (int i = 0; i < DIM; i++)
            sums[i] += (double)centre->values[i] - (is_present[id] ? rows[id].values[i] : 0);
    }
    Vector guess;
    for (int i = 0; missing > 0 && i < DIM; i++) guess.values[i] = (float)(sums[i] / missing);
    if (missing > 0) add_guess(guesses, &guess);
}

static Vectors guess_rows(sqlite3 *db) {
    static const char PARTS[] = "SELECT centre, part, c.id <> 0, (length(part) - 8) / 88, "
                                "  (SELECT part FROM t_codes WHERE id = 2 * c.id + 1) "
                                "FROM t_centres c JOIN t_codes p ON p.id = 2 * c.id UNION ALL "
                                "SELECT centre, code, 0, 1, substr(code, 89) "
                                "FROM t_centres c JOIN t_changes l ON l.id >> 20 = c.id "
                                "WHERE code IS NOT NULL";
    _Static_assert(FACTORS + HALF == 88 && CHECKSUM == 8, "the sizes in the SQL");
    Vectors guesses = {0};
    sqlite3_stmt *parts;
    CHECK(!sqlite3_prepare_v2(db, PARTS, -1, &parts, NULL), "%s", sqlite3_errmsg(db));
    while (sqlite3_step(parts) == SQLITE_ROW) {
        Vector centre;
        memcpy(&centre, sqlite3_column_blob(parts, 0), sizeof centre);
        size_t count = (size_t)sqlite3_column_int(parts, 3);
        add_guess(&guesses, &centre);
        decode_part(&guesses, &centre, sqlite3_column_blob(parts, 1), sqlite3_column_blob(parts, 4),
                    count);
        if (sqlite3_column_int(parts, 2))
            solve_mean(&guesses, &centre, sqlite3_column_blob(parts, 1), count);
    }
    sqlite3_finalize(parts);
    return guesses;
}

static double best_cosine(const Vectors *guesses, const Vector *row) {
    double best = 0;
    for (size_t at = 0; at < guesses->count; at++) {
        double ab = 0, aa = 0, bb = 0;
        for (int i = 0; i < DIM; i++) {
            double a = guesses->items[at].values[i] - OFFSET;
            double b = row->values[i] - OFFSET;
            ab += a * b, aa += a * a, bb += b * b;
        }
        best = fmax(best, ab / sqrt(aa * bb));
    }
    return best;
}

static double decode(sqlite3 *db, const Vector *row) {
    Vectors guesses = guess_rows(db);
    double cosine = best_cosine(&guesses, row);
    array_free(&guesses);
    return cosine;
}

static bool file_has(const Vector *row) {
    Buffer file = file_read(PATH);
    bool found = memmem(file.bytes, file.size, row, sizeof *row / 2) != NULL;
    buffer_free(&file);
    return found;
}

/* Removing */

static void remove_row(sqlite3 *db, int64_t id, Random *random) {
    static const char *const WAYS[] = {
        "DELETE FROM t WHERE rowid = ?1 AND ?2 IS NOT NULL",
        "UPDATE t SET v = ?2 WHERE rowid = ?1",
        "REPLACE INTO t(rowid, v) VALUES (?1, ?2)",
    };
    Vector other = make_row(PLAIN, id, random_next(random));
    write_row(db, WAYS[random_below(random, COUNT_OF(WAYS))], id, &other);
    is_present[id] = false;
}

/* Chance alone gives a cosine of up to 0.4 among so many guesses. The rows of a list were chosen
 * for being alike, so those that remain say more than that. */
static void check_removal(sqlite3 *db, int64_t first, int64_t last, Random *random) {
    const Vector *row = &rows[last];
    CHECK(file_has(row), "row %lld is not in the file", (long long)last);
    double before = decode(db, row);
    bool indexed = query_integer(db, "SELECT min(id) < 0 FROM t_chunks");
    bool together = random_below(random, 2);
    if (together) run(db, "BEGIN");
    for (int64_t id = first; id <= last; id++) remove_row(db, id, random);
    if (together) run(db, "COMMIT");
    double after = decode(db, row);
    CHECK(before > 0.95 && after < (indexed ? 0.75 : 0.55),
          "row %lld decodes at %.3f, then at %.3f", (long long)last, before, after);
    CHECK(!file_has(row), "row %lld is still in the file", (long long)last);
}

static void try_table(Shape shape, int64_t count, const char *recall, uint64_t seed) {
    describe_trial("shape %d, %lld rows, recall %s", shape, (long long)count, recall);
    Random random = {seed};
    file_restore(PATH, &(Buffer){0});
    sqlite3 *db = database_open(PATH);
    run(db,
        "PRAGMA page_size = 4096; VACUUM; PRAGMA secure_delete = ON;"
        "CREATE VIRTUAL TABLE t USING vecsim(v float[%d], metric=l2, recall=%s); BEGIN",
        DIM, recall);
    for (int64_t id = 1; id <= count; id++) {
        rows[id] = make_row(shape, id, seed);
        is_present[id] = true;
        write_row(db, "INSERT INTO t(rowid, v) VALUES (?, ?)", id, &rows[id]);
    }
    run(db, "COMMIT");
    check_removal(db, 1, shape == COPIES ? MIN(count, 30) : 1, &random);
    for (int64_t id = 32; id <= count; id += 25) check_removal(db, id, id, &random);
    if (count > 513) check_removal(db, 513, 513, &random); /* the first row of the tail */
    run(db, "INSERT INTO t(t) VALUES ('integrity-check'); DELETE FROM t");
    CHECK(!query_integer(db, "SELECT count(*) FROM t_centres"), "an empty table has centres");
    database_close(db);
}

int main(void) {
    uint64_t seed = (uint64_t)test_round() << 32;
    for (Shape shape = 0; shape < SHAPES; shape++) {
        try_table(shape, 3, "1", seed++);
        try_table(shape, 60, "1", seed++);
        try_table(shape, MOST_ROWS, "1", seed++);
        try_table(shape, MOST_ROWS, "0.9", seed++);
    }
    return 0;
}
