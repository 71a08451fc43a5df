/* The functions of sqlite-vec 0.1.9. Where vecsim has one of the same name, the two differ: these
 * keep a vector's type, and round as sqlite-vec does. */
#include "base/array.h"
#include "kernel/arithmetic.h"
#include "kernel/metric.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

#include "vecsim.h"

#include <math.h>

#define SQLITE_VEC_VERSION "v0.1.9"

enum { SUBTYPE_JSON = 'J' };

typedef struct {
    Vector a, b;
    ElementType type; /* of both */
    FloatArray out;
} Operands;

static void release(void *state) {
    Operands *operands = state;
    vector_free(&operands->a);
    vector_free(&operands->b);
    array_free(&operands->out);
}

/* Reading arguments */

static ElementType type_of(sqlite3_value *value) {
    ElementType type;
    return value_element_type(value, &type) ? type : ELEMENT_FLOAT32;
}

/* A blob of integers is never taken for JSON. Floats are not checked to be finite. */
static bool read_as(Vector *vector, ElementType type, sqlite3_value *value, Error *error) {
    if (element_is_float(type) && element_is_float(type_of(value)))
        return vector_read_unchecked(vector, value, error);
    int size = value_is_blob(value) ? MIN(sqlite3_value_bytes(value), MAX_DIM) : 0;
    return vector_read_as(vector, type, type == ELEMENT_BIT ? 8 * size : size, value, error);
}

static Operands *read_one_as(const Call *call, ElementType type) {
    Operands *operands = call->state;
    operands->type = type;
    return read_as(&operands->a, type, call->arguments[0], call->error) ? operands : NULL;
}

static Operands *read_one(const Call *call) {
    return read_one_as(call, type_of(call->arguments[0]));
}

/* The type is that of whichever vector is marked as int8. */
static Operands *read_pair(const Call *call) {
    ElementType first = type_of(call->arguments[0]);
    ElementType type = element_is_float(first) ? type_of(call->arguments[1]) : first;
    if (type == ELEMENT_BIT)
        fail(call->error, ERROR_INPUT, "bit vectors are compared by vec_distance_hamming alone");
    Operands *pair = failed(call->error) ? NULL : read_one_as(call, type);
    return pair && read_as(&pair->b, type, call->arguments[1], call->error) &&
                   check_same_dim(pair->a.dim, pair->b.dim, call->error)
               ? pair
               : NULL;
}

/* Results */

static float *make_output(const Call *call, Operands *operands) {
    if (!operands || !vector_check_finite(&operands->a, call->error)) return NULL;
    operands->out.count = 0;
    return array_extend(&operands->out, (size_t)operands->a.dim, call->error);
}

static bool return_output(const Call *call, ElementType type) {
    const Operands *operands = call->state;
    Vector out = {operands->out.items, .dim = operands->a.dim};
    if (!vector_check_finite(&out, call->error)) return false;
    result_vector_as(call->context, type, out.values, out.dim);
    return true;
}

static bool return_as(const Call *call, ElementType type) {
    const Operands *one = read_one_as(call, type);
    if (!one || !vector_check_finite(&one->a, call->error)) return false;
    result_vector_as(call->context, type, one->a.values, one->a.dim);
    return true;
}

/* Of the distances, only L1 is not rounded to float32. A cosine with all zeros is NULL. */
static bool return_distance(const Call *call, Metric metric) {
    const Operands *pair = read_pair(call);
    if (!pair) return false;
    double measure = metric_measure(metric, pair->a.values, pair->b.values, pair->a.dim);
    if (!isfinite(measure))
        return vector_check_finite(&pair->a, call->error) &&
               vector_check_finite(&pair->b, call->error);
    if (metric != METRIC_L1)
        sqlite3_result_double(call->context, (float)metric_distance(metric, measure));
    else if (pair->type == ELEMENT_INT8)
        sqlite3_result_int64(call->context, (int64_t)measure);
    else
        sqlite3_result_double(call->context, measure);
    return true;
}

/* int8 elements wrap around. */
static bool return_sum(const Call *call, float sign) {
    Operands *pair = read_pair(call);
    float *out = make_output(call, pair);
    if (!out) return false;
    for (int i = 0; i < pair->a.dim; i++) {
        float sum = pair->a.values[i] + sign * pair->b.values[i];
        out[i] = pair->type == ELEMENT_INT8 ? (float)(int8_t)(int)sum : sum;
    }
    return return_output(call, pair->type);
}

/* The functions */

/* vec_f32(v) */
static bool vec_f32(const Call *call) {
    return return_as(call, ELEMENT_FLOAT32);
}

/* vec_int8(v) */
static bool vec_int8(const Call *call) {
    return return_as(call, ELEMENT_INT8);
}

/* vec_bit(v) */
static bool vec_bit(const Call *call) {
    return return_as(call, ELEMENT_BIT);
}

/* vec_length(v) */
static bool vec_length(const Call *call) {
    const Operands *one = read_one(call);
    if (one) sqlite3_result_int(call->context, one->a.dim);
    return one;
}

/* vec_type(v) */
static bool vec_type(const Call *call) {
    const Operands *one = read_one(call);
    if (one) sqlite3_result_text(call->context, element_name(one->type), -1, SQLITE_STATIC);
    return one;
}

/* vec_distance_l2(a, b) */
static bool vec_distance_l2(const Call *call) {
    return return_distance(call, METRIC_L2);
}

/* vec_distance_l1(a, b) */
static bool vec_distance_l1(const Call *call) {
    return return_distance(call, METRIC_L1);
}

/* vec_distance_cosine(a, b) */
static bool vec_distance_cosine(const Call *call) {
    return return_distance(call, METRIC_COSINE);
}

/* vec_add(a, b) */
static bool vec_add(const Call *call) {
    return return_sum(call, 1);
}

/* vec_sub(a, b) */
static bool vec_sub(const Call *call) {
    return return_sum(call, -1);
}

/* vec_normalize(v). The sum is in float32, so that the result has the same bits as sqlite-vec's. */
static bool vec_normalize(const Call *call) {
    Operands *one = read_one_as(call, ELEMENT_FLOAT32);
    float *out = make_output(call, one), squares = 0;
    if (!out) return false;
    const float *values = one->a.values;
    for (int i = 0; i < one->a.dim; i++) squares += values[i] * values[i];
    double norm = isnormal(squares) ? sqrtf(squares) : vector_norm(values, one->a.dim);
    for (int i = 0; norm > 0 && i < one->a.dim; i++) out[i] = (float)(values[i] / norm);
    return norm == 0 || return_output(call, ELEMENT_FLOAT32);
}

/* vec_slice(v, start, end) */
static bool vec_slice(const Call *call) {
    const Operands *one = read_one(call);
    if (!one || !vector_check_finite(&one->a, call->error)) return false;
    long long start = sqlite3_value_int64(call->arguments[1]);
    long long end = sqlite3_value_int64(call->arguments[2]);
    if (start < 0 || start >= end || end > one->a.dim)
        return fail(call->error, ERROR_INPUT, "it needs 0 <= start < end <= %d, not %lld and %lld",
                    one->a.dim, start, end);
    if (one->type == ELEMENT_BIT && (start % 8 || end % 8))
        return fail(call->error, ERROR_INPUT, "bits are sliced at multiples of 8");
    result_vector_as(call->context, one->type, one->a.values + start, (int)(end - start));
    return true;
}

/* vec_to_json(v), which gives floats six decimals */
static bool vec_to_json(const Call *call) {
    const Operands *one = read_one(call);
    if (!one) return false;
    sqlite3_str *json = sqlite3_str_new(NULL);
    for (int i = 0; i < one->a.dim; i++) {
        float element = one->a.values[i];
        sqlite3_str_appendchar(json, 1, i ? ',' : '[');
        if (!element_is_float(one->type))
            sqlite3_str_appendf(json, "%d", (int)element);
        else
            sqlite3_str_appendf(json, isnan(element) ? "null" : "%f", element);
    }
    sqlite3_str_appendall(json, "]");
    char *text = host_finish_text(json, call->error);
    if (!text) return false;
    sqlite3_result_text(call->context, text, -1, sqlite3_free);
    sqlite3_result_subtype(call->context, SUBTYPE_JSON);
    return true;
}

/* vec_quantize_binary(v) */
static bool vec_quantize_binary(const Call *call) {
    Operands *one = read_one(call);
    float *out = make_output(call, one);
    if (!out) return false;
    if (one->a.dim % 8)
        return fail(call->error, ERROR_INPUT, "the dimension must be a multiple of 8, not %d",
                    one->a.dim);
    for (int i = 0; i < one->a.dim; i++) out[i] = one->a.values[i] > 0 ? 1 : 0;
    return return_output(call, ELEMENT_BIT);
}

/* vec_quantize_int8(v, 'unit') maps -1 to -128 and 1 to 127, and rounds towards zero. */
static bool vec_quantize_int8(const Call *call) {
    static const float STEP = 2.0F / 255;
    Operands *one = read_one_as(call, ELEMENT_FLOAT32);
    float *out = make_output(call, one);
    size_t length;
    const char *range = out ? value_text(call->arguments[1], &length, call->error) : NULL;
    if (!range) return false;
    if (sqlite3_stricmp(range, "unit"))
        return fail(call->error, ERROR_INPUT, "the second argument must be 'unit'");
    for (int i = 0; i < one->a.dim; i++) {
        double level = (one->a.values[i] + 1.0) / STEP + INT8_MIN;
        out[i] = (float)(int)MAX(MIN(level, INT8_MAX), INT8_MIN);
    }
    return return_output(call, ELEMENT_INT8);
}

/* vec_version() */
static bool vec_version(const Call *call) {
    sqlite3_result_text(call->context, SQLITE_VEC_VERSION, -1, SQLITE_STATIC);
    return true;
}

/* vec_debug() */
static bool vec_debug(const Call *call) {
    sqlite3_result_text(call->context,
                        "Version: " SQLITE_VEC_VERSION "\nDate: \nCommit: \n"
                        "Build flags: vecsim-" VECSIM_VERSION,
                        -1, SQLITE_STATIC);
    return true;
}

#define TYPED(function, count)                                                                     \
    { #function, count, count, PURE, function, .state_size = sizeof(Operands), .release = release }

const Function VEC0_FUNCTIONS[] = {
    TYPED(vec_f32, 1),           TYPED(vec_int8, 1),
    TYPED(vec_bit, 1),           TYPED(vec_length, 1),
    TYPED(vec_type, 1),          TYPED(vec_distance_l2, 2),
    TYPED(vec_distance_l1, 2),   TYPED(vec_distance_cosine, 2),
    TYPED(vec_add, 2),           TYPED(vec_sub, 2),
    TYPED(vec_normalize, 1),     TYPED(vec_slice, 3),
    TYPED(vec_to_json, 1),       TYPED(vec_quantize_binary, 1),
    TYPED(vec_quantize_int8, 2), TYPED(vec_version, 0),
    TYPED(vec_debug, 0),         {0},
};
