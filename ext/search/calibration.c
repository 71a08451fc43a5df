#include "search/calibration.h"

#include <math.h>

enum { BINS_PER_OCTAVE = 8, BIN_OF_ONE = 6 * BINS_PER_OCTAVE, LAST_BIN = CALIBRATION_BINS - 1 };

enum { MOST_BINS_EASIER = 4 };

/* Aim this many standard errors above the recall, so that a lucky sample does no harm. */
static const double CAUTION = 1.5;

size_t calibration_neighbours(int depth) {
    static const size_t NEIGHBOURS[CALIBRATION_DEPTHS] = {1, 10, CALIBRATION_DEEPEST};
    return NEIGHBOURS[depth];
}

static double total_weight(const float *weights) {
    double total = 0;
    for (int bin = 0; bin < CALIBRATION_BINS; bin++) total += weights[bin];
    return total;
}

void calibration_fade(Calibration *calibration) {
    double samples = total_weight(calibration->weights[0]);
    if (samples < CALIBRATION_SAMPLES) return;
    for (int depth = 0; depth < CALIBRATION_DEPTHS; depth++) {
        for (int bin = 0; bin < CALIBRATION_BINS; bin++) {
            float *weight = &calibration->weights[depth][bin];
            *weight = *weight > 1e-6F ? *weight * (float)((CALIBRATION_SAMPLES - 1) / samples) : 0;
        }
    }
}

void calibration_record(Calibration *calibration, int depth, double effort) {
    double bin = effort > 0 ? log2(effort) * BINS_PER_OCTAVE + BIN_OF_ONE : 0;
    calibration->weights[depth][(int)MIN(MAX(bin, 0), LAST_BIN)] +=
        1 / (float)calibration_neighbours(depth);
}

/* The position among the bins beyond which lie only the misses that the recall allows. */
static double enough_bins(const Calibration *calibration, int depth, double recall) {
    const float *weights = calibration->weights[depth];
    double misses = total_weight(weights) * (1 - recall);
    /* A query's neighbours are missed together, so n of them say as much as sqrt(n) queries. */
    misses -= CAUTION * sqrt(misses / sqrt((double)calibration_neighbours(depth)));
    if (!(misses > weights[LAST_BIN])) return INFINITY;
    int bin = LAST_BIN;
    for (; bin > 0 && misses >= weights[bin]; bin--) misses -= weights[bin];
    return bin > 0 ? bin + 1 - misses / weights[bin] : 1;
}

double calibration_effort(const Calibration *calibration, size_t want, double recall) {
    double depth = log10((double)MIN(want, CALIBRATION_DEEPEST)), share = depth - floor(depth);
    double bins = (1 - share) * enough_bins(calibration, (int)depth, recall);
    if (share > 0) bins += share * enough_bins(calibration, (int)depth + 1, recall);
    /* Near copies among the sample rows flatter the shallow depths far more than the deepest. */
    bins = MAX(bins, enough_bins(calibration, CALIBRATION_DEPTHS - 1, recall) - MOST_BINS_EASIER);
    /* The rows before a neighbour's list can grow as fast as the number of neighbours does. */
    double beyond = sqrt(sqrt(MAX((double)want / CALIBRATION_DEEPEST, 1)));
    return beyond * exp2((bins - BIN_OF_ONE) / BINS_PER_OCTAVE);
}
