/* k-means cuts the rows into lists, and each row is compared with the members of the lists nearest
 * to it. Taking one list at a time, with all its visitors, makes that a matrix product. */
#include "project/neighbours.h"

#include "base/memory.h"
#include "base/random.h"
#include "cluster/centroids.h"
#include "cluster/kmeans.h"

#include <math.h>
#include <string.h>

enum {
    LIST_ROWS = 256, /* on average */
    PROBES = 12,     /* lists that a row visits */
    EXACT_ROWS = 6000,
    LONGEST_LIST = 8192, /* a longer one is thinned, so that no data takes quadratic time */
    SAMPLE_PER_LIST = 32,
};

/* Rows sorted by list. */
typedef struct {
    size_t *starts;
    uint32_t *rows;
} Lists;

/* A search of some points, which keeps the best k for each row that it is given. */
typedef struct {
    Neighbour *best;
    size_t k;
    const uint32_t *members; /* the row that each point is, or NULL if they are not rows */
} Ranking;

static Neighbour *allocate_unfilled(size_t rows, size_t k, Progress *progress, Error *error) {
    Neighbour *all = allocate(rows, k * sizeof *all, error);
    for (size_t i = 0; all && i < rows * k; i++) {
        all[i].squared = INFINITY;
        if (progress_poll_every(65536, i, progress, error)) continue;
        deallocate(all);
        return NULL;
    }
    return all;
}

static void rank_points(void *context, size_t row, const Distances *distances) {
    const Ranking *ranking = context;
    Neighbour *best = ranking->best + row * ranking->k, *last = best + ranking->k - 1;
    size_t count = distances->centroids->points.count;
    for (size_t i = 0; (i = distances_next_within(distances, i, last->squared)) < count; i++) {
        uint32_t other = ranking->members ? ranking->members[i] : (uint32_t)i;
        if (ranking->members && other == row) continue;
        double squared = distances_squared(distances, i);
        if (squared >= last->squared) continue;
        Neighbour *place = last;
        for (; place > best && place[-1].squared > squared; place--) *place = place[-1];
        *place = (Neighbour){squared, other};
    }
}

static float *gather_rows(Matrix rows, const uint32_t *chosen, size_t count, Error *error) {
    size_t dim = (size_t)rows.dim;
    float *copy = allocate(count, dim * sizeof *copy, error);
    for (size_t i = 0; copy && i < count; i++)
        memcpy(copy + i * dim, matrix_row(rows, chosen[i]), dim * sizeof *copy);
    return copy;
}

/* Finds the lists' centroids on a sample of the rows. */
static bool train_lists(Matrix rows, size_t lists, Projection options, float *centroids,
                        Error *error) {
    size_t count = lists * SAMPLE_PER_LIST;
    uint32_t *chosen = allocate(count, sizeof *chosen, error);
    if (!chosen) return false;
    Random random = {options.seed};
    for (size_t i = 0; i < count; i++) chosen[i] = random_below(&random, (uint32_t)rows.count);
    float *sample = gather_rows(rows, chosen, count, error);
    KMeans training = {.k = lists,
                       .iterations = 5,
                       .seeding = SEEDING_RANDOM,
                       .seed = options.seed,
                       .threads = options.threads,
                       .progress = options.progress};
    bool done =
        sample && kmeans((Matrix){sample, count, rows.dim}, training, centroids, chosen, error);
    deallocate(sample);
    deallocate(chosen);
    return done;
}

/* Each row's PROBES nearest lists. */
static Neighbour *find_probes(Sweep sweep, size_t lists, Projection options, Error *error) {
    Matrix rows = sweep.rows;
    float *centroids = allocate(lists, (size_t)rows.dim * sizeof *centroids, error);
    Ranking ranking = {allocate_unfilled(rows.count, PROBES, options.progress, error), PROBES,
                       NULL};
    sweep.context = &ranking;
    bool done = centroids && ranking.best && train_lists(rows, lists, options, centroids, error) &&
                sweep_points((Matrix){centroids, lists, rows.dim}, sweep, error);
    deallocate(centroids);
    if (done) return ranking.best;
    deallocate(ranking.best);
    return NULL;
}

/* A counting sort of the rows under each of their probes from `first` up to `end`. */
static bool sort_by_list(Lists *sorted, const Neighbour *probes, size_t rows, size_t lists,
                         size_t first, size_t end, Error *error) {
    size_t *starts = sorted->starts = allocate(lists + 2, sizeof *starts, error);
    sorted->rows = allocate(rows, (end - first) * sizeof *sorted->rows, error);
    if (!starts || !sorted->rows) return false;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = first; i < end; i++) starts[probes[row * PROBES + i].row + 2]++;
    for (size_t list = 0; list < lists; list++) starts[list + 2] += starts[list + 1];
    for (size_t row = 0; row < rows; row++)
        for (size_t i = first; i < end; i++)
            sorted->rows[starts[probes[row * PROBES + i].row + 1]++] = (uint32_t)row;
    return true;
}

/* Ranks the members for the rows that the sweep has chosen. */
static bool search_list(Sweep sweep, const uint32_t *members, size_t count, Error *error) {
    uint32_t thinned[LONGEST_LIST];
    size_t kept = MIN(count, LONGEST_LIST);
    for (size_t i = 0; i < kept; i++) thinned[i] = members[(uint64_t)i * count / kept];
    Ranking ranking = *(Ranking *)sweep.context;
    ranking.members = thinned;
    sweep.context = &ranking;
    float *points = gather_rows(sweep.rows, thinned, kept, error);
    bool done = points && sweep_points((Matrix){points, kept, sweep.rows.dim}, sweep, error);
    deallocate(points);
    return done;
}

/* Every row meets its own list first, which lets it dismiss most of the others' members at once. */
static bool search_lists(Sweep sweep, const Neighbour *probes, size_t lists, Error *error) {
    Lists own = {0}, visitors = {0};
    bool going = sort_by_list(&own, probes, sweep.rows.count, lists, 0, 1, error) &&
                 sort_by_list(&visitors, probes, sweep.rows.count, lists, 1, PROBES, error);
    size_t visits = 0;
    for (size_t turn = 0; going && turn < 2 * lists; turn++) {
        const Lists *callers = turn < lists ? &own : &visitors;
        size_t list = turn < lists ? turn : turn - lists;
        size_t members = own.starts[list + 1] - own.starts[list];
        sweep.chosen = callers->rows + callers->starts[list];
        sweep.chosen_count = callers->starts[list + 1] - callers->starts[list];
        visits += sweep.chosen_count;
        double share = (double)visits / PROBES / (double)sweep.rows.count;
        going = (!members || search_list(sweep, own.rows + own.starts[list], members, error)) &&
                progress_advance(sweep.progress, GRAPH_SHARE * share, error);
    }
    deallocate(own.starts), deallocate(own.rows), deallocate(visitors.starts),
        deallocate(visitors.rows);
    return going;
}

static bool search_nearby(Sweep sweep, Projection options, Error *error) {
    size_t count = sweep.rows.count; /* past a million rows, choosing lists would cost the most */
    size_t lists = MIN(count / LIST_ROWS, (size_t)(4 * sqrt((double)count)));
    Neighbour *probes = find_probes(sweep, lists, options, error);
    bool done = probes && search_lists(sweep, probes, lists, error);
    deallocate(probes);
    return done;
}

static bool search_all(Sweep sweep, Error *error) {
    uint32_t members[LIST_ROWS];
    for (size_t first = 0; first < sweep.rows.count; first += LIST_ROWS) {
        size_t count = MIN(LIST_ROWS, sweep.rows.count - first);
        for (size_t i = 0; i < count; i++) members[i] = (uint32_t)(first + i);
        if (!search_list(sweep, members, count, error)) return false;
    }
    return true;
}

Neighbour *find_neighbours(Matrix rows, size_t k, Projection options, Error *error) {
    Ranking ranking = {allocate_unfilled(rows.count, k, options.progress, error), k, NULL};
    if (!ranking.best) return NULL;
    Sweep sweep = {rows, NULL, 0, rank_points, &ranking, options.threads, options.progress};
    if (rows.count <= EXACT_ROWS ? search_all(sweep, error) : search_nearby(sweep, options, error))
        return ranking.best;
    deallocate(ranking.best);
    return NULL;
}
