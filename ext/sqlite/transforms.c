/* vec_pca and vec_align, which fit a transform, and vec_apply. */
#include "base/parallel.h"
#include "kernel/arithmetic.h"
#include "project/fit.h"
#include "project/transform.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

typedef struct {
    Fit fit;
    Progress progress;
    Vector from, to;
    int64_t axes;
} Fitting;

static void stop_fitting(void *state) {
    Fitting *fitting = state;
    fit_free(&fitting->fit);
    vector_free(&fitting->from);
    vector_free(&fitting->to);
}

/* Reads the first argument, which keeps one dimension through the group. */
static bool read_from(const Call *call) {
    Fitting *fitting = call->state;
    Fit *fit = &fitting->fit;
    if (!vector_read(&fitting->from, call->arguments[0], call->error)) return false;
    if (fit->count) return check_same_dim((int)fit->sums.columns, fitting->from.dim, call->error);
    fitting->progress = host_progress(call_db(call), NULL, PROGRESS_OFF);
    fit->workers = (Workers){parallel_threads(), &fitting->progress};
    return true;
}

static bool read_axes(const Call *call, int dim, int64_t *axes) {
    return value_integer(call->arguments[1], "n", axes, call->error) &&
           ((*axes >= 1 && *axes <= dim) ||
            fail(call->error, ERROR_INPUT, "n must be from 1 to the dimension, %d, not %lld", dim,
                 (long long)*axes));
}

/* vec_pca(vector, n) */
static bool pca_step(const Call *call) {
    Fitting *fitting = call->state;
    const Vector *vector = &fitting->from;
    if (value_is_null(call->arguments[0])) return true;
    return read_from(call) && (fitting->axes || read_axes(call, vector->dim, &fitting->axes)) &&
           fit_add_vector(&fitting->fit, vector->values, vector->dim, call->error);
}

/* vec_align(from, to) */
static bool align_step(const Call *call) {
    Fitting *fitting = call->state;
    const Vector *from = &fitting->from, *to = &fitting->to;
    if (value_is_null(call->arguments[0]) || value_is_null(call->arguments[1])) return true;
    return read_from(call) && vector_read(&fitting->to, call->arguments[1], call->error) &&
           check_same_dim(from->dim, to->dim, call->error) &&
           fit_add_pair(&fitting->fit, from->values, to->values, from->dim, call->error);
}

static bool return_transform(const Call *call) {
    Fitting *fitting = call->state;
    if (!fitting->fit.count) return true;
    Buffer blob = {0};
    bool done = fitting->axes ? fit_pca(&fitting->fit, (int)fitting->axes, &blob, call->error)
                              : fit_rotation(&fitting->fit, &blob, call->error);
    if (done) result_take_blob(call->context, &blob);
    buffer_free(&blob);
    return done;
}

typedef struct {
    Vector input;
    FloatArray floats;
} Applying;

static void stop_applying(void *state) {
    Applying *applying = state;
    vector_free(&applying->input);
    array_free(&applying->floats);
}

/* SQLite keeps a mark on a constant argument, whose checksum is then verified only once. */
static bool read_transform(const Call *call, Transform *transform) {
    size_t size = 0;
    sqlite3_value *value = call->arguments[0];
    const void *blob = value_is_blob(value) ? value_bytes(value, &size, call->error) : "";
    bool sound = sqlite3_get_auxdata(call->context, 0);
    if (!blob || !transform_open(transform, blob, size, sound, call->error)) return false;
    if (!sound) sqlite3_set_auxdata(call->context, 0, call->state, NULL);
    return true;
}

/* vec_apply(transform, vector) */
static bool vec_apply(const Call *call) {
    Applying *applying = call->state;
    Vector *input = &applying->input;
    Transform transform;
    if (!read_transform(call, &transform) || !vector_read(input, call->arguments[1], call->error))
        return false;
    if (input->dim != transform.from_dim)
        return fail(call->error, ERROR_INPUT, "the transform takes %d dimensions, not %d",
                    transform.from_dim, input->dim);
    size_t room = (size_t)transform.to_dim + (size_t)transform.from_dim;
    if (!array_reserve(&applying->floats, room, call->error)) return false;
    float *out = applying->floats.items;
    transform_apply(&transform, input->values, out + transform.to_dim, out);
    if (!vector_check_range(out, transform.to_dim, call->error)) return false;
    result_vector(call->context, out, transform.to_dim);
    return true;
}

const Function TRANSFORM_FUNCTIONS[] = {
    {"vec_pca", 2, 2, DIRECT, .step = pca_step, .result = return_transform,
     .state_size = sizeof(Fitting), .release = stop_fitting},
    {"vec_align", 2, 2, DIRECT, .step = align_step, .result = return_transform,
     .state_size = sizeof(Fitting), .release = stop_fitting},
    {"vec_apply", 2, 2, PURE, vec_apply, .state_size = sizeof(Applying), .release = stop_applying},
    {0},
};
