/* The graph, the curve and the gradients are the paper's. The descent differs, so that it runs in
 * SIMD lanes and gives one result on any number of threads: every point takes the same number of
 * steps, towards neighbours drawn by weight, and sees the others where the last round left them.
 * It starts from PCA, and a spell of weak repulsion does the work of the paper's spectral start. */
#include "project/umap.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "kernel/kernel.h"
#include "project/graph.h"

#include <math.h>
#include <string.h>

enum {
    PARTNERS = 64, /* neighbours drawn for each point, which the rounds take in turn */
    STEPS = 4,     /* in a round; each has two pulls, as an edge pulls both its ends */
    PUSHES = 5,
    ROUNDS = 600,
    EARLY_ROUNDS = 100,
};

static const float START_SPREAD = 4;

/* How far 1 / (1 + a d^2b) is from a curve that is 1 up to min_dist, and then decays. */
static double curve_misfit(double a, double b, double min_dist) {
    double sum = 0;
    for (int i = 0; i < 60; i++) {
        double d = 0.05 * (i + 0.5), miss = 1 / (1 + a * pow(d, 2 * b)) - MIN(exp(min_dist - d), 1);
        sum += miss * miss;
    }
    return sum;
}

/* Least squares, by compass search. */
static void fit_curve(double min_dist, UmapRound *round) {
    static const double WAYS[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    double a = 1, b = 1, least = curve_misfit(a, b, min_dist), step = 0.25;
    while (step > 1e-3) {
        double before = least;
        for (size_t i = 0; i < COUNT_OF(WAYS); i++) {
            double next_a = a * exp(step * WAYS[i][0]), next_b = b * exp(step * WAYS[i][1]);
            double misfit = curve_misfit(next_a, next_b, min_dist);
            if (misfit < least) a = next_a, b = next_b, least = misfit;
        }
        if (least == before) step /= 2;
    }
    round->a = (float)a;
    round->b = (float)b;
}

typedef struct {
    const Graph *graph;
    uint32_t *partners;
    size_t stride;
    uint64_t seed;
} Draw;

/* Systematic sampling, dealt out with an odd stride so that a neighbour's turns are spread. */
static void draw_partners(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Draw *draw = context;
    const Graph *graph = draw->graph;
    for (size_t row = begin; row < end; row++) {
        Random random = {random_mix(draw->seed + row)};
        size_t edge = graph->starts[row], stop = graph->starts[row + 1];
        size_t turn = random_below(&random, PARTNERS);
        double total = 0, passed = graph->weights[edge], offset = random_unit(&random);
        for (size_t i = edge; i < stop; i++) total += graph->weights[i];
        for (int i = 0; i < PARTNERS; i++, turn = (turn + 39) % PARTNERS) {
            while (passed <= (i + offset) * total / PARTNERS && edge + 1 < stop)
                passed += graph->weights[++edge];
            draw->partners[turn * draw->stride + row] =
                edge < stop ? graph->others[edge] : (uint32_t)row;
        }
    }
}

static void move_points(void *round, size_t begin, size_t end, int worker) {
    (void)worker;
    kernels.forces->umap_move(round, begin, end);
}

/* `places` has room for two copies of the points, each with its spare ones. */
static bool descend(const Draw *draw, Point *places, Point *points, size_t count,
                    Projection options, Error *error) {
    UmapRound round = {.count = (uint32_t)count, .stride = draw->stride, .steps = STEPS};
    fit_curve(options.min_dist, &round);
    Point *now = places, *next = places + count + LANE_GROUP;
    for (size_t i = 0; i < count; i++)
        now[i] = (Point){points[i].x * START_SPREAD, points[i].y * START_SPREAD};

    Random random = {options.seed};
    for (size_t i = 0; i < ROUNDS; i++) {
        for (size_t spare = 0; spare < LANE_GROUP; spare++) now[count + spare] = now[spare];
        double done = (double)i / ROUNDS;
        round.from = now, round.to = next;
        round.partners = draw->partners + i * 2 * STEPS % PARTNERS * draw->stride;
        round.pushes = i < EARLY_ROUNDS ? 1 : PUSHES;
        round.rate = (float)((1 - done) * (1 - done));
        round.seed = random_next(&random);
        Work work = {count, 2048, options.threads, move_points, &round, options.progress};
        if (!parallel_run(work, error) ||
            !progress_advance(options.progress, GRAPH_SHARE + (1 - GRAPH_SHARE) * done, error))
            return false;
        Point *spent = now;
        now = next, next = spent;
    }
    memcpy(points, now, count * sizeof *points);
    return true;
}

bool umap(Matrix rows, Projection options, Point *points, Error *error) {
    size_t count = rows.count, neighbours = MIN((size_t)options.neighbours, MAX(count / 2, 3));
    Graph graph = {0};
    Draw draw = {&graph, NULL, round_up(count, LANE_GROUP), options.seed};
    draw.partners = allocate(draw.stride, PARTNERS * sizeof *draw.partners, error);
    Point *places = allocate(count + LANE_GROUP, 2 * sizeof *places, error);
    Work drawing = {count, 2048, options.threads, draw_partners, &draw, options.progress};
    bool done = draw.partners && places &&
                graph_build(&graph, rows, neighbours - 1, (double)neighbours, options, error) &&
                parallel_run(drawing, error) &&
                descend(&draw, places, points, count, options, error);
    graph_free(&graph);
    deallocate(draw.partners);
    deallocate(places);
    return done;
}
