/* Greedy k-means++ (Arthur and Vassilvitskii, 2007) draws a few candidates for each centroid, by
 * their squared distance from the centroids so far, and keeps the one that lowers the total most.
 * That reads every row once a centroid. Here one reading measures a pool of candidates for several
 * centroids. */
#include "cluster/seeding.h"

#include "base/memory.h"
#include "base/random.h"
#include "cluster/centroids.h"

#include <math.h>
#include <string.h>

enum { POOL = 32, CENTROIDS_PER_POOL = 4 };

typedef struct {
    Matrix rows;
    KMeans options;
    Random random;
    double *costs;         /* each row's squared distance from the centroids of earlier pools */
    float *kept;           /* the share of that which this pool's centroids leave */
    float (*shares)[POOL]; /* the share that each candidate would leave */
    float *candidates;
} Seeder;

static void copy_row(Matrix from, size_t row, float *to, size_t place) {
    size_t dim = (size_t)from.dim;
    memcpy(to + place * dim, matrix_row(from, row), dim * sizeof(float));
}

/* One row from each of k equal stretches, so that none is drawn twice. */
static void seed_randomly(Matrix rows, size_t k, Random *random, float *centroids) {
    for (uint64_t i = 0; i < k; i++) {
        size_t begin = (size_t)(i * rows.count / k), end = (size_t)((i + 1) * rows.count / k);
        copy_row(rows, begin + random_below(random, (uint32_t)(end - begin)), centroids, (size_t)i);
    }
}

/* Draws one candidate from each of POOL stretches of equal cost. */
static void draw_candidates(Seeder *seeder, double total) {
    size_t row = 0;
    double passed = seeder->costs[0];
    for (size_t i = 0; i < POOL; i++) {
        double target = ((double)i + random_unit(&seeder->random)) * total / POOL;
        while (passed <= target && row + 1 < seeder->rows.count) passed += seeder->costs[++row];
        copy_row(seeder->rows, row, seeder->candidates, i);
    }
}

static void note_cost(void *context, size_t row, const Distances *distances) {
    ((Seeder *)context)->costs[row] = distances_squared(distances, 0);
}

static void note_shares(void *context, size_t row, const Distances *distances) {
    Seeder *seeder = context;
    double cost = seeder->costs[row];
    seeder->kept[row] = 1;
    for (size_t i = 0; i < POOL; i++)
        seeder->shares[row][i] = cost > 0 ? (float)(distances_squared(distances, i) / cost) : 1;
}

static bool measure(Seeder *seeder, Matrix points, void (*visit)(void *, size_t, const Distances *),
                    Error *error) {
    Sweep sweep = {.rows = seeder->rows,
                   .visit = visit,
                   .context = seeder,
                   .threads = seeder->options.threads,
                   .progress = seeder->options.progress};
    return sweep_points(points, sweep, error);
}

/* Takes the candidate that saves most, and says what share of `total` it saves. */
static size_t take_best(Seeder *seeder, double total, float *saved) {
    float savings[POOL] = {0};
    for (size_t row = 0; row < seeder->rows.count; row++) {
        float weight = (float)(seeder->costs[row] / total), kept = seeder->kept[row];
        for (size_t i = 0; i < POOL; i++)
            savings[i] += weight * (kept - MIN(seeder->shares[row][i], kept));
    }
    size_t best = 0;
    for (size_t i = 1; i < POOL; i++)
        if (savings[i] > savings[best]) best = i;
    for (size_t row = 0; row < seeder->rows.count; row++)
        seeder->kept[row] = MIN(seeder->kept[row], seeder->shares[row][best]);
    *saved = savings[best];
    return best;
}

/* Adds at least one centroid. A pool goes stale once half the cost that it was drawn by is gone. */
static bool seed_from_pool(Seeder *seeder, float *centroids, size_t *count, Error *error) {
    double total = 0;
    for (size_t row = 0; row < seeder->rows.count; row++) total += seeder->costs[row];
    if (total == 0) {
        while (*count < seeder->options.k) copy_row(seeder->rows, 0, centroids, (*count)++);
        return true;
    }
    draw_candidates(seeder, total);
    Matrix pool = {seeder->candidates, POOL, seeder->rows.dim};
    if (!measure(seeder, pool, note_shares, error)) return false;

    size_t first = *count, last = MIN(first + CENTROIDS_PER_POOL, seeder->options.k);
    for (float left = 1, saved; *count < last && left > 0.5F; left -= saved) {
        size_t best = take_best(seeder, total, &saved);
        if (saved == 0 && *count > first) break;
        copy_row(pool, best, centroids, (*count)++);
        if (!progress_poll(seeder->options.progress, error)) return false;
    }
    for (size_t row = 0; row < seeder->rows.count; row++) seeder->costs[row] *= seeder->kept[row];
    return true;
}

bool seed_centroids(Matrix rows, KMeans options, float *centroids, Error *error) {
    Seeder seeder = {.rows = rows, .options = options, .random = {options.seed}};
    size_t count = options.seeding == SEEDING_RANDOM ? options.k : 1;
    seed_randomly(rows, count, &seeder.random, centroids);
    if (count == options.k) return true;

    seeder.costs = allocate(rows.count, sizeof *seeder.costs, error);
    seeder.kept = allocate(rows.count, sizeof *seeder.kept, error);
    seeder.shares = allocate(rows.count, sizeof *seeder.shares, error);
    seeder.candidates = allocate((size_t)rows.dim, POOL * sizeof(float), error);
    bool going = seeder.costs && seeder.kept && seeder.shares && seeder.candidates &&
                 measure(&seeder, (Matrix){centroids, 1, rows.dim}, note_cost, error);
    while (going && count < options.k) going = seed_from_pool(&seeder, centroids, &count, error);
    deallocate(seeder.costs);
    deallocate(seeder.kept);
    deallocate(seeder.shares);
    deallocate(seeder.candidates);
    return going;
}
