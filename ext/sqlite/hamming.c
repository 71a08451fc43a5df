/* The Hamming distance between two bit vectors. */
#include "kernel/metric.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    Vector a, b;
} Pair;

static void release(void *state) {
    Pair *pair = state;
    vector_free(&pair->a);
    vector_free(&pair->b);
}

/* vec_hamming(a, b) */
static bool vec_hamming(const Call *call) {
    Pair *pair = call->state;
    if (!vector_read_as(&pair->a, ELEMENT_BIT, 0, call->arguments[0], call->error) ||
        !vector_read_as(&pair->b, ELEMENT_BIT, 0, call->arguments[1], call->error) ||
        !check_same_dim(pair->a.dim, pair->b.dim, call->error))
        return false;
    sqlite3_result_double(
        call->context, metric_measure(METRIC_HAMMING, pair->a.values, pair->b.values, pair->a.dim));
    return true;
}

const Function HAMMING_FUNCTIONS[] = {
    {"vec_hamming", 2, 2, PURE, vec_hamming, .state_size = sizeof(Pair), .release = release},
    {0},
};
