/* vec_project(key, vector [, options]) and vec_cluster(key, vector, k [, options]). */
#include "kernel/arithmetic.h"
#include "project/cluster.h"
#include "project/graph.h"
#include "project/project.h"
#include "sqlite/options.h"
#include "sqlite/points.h"
#include "sqlite/registry.h"
#include "sqlite/vector.h"

#include <string.h>

enum { KEY, VECTOR };
enum { EUCLIDEAN, COSINE };

typedef struct {
    Projection projection;
    int metric;
    int clusters; /* how many: 0 for none, or AUTOMATIC */
    JobOptions job;
} Settings;

static const char *const METRICS[] = {"l2", "cosine", NULL};
static const char *const METHODS[] = {"umap", "tsne", "pca", NULL};

static const Option PROJECT_OPTIONS[] = {
    {"method", OPTION_CHOICE, offsetof(Settings, projection.method), .choices = METHODS},
    {"metric", OPTION_CHOICE, offsetof(Settings, metric), .choices = METRICS},
    {"clusters", OPTION_AUTO_INT, offsetof(Settings, clusters), .least = 1, .most = INT32_MAX},
    {"n_neighbors", OPTION_INT, offsetof(Settings, projection.neighbours), .least = 2,
     .most = MAX_NEIGHBOURS},
    {"min_dist", OPTION_REAL, offsetof(Settings, projection.min_dist), .least = 0, .most = 1},
    {"perplexity", OPTION_REAL, offsetof(Settings, projection.perplexity), .least = 1,
     .most = MAX_NEIGHBOURS / 3.0},
    JOB_OPTIONS(offsetof(Settings, job)),
    {0},
};

static const Option CLUSTER_OPTIONS[] = {
    {"metric", OPTION_CHOICE, offsetof(Settings, metric), .choices = METRICS},
    JOB_OPTIONS(offsetof(Settings, job)),
    {0},
};

/* A group's rows so far. */
typedef struct {
    bool configured; /* from the first row's arguments */
    Settings settings;
    Vector input;
    Buffer keys, floats;
    size_t count;
    int dim;
} Space;

/* They are in a Buffer, which can grow onto huge pages. */
static float *space_rows(const Space *space) {
    return (void *)space->floats.bytes;
}

static void release(void *state) {
    Space *space = state;
    vector_free(&space->input);
    buffer_free(&space->keys);
    buffer_free(&space->floats);
}

static bool configure(const Call *call, int argument, const Option *options) {
    Space *space = call->state;
    space->configured = true;
    space->settings.job = job_defaults();
    space->settings.projection = (Projection){.neighbours = 15, .min_dist = 0.1, .perplexity = 30};
    sqlite3_value *json = argument < call->count ? call->arguments[argument] : NULL;
    return options_read(call_db(call), json, options, &space->settings, call->error);
}

static bool read_k(const Call *call) {
    int *clusters = &((Space *)call->state)->settings.clusters;
    *clusters = AUTOMATIC;
    if (value_is_null(call->arguments[2])) return true;
    int64_t k;
    if (!value_integer(call->arguments[2], "k", &k, call->error))
        return advise(call->error, value_is_blob(call->arguments[2])
                                       ? "; the arguments are (key, vector, k)"
                                       : ", or NULL to find the number");
    *clusters = (int)MIN(MAX(k, 0), INT32_MAX);
    return k >= 1 || fail(call->error, ERROR_INPUT, "k must be at least 1");
}

/* Under cosine the rows are kept at unit length, where Euclidean distance ranks them alike. One of
 * all zeros has no direction, and is skipped like a NULL. */
static bool add_row(const Call *call) {
    Space *space = call->state;
    Vector *input = &space->input;
    Error *error = call->error;
    if (value_is_null(call->arguments[VECTOR])) return true;
    if (!vector_read(input, call->arguments[VECTOR], error))
        return value_is_blob(call->arguments[KEY]) && !value_is_blob(call->arguments[VECTOR]) &&
               advise(error, "; the key comes first, and the vector second");
    if (space->dim && !check_same_dim(space->dim, input->dim, error)) return false;
    space->dim = input->dim;
    double norm = space->settings.metric == COSINE ? vector_norm(input->values, input->dim) : 1;
    if (norm == 0) return true;
    if (++space->count > INT32_MAX) return fail(error, ERROR_INPUT, "over %d rows", INT32_MAX);

    size_t size = (size_t)input->dim * sizeof(float);
    float *row = buffer_extend_huge(&space->floats, size, error);
    if (!row || !points_add_key(&space->keys, call->arguments[KEY], error)) return false;
    if (norm != 1) return vector_scale(row, input->values, 1 / norm, input->dim, error);
    memcpy(row, input->values, size);
    return true;
}

static bool project_step(const Call *call) {
    return (((Space *)call->state)->configured || configure(call, 2, PROJECT_OPTIONS)) &&
           add_row(call);
}

static bool cluster_step(const Call *call) {
    return (((Space *)call->state)->configured ||
            (configure(call, 3, CLUSTER_OPTIONS) && read_k(call))) &&
           add_row(call);
}

static bool label_rows(Space *space, Projection options, uint32_t *labels, Error *error) {
    float *rows = space_rows(space);
    int k = space->settings.clusters;
    if (k == AUTOMATIC)
        return discover_clusters(rows, space->count, space->dim, options, labels, error);
    return cluster_rows((Matrix){rows, space->count, space->dim}, (size_t)k, options, labels,
                        error);
}

/* Clusters come first, because a projection may overwrite the rows. */
static bool analyse(Space *space, bool mapped, Progress *progress, Buffer *json, Error *error) {
    const Settings *settings = &space->settings;
    Projection options = settings->projection;
    options.seed = settings->job.seed.value;
    options.threads = settings->job.threads;
    options.progress = progress;
    float *rows = space_rows(space);
    uint32_t *labels = settings->clusters ? allocate(space->count, sizeof *labels, error) : NULL;
    Point *points = mapped ? allocate(space->count, sizeof *points, error) : NULL;
    bool done = !failed(error) && (!labels || label_rows(space, options, labels, error)) &&
                (!points || project(rows, space->count, space->dim, options, points, error)) &&
                points_write(json, &space->keys, points, labels, progress, error);
    deallocate(labels);
    deallocate(points);
    return done && progress_advance(progress, 1, error);
}

static bool return_points(const Call *call, const char *name, bool mapped) {
    Space *space = call->state;
    if (space->count == 0) return true;
    Progress progress = host_progress(call_db(call), name, space->settings.job.progress);
    Buffer json = {0};
    bool done = analyse(space, mapped, &progress, &json, call->error);
    progress_finish(&progress);
    if (done) result_take_text(call->context, &json);
    buffer_free(&json);
    return done;
}

static bool project_result(const Call *call) {
    return return_points(call, "vec_project", true);
}

static bool cluster_result(const Call *call) {
    return return_points(call, "vec_cluster", false);
}

const Function MAP_FUNCTIONS[] = {
    {"vec_project", 2, 3, DIRECT, .step = project_step, .result = project_result,
     .state_size = sizeof(Space), .release = release},
    {"vec_cluster", 3, 4, DIRECT, .step = cluster_step, .result = cluster_result,
     .state_size = sizeof(Space), .release = release},
    {0},
};
