/* vec_sum(v) and vec_avg(v [, weight]), as aggregate and window functions. */
#include "kernel/arithmetic.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    Vector input;
    VectorSum sum;
    int64_t rows; /* in the sum now, not counting those of weight 0 */
} Total;

static void release(void *state) {
    Total *total = state;
    vector_free(&total->input);
    vector_sum_free(&total->sum);
}

static bool accumulate(const Call *call, int sign) {
    Total *total = call->state;
    Vector *input = &total->input;
    double weight = 1;
    if (value_is_null(call->arguments[0]) || value_is_null(call->arguments[call->count - 1]))
        return true;
    if (!vector_read(input, call->arguments[0], call->error) ||
        (total->sum.dim && !check_same_dim(total->sum.dim, input->dim, call->error)) ||
        (call->count > 1 && !value_number(call->arguments[1], "the weight", &weight, call->error)))
        return false;
    if (weight != 0) total->rows += sign;
    if (sign < 0 && total->rows == 0) { /* an empty window keeps no rounding error */
        vector_sum_free(&total->sum);
        return true;
    }
    return vector_sum_add(&total->sum, input->values, input->dim, sign * weight, call->error);
}

static bool add_row(const Call *call) {
    return accumulate(call, 1);
}

static bool remove_row(const Call *call) {
    return accumulate(call, -1);
}

static bool return_quotient(const Call *call, double divisor) {
    const Total *total = call->state;
    if (total->rows == 0 || divisor == 0) return true;
    float *out = allocate((size_t)total->sum.dim, sizeof *out, call->error);
    bool ok = out && vector_sum_read(&total->sum, divisor, out, call->error);
    if (ok) result_vector(call->context, out, total->sum.dim);
    deallocate(out);
    return ok;
}

static bool return_sum(const Call *call) {
    return return_quotient(call, 1);
}

static bool return_mean(const Call *call) {
    return return_quotient(call, vector_sum_weight(&((Total *)call->state)->sum));
}

const Function SUM_FUNCTIONS[] = {
    {"vec_sum", 1, 1, PURE, .step = add_row, .result = return_sum, .inverse = remove_row,
     .state_size = sizeof(Total), .release = release},
    {"vec_avg", 1, 2, PURE, .step = add_row, .result = return_mean, .inverse = remove_row,
     .state_size = sizeof(Total), .release = release},
    {0},
};
