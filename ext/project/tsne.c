/* Gradient descent with momentum and a gain for each coordinate, after a spell of exaggerated
 * attraction. The rate of learning is the number of points over the exaggeration (Belkina and
 * others, 2019), so that the number of iterations need not grow with the points. */
#include "project/tsne.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/kernel.h"
#include "project/graph.h"
#include "project/tree.h"

#include <math.h>

enum { ITERATIONS = 750, EARLY_ITERATIONS = 200 };

static const float EXAGGERATION = 12, MOMENTUM = 0.8F, START_SPREAD = 1e-4F, LONGEST_STEP = 5;

typedef struct {
    float velocity, gain;
} Motion;

typedef struct {
    Point pull, push;
    float closeness;
    Motion x, y;
} Particle;

typedef struct {
    size_t count;
    Point *points;
    Particle *particles;
    Graph graph;
    Tree tree;
} Layout;

static void find_forces(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Layout *layout = context;
    const Graph *graph = &layout->graph;
    for (size_t leaf = begin; leaf < end; leaf++) {
        Repulsion sums = tree_repel(&layout->tree, leaf);
        size_t first = leaf * LANE_GROUP;
        for (size_t i = 0; i < MIN(LANE_GROUP, layout->count - first); i++) {
            Particle *particle = &layout->particles[layout->tree.order[first + i]];
            particle->push = (Point){sums.x[i], sums.y[i]};
            particle->closeness = sums.closeness[i] - 1; /* not to itself */
        }
    }
    for (size_t row = begin * LANE_GROUP; row < MIN(end * LANE_GROUP, layout->count); row++) {
        size_t edge = graph->starts[row];
        layout->particles[row].pull =
            kernels.forces->attract(layout->points[row], layout->points, graph->others + edge,
                                    graph->weights + edge, graph->starts[row + 1] - edge);
    }
}

static float accelerate(Motion *motion, float force) {
    float gain = force * motion->velocity > 0 ? motion->gain + 0.2F : motion->gain * 0.8F;
    motion->gain = MAX(gain, 0.01F);
    float velocity = MOMENTUM * motion->velocity + motion->gain * force;
    return motion->velocity = MIN(MAX(velocity, -LONGEST_STEP), LONGEST_STEP);
}

/* The graph's weights add up to twice the number of points. */
static void move_points(Layout *layout, float exaggeration) {
    double closeness = 1e-6;
    for (size_t i = 0; i < layout->count; i++) closeness += layout->particles[i].closeness;
    float repulsion = (float)((double)layout->count / closeness) / exaggeration;
    for (size_t i = 0; i < layout->count; i++) {
        Particle *p = &layout->particles[i];
        layout->points[i].x += accelerate(&p->x, p->pull.x / 2 + repulsion * p->push.x);
        layout->points[i].y += accelerate(&p->y, p->pull.y / 2 + repulsion * p->push.y);
    }
}

/* Centroids the points. Exaggeration can shrink a map with no clusters until rounding merges its
 * points, so this also widens each axis back to START_SPREAD. */
static void recentre(Point *points, size_t count) {
    double x = 0, y = 0, xx = 0, yy = 0, n = (double)count;
    for (size_t i = 0; i < count; i++) {
        x += points[i].x, xx += (double)points[i].x * points[i].x;
        y += points[i].y, yy += (double)points[i].y * points[i].y;
    }
    Point mean = {(float)(x / n), (float)(y / n)};
    float wider = (float)fmax(START_SPREAD / sqrt(xx / n + 1e-30), 1);
    float taller = (float)fmax(START_SPREAD / sqrt(yy / n + 1e-30), 1);
    for (size_t i = 0; i < count; i++)
        points[i] = (Point){(points[i].x - mean.x) * wider, (points[i].y - mean.y) * taller};
}

static bool descend(Layout *layout, Projection options, Error *error) {
    Point *points = layout->points;
    for (size_t i = 0; i < layout->count; i++) {
        points[i] = (Point){points[i].x * START_SPREAD, points[i].y * START_SPREAD};
        layout->particles[i].x.gain = layout->particles[i].y.gain = 1;
    }
    Work work = {layout->tree.leaves, 32, options.threads, find_forces, layout, options.progress};
    for (int i = 0; i < ITERATIONS; i++) {
        if (!tree_update(&layout->tree, points, options.progress, error)) return false;
        double done = GRAPH_SHARE + (1 - GRAPH_SHARE) * i / ITERATIONS;
        if (!parallel_run(work, error) || !progress_advance(options.progress, done, error))
            return false;
        move_points(layout, i < EARLY_ITERATIONS ? EXAGGERATION : 1);
        recentre(points, layout->count);
    }
    return true;
}

bool tsne(Matrix rows, Projection options, Point *points, Error *error) {
    double others = (double)(rows.count - 1);
    double perplexity = MIN(options.perplexity, MAX(others / 3, 1.5));
    size_t k = (size_t)MIN(3 * perplexity, others);
    Layout layout = {.count = rows.count, .points = points};
    layout.particles = allocate(rows.count, sizeof *layout.particles, error);
    bool done = layout.particles && tree_open(&layout.tree, rows.count, error) &&
                graph_build(&layout.graph, rows, k, perplexity, options, error) &&
                descend(&layout, options, error);
    graph_free(&layout.graph);
    tree_close(&layout.tree);
    deallocate(layout.particles);
    return done;
}
