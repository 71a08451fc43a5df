#include "codes/signs.h"

#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

/* After the rotation a residual's elements are about normal. The estimate of its dot product with a
 * unit vector then errs by sqrt(1 - 2/pi) of the row's scale. */
static const double ESTIMATE_ERROR = 0.603;

bool signs_are_useful(int dim) {
    return kernels.signs->worthwhile && dim >= FEWEST_SIGNS && dim <= MOST_SIGNS;
}

static size_t blocks_size(int dim, size_t rows) {
    return divide_up(rows, SIGN_BLOCK) * sign_block_size(dim);
}

size_t signs_memory(int dim, size_t rows) {
    return sizeof(Signs) + CACHE_LINE + blocks_size(dim, rows) + (size_t)dim * sizeof(float);
}

Signs *signs_new(const Chunk *chunk, Metric metric, Error *error) {
    size_t memory = signs_memory(chunk->dim, chunk->rows);
    void *work = allocate_aligned(1, sign_work_size(chunk->dim), error);
    Signs *signs = work ? allocate_lasting(1, memory, error) : NULL;
    if (signs) {
        uint8_t *blocks = (uint8_t *)(signs + 1) + -(uintptr_t)(signs + 1) % CACHE_LINE;
        float *centroid = memcpy(blocks + blocks_size(chunk->dim, chunk->rows), chunk->centroid,
                                 (size_t)chunk->dim * sizeof *centroid);
        *signs = (Signs){{.memory = memory}, blocks, centroid, chunk->rows};
        kernels.signs->encode(blocks, &chunk->codes, chunk->rows,
                              metric_uses_dot(metric) ? NULL : centroid, chunk->dim, work);
    }
    free_aligned(work);
    return signs;
}

bool sign_query_init(SignQuery *out, Metric metric, const float *query, int dim, float deviations,
                     Error *error) {
    *out = (SignQuery){{.dim = dim}, metric, query, deviations};
    size_t size = 4 * sign_count(dim);
    out->table.entries = allocate_aligned(1, size + sign_work_size(dim), error);
    if (out->table.entries) kernels.signs->tabulate(&out->table, query, out->table.entries + size);
    return out->table.entries != NULL;
}

void sign_query_free(SignQuery *query) {
    free_aligned(query->table.entries);
    query->table.entries = NULL;
}

/* Only the part of the query at right angles to a row makes an error. For a row within the
 * threshold, that part is no longer than the threshold. */
static SignTest make_test(const Signs *signs, const SignQuery *query, double threshold) {
    int dim = query->table.dim;
    double weight = 1, across, limit;
    if (metric_uses_dot(query->metric)) {
        Products sums = kernels.measure->products(query->query, signs->centroid, dim);
        across = sqrt(sums.aa);
        limit = threshold + sums.ab;
    } else {
        double square = kernels.measure->squared_l2(query->query, signs->centroid, dim);
        weight = 2;
        across = MIN(sqrt(square), threshold);
        limit = threshold * threshold - square;
    }
    double margin = weight * query->deviations * (ESTIMATE_ERROR * across + query->table.error);
    return (SignTest){(float)weight, (float)margin,
                      isnormal((float)limit) ? (float)limit : INFINITY};
}

int signs_prune(const Signs *signs, const SignQuery *query, size_t first, double threshold,
                uint8_t *kept) {
    const uint8_t *blocks = (const uint8_t *)signs->blocks + blocks_size(query->table.dim, first);
    return kernels.signs->prune(&query->table, blocks, (int)MIN(signs->rows - first, MAX_RUN),
                                make_test(signs, query, threshold), kept);
}
