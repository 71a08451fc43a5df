#include "project/graph.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "project/neighbours.h"

#include <math.h>

typedef struct {
    Method method;
    size_t rows, k;
    double breadth;
    const Neighbour *neighbours;
    float *weights; /* beside the neighbours; 0 for no edge */
    Progress *progress;
} Edges;

/* How much farther each neighbour is than the first, in typical gaps. Returns how many. */
static size_t find_gaps(const Edges *edges, const Neighbour *neighbours, float *gaps) {
    double distances[MAX_NEIGHBOURS], unit = 0;
    size_t count = 0;
    for (; count < edges->k && isfinite(neighbours[count].squared); count++) {
        double squared = neighbours[count].squared;
        distances[count] = edges->method == METHOD_UMAP ? sqrt(squared) : squared;
    }
    for (size_t i = count / 2; i < count && unit == 0; i++) unit = distances[i] - distances[0];
    for (size_t i = 0; i < count; i++)
        gaps[i] = unit > 0 ? (float)MIN((distances[i] - distances[0]) / unit, 1e20) : 0;
    return count;
}

/* Sets the weights for a rate of decay, and returns their breadth in bits. */
static double decay(Method method, const float *gaps, size_t count, float rate, float *weights) {
    float sum = 0, moment = 0;
    for (size_t i = 0; i < count; i++) {
        float halvings = rate * gaps[i];
        sum += weights[i] = halvings < 40 ? exp2f(-halvings) : 0;
        moment += weights[i] * halvings;
    }
    if (method == METHOD_UMAP) return sum;
    for (size_t i = 0; i < count; i++) weights[i] /= sum;
    return log2f(sum) + moment / sum;
}

static void weigh_rows(void *context, size_t begin, size_t end, int worker) {
    (void)worker;
    const Edges *edges = context;
    double bits = log2(edges->breadth);
    for (size_t row = begin; row < end; row++) {
        float gaps[MAX_NEIGHBOURS], *weights = edges->weights + row * edges->k, log_rate = 4;
        size_t count = find_gaps(edges, edges->neighbours + row * edges->k, gaps);
        for (int step = 0; step < 12; step++) { /* bisection */
            bool broad = decay(edges->method, gaps, count, exp2f(log_rate), weights) > bits;
            log_rate += (broad ? 8.0F : -8.0F) / (float)(1 << step);
        }
    }
}

static bool keep_going(const Edges *edges, size_t row, Error *error) {
    return progress_poll_every(1024, row, edges->progress, error);
}

static void add_edge(Graph *graph, size_t from, uint32_t to, float weight) {
    size_t edge = graph->starts[from + 1]++;
    graph->others[edge] = to;
    graph->weights[edge] = weight;
}

/* A counting sort of every edge under each of its ends. */
static bool list_both_ways(Graph *graph, const Edges *edges, Error *error) {
    size_t *starts = graph->starts, k = edges->k;
    for (size_t row = 0; row < edges->rows && keep_going(edges, row, error); row++)
        for (size_t i = row * k; i < (row + 1) * k && edges->weights[i] > 0; i++)
            starts[row + 2]++, starts[edges->neighbours[i].row + 2]++;
    for (size_t row = 0; row < edges->rows; row++) starts[row + 2] += starts[row + 1];
    if (failed(error)) return false;
    for (size_t row = 0; row < edges->rows && keep_going(edges, row, error); row++)
        for (size_t i = row * k; i < (row + 1) * k && edges->weights[i] > 0; i++) {
            add_edge(graph, row, edges->neighbours[i].row, edges->weights[i]);
            add_edge(graph, edges->neighbours[i].row, (uint32_t)row, edges->weights[i]);
        }
    return !failed(error);
}

/* Joins the two edges of rows that chose each other: by sum for t-SNE, fuzzy union for UMAP. */
static bool merge_mutual(Graph *graph, const Edges *edges, Error *error) {
    size_t *latest = allocate(edges->rows, sizeof *latest, error); /* 1 + the last edge to a row */
    if (!latest) return false;
    size_t read = 0, written = 0;
    for (size_t row = 0; row < edges->rows && keep_going(edges, row, error); row++) {
        for (; read < graph->starts[row + 1]; read++) {
            uint32_t other = graph->others[read];
            float weight = graph->weights[read];
            if (latest[other] <= graph->starts[row]) {
                graph->others[written] = other;
                graph->weights[written] = 0;
                latest[other] = ++written;
            }
            float *sum = &graph->weights[latest[other] - 1];
            *sum += edges->method == METHOD_UMAP ? weight * (1 - *sum) : weight;
        }
        graph->starts[row + 1] = written;
    }
    deallocate(latest);
    return !failed(error);
}

bool graph_build(Graph *graph, Matrix rows, size_t k, double breadth, Projection options,
                 Error *error) {
    Neighbour *neighbours = find_neighbours(rows, k, options, error);
    float *weights = allocate(rows.count, k * sizeof *weights, error);
    graph->starts = allocate(rows.count + 2, sizeof *graph->starts, error);
    graph->others = allocate(rows.count + LANE_GROUP, 2 * k * sizeof *graph->others, error);
    graph->weights = allocate(rows.count + LANE_GROUP, 2 * k * sizeof *graph->weights, error);

    Edges edges = {options.method, rows.count, k, breadth, neighbours, weights, options.progress};
    Work weighing = {rows.count, 256, options.threads, weigh_rows, &edges, options.progress};
    bool done = !failed(error) && parallel_run(weighing, error) &&
                list_both_ways(graph, &edges, error) && merge_mutual(graph, &edges, error);
    deallocate(neighbours);
    deallocate(weights);
    return done;
}

void graph_free(Graph *graph) {
    deallocate(graph->starts);
    deallocate(graph->others);
    deallocate(graph->weights);
}
