/* Greedy k-means++ (Arthur and Vassilvitskii, 2007) draws a few candidates for each centroid, by
 * their squared distance from the centroids so far, and keeps the one that lowers the total most.
 * That reads every row once a centroid. Here one reading measures a pool of candidates for several
 * centroids. If the rows are many, it reads only a sample of them, drawn by the same distances, so
 * that a small cluster far from the others is in it. */
#include "cluster/seeding.h"

#include "base/memory.h"
#include "base/random.h"
#include "cluster/centroids.h"

#include <math.h>
#include <string.h>

enum { POOL = 32, CENTROIDS_PER_POOL = 4, LEAST_SAMPLE = 4096, SAMPLE_PER_CENTROID = 8 };

typedef struct {
    KMeans options;
    Random random;
    float *centroids;
    size_t count; /* of the centroids so far */

    Matrix rows;           /* all of them, or a sample */
    double *costs;         /* each row's squared distance from the centroids of earlier pools */
    double *weights;       /* the same, times the number of rows that it stands for, in any unit */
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

static double sum_of(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) total += values[i];
    return total;
}

/* Draws one row from each of `count` stretches of equal weight. `costs` may be NULL; it gets the
 * weights of the rows drawn. */
static void draw_rows(Matrix rows, const double *weights, Random *random, size_t count,
                      float *drawn, double *costs) {
    size_t row = 0;
    double total = sum_of(weights, rows.count), passed = weights[0];
    for (size_t i = 0; i < count; i++) {
        double target = ((double)i + random_unit(random)) * total / (double)count;
        while (passed <= target && row + 1 < rows.count) passed += weights[++row];
        copy_row(rows, row, drawn, i);
        if (costs) costs[i] = weights[row];
    }
}

static void lower_cost(void *costs, size_t row, const Distances *distances) {
    double *cost = (double *)costs + row;
    double squared = distances_squared(distances, distances_nearest(distances).centroid);
    *cost = MIN(*cost, squared);
}

static void note_shares(void *context, size_t row, const Distances *distances) {
    Seeder *seeder = context;
    double cost = seeder->costs[row];
    seeder->kept[row] = 1;
    for (size_t i = 0; i < POOL; i++)
        seeder->shares[row][i] = cost > 0 ? (float)(distances_squared(distances, i) / cost) : 1;
}

/* Brings the costs of some rows up to date with the centroids from `first` on. */
static bool update_costs(const Seeder *seeder, Matrix rows, double *costs, size_t first,
                         Error *error) {
    Matrix centroids = {seeder->centroids, seeder->count, rows.dim};
    Sweep sweep = {.rows = rows,
                   .visit = lower_cost,
                   .threads = seeder->options.threads,
                   .progress = seeder->options.progress};
    sweep.context = costs;
    for (size_t row = 0; first == 0 && row < rows.count; row++) costs[row] = INFINITY;
    return sweep_points(matrix_slice(centroids, first, seeder->count), sweep, error);
}

/* Takes the candidate that saves most, and says what share of `total` it saves. */
static size_t take_best(Seeder *seeder, double total, float *saved) {
    float savings[POOL] = {0};
    for (size_t row = 0; row < seeder->rows.count; row++) {
        float weight = (float)(seeder->weights[row] / total), kept = seeder->kept[row];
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
static bool seed_from_pool(Seeder *seeder, Error *error) {
    Matrix rows = seeder->rows, pool = {seeder->candidates, POOL, rows.dim};
    double total = sum_of(seeder->weights, rows.count);
    if (total == 0) {
        while (seeder->count < seeder->options.k)
            copy_row(rows, 0, seeder->centroids, seeder->count++);
        return true;
    }
    draw_rows(rows, seeder->weights, &seeder->random, POOL, seeder->candidates, NULL);
    Sweep sweep = {.rows = rows,
                   .visit = note_shares,
                   .context = seeder,
                   .threads = seeder->options.threads,
                   .progress = seeder->options.progress};
    if (!sweep_points(pool, sweep, error)) return false;

    size_t first = seeder->count, last = MIN(first + CENTROIDS_PER_POOL, seeder->options.k);
    for (float left = 1, saved; seeder->count < last && left > 0.5F; left -= saved) {
        size_t best = take_best(seeder, total, &saved);
        if (saved == 0 && seeder->count > first) break;
        copy_row(pool, best, seeder->centroids, seeder->count++);
        if (!progress_poll(seeder->options.progress, error)) return false;
    }
    for (size_t row = 0; row < rows.count; row++) {
        seeder->costs[row] *= seeder->kept[row];
        seeder->weights[row] *= seeder->kept[row];
    }
    return true;
}

static bool seed_from_all(Seeder *seeder, Error *error) {
    bool going = update_costs(seeder, seeder->rows, seeder->costs, 0, error);
    memcpy(seeder->weights, seeder->costs, seeder->rows.count * sizeof *seeder->costs);
    while (going && seeder->count < seeder->options.k) going = seed_from_pool(seeder, error);
    return going;
}

/* Rows that were drawn by their costs weigh the same. A sample goes stale as a pool does. */
static bool seed_from_sample(Seeder *seeder, Error *error) {
    size_t count = seeder->rows.count;
    for (size_t i = 0; i < count; i++) seeder->weights[i] = seeder->costs[i] > 0;
    do {
        if (!seed_from_pool(seeder, error)) return false;
    } while (seeder->count < seeder->options.k &&
             sum_of(seeder->weights, count) > (double)count / 2);
    return true;
}

static bool seed_from_samples(Seeder *seeder, Matrix rows, Error *error) {
    double *costs = allocate(rows.count, sizeof *costs, error);
    float *sample = allocate(seeder->rows.count, (size_t)rows.dim * sizeof *sample, error);
    seeder->rows.values = sample;
    for (size_t measured = 0; !failed(error) && seeder->count < seeder->options.k &&
                              update_costs(seeder, rows, costs, measured, error);) {
        measured = seeder->count;
        draw_rows(rows, costs, &seeder->random, seeder->rows.count, sample, seeder->costs);
        seed_from_sample(seeder, error);
    }
    deallocate(costs);
    deallocate(sample);
    return !failed(error);
}

bool seed_centroids(Matrix rows, KMeans options, float *centroids, Error *error) {
    Seeder seeder = {options, {options.seed}, centroids, .rows = rows};
    seeder.count = options.seeding == SEEDING_RANDOM ? options.k : 1;
    seed_randomly(rows, seeder.count, &seeder.random, centroids);
    if (seeder.count == options.k) return true;

    size_t sample = MAX(SAMPLE_PER_CENTROID * options.k, LEAST_SAMPLE);
    bool samples = rows.count > 2 * sample;
    size_t count = seeder.rows.count = samples ? sample : rows.count;
    seeder.costs = allocate(count, sizeof *seeder.costs, error);
    seeder.weights = allocate(count, sizeof *seeder.weights, error);
    seeder.kept = allocate(count, sizeof *seeder.kept, error);
    seeder.shares = allocate(count, sizeof *seeder.shares, error);
    seeder.candidates = allocate((size_t)rows.dim, POOL * sizeof(float), error);
    bool done = !failed(error) &&
                (samples ? seed_from_samples(&seeder, rows, error) : seed_from_all(&seeder, error));
    deallocate(seeder.costs);
    deallocate(seeder.weights);
    deallocate(seeder.kept);
    deallocate(seeder.shares);
    deallocate(seeder.candidates);
    return done;
}
