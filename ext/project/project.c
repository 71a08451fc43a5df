#include "project/project.h"

#include "base/memory.h"
#include "base/random.h"
#include "project/pca.h"
#include "project/repeats.h"
#include "project/tsne.h"
#include "project/umap.h"

#include <math.h>

enum {
    FLAT_ROWS = 3,   /* so few lie in a plane, which PCA finds */
    PCA_ROUNDS = 60, /* at most; only data with no main direction needs as many */
    START_ROUNDS = 3,
};

static void fit_unit_square(Point *points, size_t count) {
    Point low = points[0], high = points[0];
    for (size_t i = 1; i < count; i++) {
        low = (Point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (Point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    float width = high.x - low.x, height = high.y - low.y, side = MAX(width, height);
    if (side == 0) side = 1;
    for (size_t i = 0; i < count; i++) {
        float x = (points[i].x - low.x + (side - width) / 2) / side;
        float y = (points[i].y - low.y + (side - height) / 2) / side;
        points[i] = (Point){MIN(x, 1), MIN(y, 1)};
    }
}

/* Readies PCA's result as the start of a layout: a typical point is about 1 from the middle, none
 * is far beyond, and no two coincide. */
static void standardize(Point *points, size_t count, uint64_t seed) {
    double logs = 0;
    for (size_t i = 0; i < count; i++) logs += logf(hypotf(points[i].x, points[i].y) + 1e-20F);
    float typical = (float)exp(logs / (double)count);
    Random random = {seed};
    for (size_t i = 0; i < count; i++) {
        float divisor = MAX(typical, hypotf(points[i].x, points[i].y) / 4);
        points[i].x = points[i].x / divisor + 0.01F * (random_unit(&random) - 0.5F);
        points[i].y = points[i].y / divisor + 0.01F * (random_unit(&random) - 0.5F);
    }
}

static bool lay_out(Matrix rows, Projection options, Point *points, Error *error) {
    if (rows.count <= FLAT_ROWS) return pca(rows, PCA_ROUNDS, options, points, error);
    if (!pca(rows, START_ROUNDS, options, points, error)) return false;
    standardize(points, rows.count, options.seed);
    return (options.method == METHOD_UMAP ? umap : tsne)(rows, options, points, error);
}

static bool lay_out_distinct(float *values, Matrix rows, Projection options, Point *points,
                             Error *error) {
    size_t count = rows.count;
    uint32_t *places = allocate(count, sizeof *places, error);
    bool done = places && merge_repeats(values, &rows, places, options.progress, error) &&
                lay_out(rows, options, points, error);
    if (done) restore_repeats(points, sizeof *points, places, count);
    deallocate(places);
    return done;
}

bool project(float *rows, size_t count, int dim, Projection options, Point *points, Error *error) {
    Matrix matrix = {rows, count, dim};
    bool done = options.method == METHOD_PCA
                    ? pca(matrix, PCA_ROUNDS, options, points, error)
                    : lay_out_distinct(rows, matrix, options, points, error);
    if (done) fit_unit_square(points, count);
    return done;
}
