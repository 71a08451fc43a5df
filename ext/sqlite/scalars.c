/* The scalar functions on vectors. */
#include "format/json_vector.h"
#include "kernel/arithmetic.h"
#include "kernel/metric.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

#include <math.h>
#include <string.h>

typedef struct {
    Vector a, b;
    FloatArray out;
} Operands;

static void release(void *state) {
    Operands *operands = state;
    vector_free(&operands->a);
    vector_free(&operands->b);
    array_free(&operands->out);
}

typedef struct {
    int dim;
    float values[];
} Parsed;

/* SQLite keeps what is attached to a constant argument, which spares even comparing its text. */
static bool read_operand(const Call *call, int at, Vector *vector) {
    Parsed *parsed = sqlite3_get_auxdata(call->context, at);
    if (parsed) {
        vector->values = parsed->values;
        vector->dim = parsed->dim;
        return true;
    }
    if (!vector_read_unchecked(vector, call->arguments[at], call->error)) return false;
    if (!vector->parsed) return true;
    size_t size = (size_t)vector->dim * sizeof(float);
    if (!(parsed = allocate(1, sizeof *parsed + size, call->error))) return false;
    parsed->dim = vector->dim;
    memcpy(parsed->values, vector->values, size);
    sqlite3_set_auxdata(call->context, at, parsed, deallocate);
    return true;
}

static const Vector *read_one(const Call *call) {
    Vector *vector = &((Operands *)call->state)->a;
    return vector_read(vector, call->arguments[0], call->error) ? vector : NULL;
}

static bool is_marked_as_integers(sqlite3_value *value, ElementType *type) {
    return value_element_type(value, type) && !element_is_float(*type);
}

/* If either vector is marked as int8, the other must be that too. */
static bool read_pair_of(const Call *call, ElementType type, Operands *pair) {
    if (type == ELEMENT_BIT)
        return fail(call->error, ERROR_INPUT,
                    "bit vectors are compared by vec_hamming; vec_f32 makes numbers of the bits");
    int dim = MIN(sqlite3_value_bytes(call->arguments[0]), sqlite3_value_bytes(call->arguments[1]));
    return vector_read_as(&pair->a, type, dim, call->arguments[0], call->error) &&
           vector_read_as(&pair->b, type, dim, call->arguments[1], call->error);
}

static const Operands *read_pair_unchecked(const Call *call) {
    Operands *pair = call->state;
    ElementType type;
    bool read = is_marked_as_integers(call->arguments[0], &type) ||
                        is_marked_as_integers(call->arguments[1], &type)
                    ? read_pair_of(call, type, pair)
                    : read_operand(call, 0, &pair->a) && read_operand(call, 1, &pair->b);
    return read && check_same_dim(pair->a.dim, pair->b.dim, call->error) ? pair : NULL;
}

static bool check_pair(const Operands *pair, Error *error) {
    return vector_check_finite(&pair->a, error) && vector_check_finite(&pair->b, error);
}

static float *make_output(const Call *call, int dim) {
    FloatArray *out = &((Operands *)call->state)->out;
    out->count = 0;
    return array_extend(out, (size_t)dim, call->error);
}

static bool return_vector(const Call *call, const float *values, int dim) {
    result_vector(call->context, values, dim);
    return true;
}

static bool return_measure(const Call *call, Metric metric) {
    const Operands *pair = read_pair_unchecked(call);
    if (!pair) return false;
    double measure = metric_measure(metric, pair->a.values, pair->b.values, pair->a.dim);
    if (!isfinite(measure)) return check_pair(pair, call->error);
    sqlite3_result_double(call->context, measure);
    return true;
}

static bool return_combination(const Call *call, double a_factor, double b_factor) {
    const Operands *pair = read_pair_unchecked(call);
    if (!pair || !check_pair(pair, call->error)) return false;
    int dim = pair->a.dim;
    float *out = make_output(call, dim);
    return out &&
           vector_combine(out, pair->a.values, a_factor, pair->b.values, b_factor, dim,
                          call->error) &&
           return_vector(call, out, dim);
}

static bool return_scaled(const Call *call, const Vector *vector, double factor) {
    float *out = make_output(call, vector->dim);
    return out && vector_scale(out, vector->values, factor, vector->dim, call->error) &&
           return_vector(call, out, vector->dim);
}

/* vec_dot(a, b) */
static bool vec_dot(const Call *call) {
    return return_measure(call, METRIC_DOT);
}

/* vec_l2(a, b) */
static bool vec_l2(const Call *call) {
    return return_measure(call, METRIC_L2);
}

/* vec_l1(a, b) */
static bool vec_l1(const Call *call) {
    return return_measure(call, METRIC_L1);
}

/* vec_cosine(a, b) */
static bool vec_cosine(const Call *call) {
    return return_measure(call, METRIC_COSINE);
}

/* vec_f32(v) */
static bool vec_f32(const Call *call) {
    const Vector *vector = read_one(call);
    return vector && return_vector(call, vector->values, vector->dim);
}

/* Rounds halves away from zero, as SQL's round() does. Adding 0 turns -0 into 0. */
static const float *round_elements(const Call *call, const Vector *vector) {
    enum { FINEST = 60 }; /* more digits change no float32 */
    int64_t digits;
    if (!value_integer(call->arguments[1], "digits", &digits, call->error)) return NULL;
    if (digits < 0) {
        fail(call->error, ERROR_INPUT, "digits must be 0 or more, not %lld", (long long)digits);
        return NULL;
    }
    double scale = 1;
    for (int i = 0; i < MIN(digits, FINEST); i++) scale *= 10;
    float *out = make_output(call, vector->dim);
    for (int i = 0; out && i < vector->dim; i++)
        out[i] = (float)(round(vector->values[i] * scale) / scale + 0);
    return out;
}

/* vec_to_json(v [, digits]) */
static bool vec_to_json(const Call *call) {
    const Vector *vector = read_one(call);
    if (!vector) return false;
    const float *values = call->count > 1 ? round_elements(call, vector) : vector->values;
    Buffer text = {0};
    bool ok = values && json_vector_write(&text, values, vector->dim, call->error);
    if (ok) result_take_text(call->context, &text);
    buffer_free(&text);
    return ok;
}

/* vec_dim(v) */
static bool vec_dim(const Call *call) {
    const Vector *vector = read_one(call);
    if (vector) sqlite3_result_int(call->context, vector->dim);
    return vector;
}

/* vec_norm(v) */
static bool vec_norm(const Call *call) {
    const Vector *vector = read_one(call);
    if (vector) sqlite3_result_double(call->context, vector_norm(vector->values, vector->dim));
    return vector;
}

/* vec_add(a, b) */
static bool vec_add(const Call *call) {
    return return_combination(call, 1, 1);
}

/* vec_sub(a, b) */
static bool vec_sub(const Call *call) {
    return return_combination(call, 1, -1);
}

/* vec_mul(a, b) */
static bool vec_mul(const Call *call) {
    const Operands *pair = read_pair_unchecked(call);
    if (!pair || !check_pair(pair, call->error)) return false;
    const float *a = pair->a.values, *b = pair->b.values;
    int dim = pair->a.dim;
    float *out = make_output(call, dim);
    if (!out) return false;
    for (int i = 0; i < dim; i++) out[i] = a[i] * b[i];
    return vector_check_range(out, dim, call->error) && return_vector(call, out, dim);
}

/* vec_lerp(a, b, t) */
static bool vec_lerp(const Call *call) {
    double t;
    return value_number(call->arguments[2], "t", &t, call->error) &&
           return_combination(call, 1 - t, t);
}

/* vec_scale(v, factor) */
static bool vec_scale(const Call *call) {
    const Vector *vector = read_one(call);
    double factor;
    return vector && value_number(call->arguments[1], "the factor", &factor, call->error) &&
           return_scaled(call, vector, factor);
}

/* vec_normalize(v) */
static bool vec_normalize(const Call *call) {
    const Vector *vector = read_one(call);
    if (!vector) return false;
    double norm = vector_norm(vector->values, vector->dim);
    return norm == 0 || return_scaled(call, vector, 1 / norm);
}

/* vec_slice(v, from, to) */
static bool vec_slice(const Call *call) {
    const Vector *vector = read_one(call);
    int64_t from, to;
    if (!vector || !value_integer(call->arguments[1], "from", &from, call->error) ||
        !value_integer(call->arguments[2], "to", &to, call->error))
        return false;
    if (from < 0 || from >= to || to > vector->dim)
        return fail(call->error, ERROR_INPUT,
                    "from %lld to %lld is out of range: it needs 0 <= from < to <= %d",
                    (long long)from, (long long)to, vector->dim);
    return return_vector(call, vector->values + from, (int)(to - from));
}

/* vec_concat(a, b, ...) */
static bool vec_concat(const Call *call) {
    Vector *part = &((Operands *)call->state)->a;
    FloatArray *out = &((Operands *)call->state)->out;
    if (call->count == 0) return fail(call->error, ERROR_INPUT, "needs at least one vector");
    out->count = 0;
    for (int i = 0; i < call->count; i++) {
        if (!vector_read(part, call->arguments[i], call->error))
            return advise(call->error, " (argument %d)", i + 1);
        if (!array_append(out, part->values, (size_t)part->dim, call->error)) return false;
    }
    size_t dim = out->count;
    if (dim > MAX_DIM)
        return fail(call->error, ERROR_INPUT, "a vector has at most %d dimensions, not %zu",
                    MAX_DIM, dim);
    return return_vector(call, out->items, (int)dim);
}

/* vec(x, y, ...) */
static bool vec(const Call *call) {
    if (call->count == 0) return fail(call->error, ERROR_INPUT, "needs at least one number");
    float *out = make_output(call, call->count);
    for (int i = 0; out && i < call->count; i++) {
        double number;
        if (!value_number(call->arguments[i], "each argument", &number, call->error))
            return call->count == 1 && advise(call->error, "; vec_f32 takes a JSON array");
        out[i] = (float)number;
        if (isinf(out[i]))
            return fail(call->error, ERROR_INPUT, "argument %d is beyond float32", i + 1);
    }
    return out && return_vector(call, out, call->count);
}

#define VARIADIC(function, least, most)                                                            \
    { #function, least, most, PURE, function, .state_size = sizeof(Operands), .release = release }
#define SCALAR(function, count) VARIADIC(function, count, count)

const Function SCALAR_FUNCTIONS[] = {
    SCALAR(vec_dot, 2),     SCALAR(vec_l2, 2),
    SCALAR(vec_l1, 2),      SCALAR(vec_cosine, 2),
    SCALAR(vec_f32, 1),     VARIADIC(vec_to_json, 1, 2),
    SCALAR(vec_dim, 1),     SCALAR(vec_norm, 1),
    SCALAR(vec_add, 2),     SCALAR(vec_sub, 2),
    SCALAR(vec_mul, 2),     SCALAR(vec_lerp, 3),
    SCALAR(vec_scale, 2),   SCALAR(vec_normalize, 1),
    SCALAR(vec_slice, 3),   SCALAR(vec_concat, ANY_COUNT),
    SCALAR(vec, ANY_COUNT), {0},
};
