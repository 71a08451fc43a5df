/* k-means and nearest centroids against brute force, on seeded data of many shapes and magnitudes.
 */
#include "cluster/kmeans.h"
#include "base/random.h"
#include "check.h"
#include "cluster/centroids.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

typedef enum { PLAIN, OFFSET, HUGE_VALUES, TINY_VALUES, OUTLIER, DUPLICATES, EQUAL, SHAPES } Shape;

enum { MAX_ROWS = 9000, MAX_FLOATS = 1 << 18 };

static float values[MAX_FLOATS], centroids[2][MAX_FLOATS];
static uint32_t labels[2][MAX_ROWS];
static uint64_t trial;

static void require(bool holds, const char *claim) {
    CHECK(holds, "trial %d: expected that %s", (int)trial, claim);
}

static float draw_value(Shape shape, size_t row, Random *random) {
    float value = random_unit(random) + (float)(row % 3) - 1.5F;
    switch (shape) {
    case OFFSET: return value + 1e5F;
    case HUGE_VALUES: return value * 2e38F;
    case TINY_VALUES: return value * 1e-36F;
    case OUTLIER: return row == 1 ? 1e30F : value;
    case DUPLICATES: return 0.1F * (float)(row % 5);
    case EQUAL: return 0.3F;
    default: return value;
    }
}

static void check_nearest(Matrix rows, Matrix points, const uint32_t *found) {
    for (size_t row = 0; row < rows.count; row++) {
        const float *vector = matrix_row(rows, row);
        require(found[row] < points.count, "labels are in range");
        double own = kernels.measure->squared_l2(vector, matrix_row(points, found[row]), rows.dim);
        for (size_t i = 0; i < points.count; i++)
            require(own <= kernels.measure->squared_l2(vector, matrix_row(points, i), rows.dim),
                    "no centre is nearer than a row's own");
    }
}

/* Returns how many clusters have rows. */
static size_t check_means(Matrix rows, Matrix points, const uint32_t *found) {
    size_t used = 0;
    for (size_t label = 0; label < points.count; label++) {
        double sum = 0, magnitude = 0, size = 0;
        for (size_t row = 0; row < rows.count; row++) {
            if (found[row] != label) continue;
            sum += *matrix_row(rows, row);
            magnitude += fabsf(*matrix_row(rows, row));
            size++;
        }
        require(fabs(*matrix_row(points, label) * size - sum) <= 1e-6 * magnitude,
                "each centre is its cluster's mean");
        used += size > 0;
    }
    return used;
}

static void check_assignment(Matrix rows, Matrix points) {
    Error error = {0};
    Centroids prepared;
    require(centroids_prepare(&prepared, points, &error) &&
                centroids_assign(&prepared, rows, labels[1], 2, NULL, &error),
            "assignment succeeds");
    centroids_free(&prepared);
    check_nearest(rows, points, labels[1]);
}

static void run_trial(size_t count, int dim, size_t k, Random *random) {
    Shape shape = (Shape)(trial % SHAPES);
    for (size_t i = 0; i < count * (size_t)dim; i++)
        values[i] = draw_value(shape, i / (size_t)dim, random);
    Matrix rows = {values, count, dim}, points = {centroids[0], k, dim};
    KMeans options = {.k = k, .iterations = 1000, .seed = trial, .threads = 1};
    options.seeding = trial % 2 ? SEEDING_RANDOM : SEEDING_GREEDY;
    options.refines = trial % 4 < 2;
    Error error = {0};
    for (int run = 0; run < 2; run++, options.threads = 3)
        require(kmeans(rows, options, centroids[run], labels[run], &error), "k-means succeeds");
    require(!memcmp(labels[0], labels[1], count * sizeof **labels), "threads change nothing");

    check_nearest(rows, points, labels[0]);
    size_t used = check_means(rows, points, labels[0]);
    size_t distinct = shape == EQUAL ? 1 : shape == DUPLICATES ? 5 : count;
    if (shape != OFFSET || dim > 3) require(used == MIN(k, distinct), "no cluster is left empty");
    check_assignment(rows, matrix_slice(rows, count - k, count));
}

static double inertia_of(Matrix rows, KMeans options) {
    Error error = {0};
    require(kmeans(rows, options, centroids[0], labels[0], &error), "k-means succeeds");
    Matrix points = {centroids[0], options.k, rows.dim};
    double total = 0;
    for (size_t row = 0; row < rows.count; row++)
        total += kernels.measure->squared_l2(matrix_row(rows, row),
                                             matrix_row(points, labels[0][row]), rows.dim);
    return total;
}

static Matrix draw_noise(size_t count, int dim) {
    Random random = {count};
    for (size_t i = 0; i < count * (size_t)dim; i++) values[i] = random_unit(&random);
    return (Matrix){values, count, dim};
}

static void check_refining(void) {
    Matrix rows = draw_noise(2000, 40);
    double settled = inertia_of(rows, (KMeans){.k = 50, .iterations = 1000});
    double refined = inertia_of(rows, (KMeans){.k = 50, .iterations = 3, .refines = true});
    require(refined < settled, "three refined iterations beat any number of plain ones");
}

/* So many rows are seeded from a sample, which an even draw would make without most of these. */
static void check_lone_rows(void) {
    enum { LONE = 12, DIM = 4, APART = 700 };
    Matrix rows = draw_noise(MAX_ROWS, DIM);
    for (size_t i = 1; i <= LONE; i++) values[i * APART * DIM] = 1e3F * (float)i;
    require(inertia_of(rows, (KMeans){.k = LONE + 1}) < 2 * MAX_ROWS, "each far row gets a seed");
}

int main(void) {
    Error error = {0};
    require(kernels_choose(&error), "a kernel set loads");
    for (; trial < 280; trial++) {
        Random random = {trial};
        uint32_t count = 1 + random_below(&random, 150);
        int dim = 1 + (int)random_below(&random, trial % 3 ? 70 : 3);
        run_trial(count, dim, 1 + random_below(&random, count), &random);
    }
    run_trial(3000, 87, 40, &(Random){1});
    trial++;
    run_trial(4, MAX_DIM, 2, &(Random){2});
    for (trial = 0; trial < SHAPES; trial++) run_trial(MAX_ROWS, 2, 6, &(Random){trial});
    check_refining();
    check_lone_rows();
    return 0;
}
