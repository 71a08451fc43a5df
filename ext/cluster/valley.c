/* Distances in many dimensions say little about density, but a histogram along one line does. So
 * this counts the rows in a tube around the line between the groups' centroids. Within one cloud,
 * even or bell-shaped, those counts have a single peak, wherever the cloud was cut in two. */
#include "cluster/valley.h"

#include "cluster/quantile.h"
#include "kernel/kernel.h"

#include <math.h>

enum {
    STEPS = 12, /* from one centroid to the other */
    WINDOW = 4, /* the steps that one count spans */
    FRINGE = 5, /* neighbours of each member that count too, as other groups may reach in */
};

/* The share of each group that the tube is wide enough for. */
static const double TUBE_SHARE = 0.6;

typedef struct {
    const float *ends[2];
    double squared; /* its length */
} Line;

bool valleys_open(Valleys *valleys, Neighbourhoods near, const Members *groups, size_t count,
                  Progress *progress, Error *error) {
    size_t dim = (size_t)near.rows.dim;
    *valleys = (Valleys){.near = near, .groups = groups};
    valleys->centroids = allocate(count, dim * sizeof *valleys->centroids, error);
    valleys->seen = allocate(near.rows.count, sizeof *valleys->seen, error);
    valleys->offsets = allocate(near.rows.count, sizeof *valleys->offsets, error);
    double *sums = allocate(dim, sizeof *sums, error);
    for (size_t group = 0; group < count && !failed(error); group++) {
        size_t size = members_count(groups, group);
        memset(sums, 0, dim * sizeof *sums);
        for (size_t i = 0; i < size; i++)
            kernels.elements->add(sums, matrix_row(near.rows, members_of(groups, group)[i]), 1,
                                  near.rows.dim);
        for (size_t d = 0; d < dim; d++)
            valleys->centroids[group * dim + d] = (float)(sums[d] / (double)size);
        progress_poll(progress, error);
    }
    deallocate(sums);
    return !failed(error);
}

void valleys_close(Valleys *valleys) {
    deallocate(valleys->centroids);
    deallocate(valleys->seen);
    deallocate(valleys->offsets);
    array_free(&valleys->places);
}

/* A member pulls its group's centroid towards itself, which in many dimensions would dig a valley
 * between any two groups. So the end `own` first moves away from the row by `pull` times their
 * distance, to where it would be without the row. */
static Place measure_place(Valleys *valleys, Line line, uint32_t row, int own, double pull) {
    Matrix rows = valleys->near.rows;
    valleys->seen[row] = valleys->visit;
    double to[2];
    for (int end = 0; end < 2; end++)
        to[end] = kernels.measure->squared_l2(matrix_row(rows, row), line.ends[end], rows.dim) /
                  line.squared;
    double length = 1 + pull * (pull * to[own] + to[1 - own] - to[own] - 1);
    to[own] *= (1 + pull) * (1 + pull);
    double along = (to[0] - to[1] + length) / (2 * MAX(length, 1e-9));
    return (Place){along, to[0] - along * along * length};
}

/* Places the members of the group at one end, and widens the tube to suit them. */
static bool place_members(Valleys *valleys, Line line, int end, uint32_t group, double *tube,
                          Error *error) {
    size_t size = members_count(valleys->groups, group);
    Place *places = array_extend(&valleys->places, size, error);
    if (!places) return false;
    for (size_t i = 0; i < size; i++) {
        places[i] = measure_place(valleys, line, members_of(valleys->groups, group)[i], end,
                                  size > 1 ? 1 / (double)(size - 1) : 0);
        valleys->offsets[i] = places[i].offset;
    }
    double offset = quantile(valleys->offsets, size, TUBE_SHARE);
    *tube = MAX(*tube, offset);
    return true;
}

static bool place_fringe(Valleys *valleys, Line line, uint32_t group, Error *error) {
    for (size_t i = 0; i < members_count(valleys->groups, group); i++) {
        const Neighbour *list = neighbours_of(valleys->near, members_of(valleys->groups, group)[i]);
        for (size_t j = 0; j < MIN(valleys->near.k, FRINGE); j++) {
            if (valleys->seen[list[j].row] == valleys->visit) continue;
            Place place = measure_place(valleys, line, list[j].row, 0, 0);
            if (!array_push(&valleys->places, place, error)) return false;
        }
    }
    return true;
}

/* Counts the rows of the tube in a window around each step. */
static void count_along(const Valleys *valleys, double tube, double counts[static STEPS + 1]) {
    for (size_t i = 0; i < valleys->places.count; i++) {
        Place place = valleys->places.items[i];
        if (place.offset > tube) continue;
        for (int step = 0; step <= STEPS; step++)
            counts[step] += fabs(place.along * STEPS - step) < WINDOW / 2.0;
    }
}

/* Chance moves the square root of a count by about a half, whatever its size. */
static double deepest_dip(const double counts[static STEPS + 1]) {
    double deepest = 0, before = 0;
    for (int step = 0; step <= STEPS; step++) {
        double after = 0;
        for (int i = step; i <= STEPS; i++) after = MAX(after, counts[i]);
        before = MAX(before, counts[step]);
        deepest = MAX(deepest, sqrt(2 * MIN(before, after)) - sqrt(2 * counts[step]));
    }
    return deepest;
}

bool valley_depth(Valleys *valleys, uint32_t a, uint32_t b, double *depth, Error *error) {
    Matrix centroids = {valleys->centroids, 0, valleys->near.rows.dim};
    Line line = {.ends = {matrix_row(centroids, a), matrix_row(centroids, b)}};
    line.squared = kernels.measure->squared_l2(line.ends[0], line.ends[1], centroids.dim);
    *depth = 0;
    if (line.squared == 0) return true;
    valleys->visit++;
    valleys->places.count = 0;
    double tube = 1e-4; /* rows that lie on the line are off it by rounding */
    if (!place_members(valleys, line, 0, a, &tube, error) ||
        !place_members(valleys, line, 1, b, &tube, error) ||
        !place_fringe(valleys, line, a, error) || !place_fringe(valleys, line, b, error))
        return false;
    double counts[STEPS + 1] = {0};
    count_along(valleys, tube, counts);
    *depth = deepest_dip(counts);
    return true;
}
