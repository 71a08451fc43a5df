/* What a recall costs, as measured by running approximate searches whose true answers are known.
 *
 * For each level of pruning and each band of ranks there is a histogram of the effort at which the
 * search returned a true neighbour. One that it never returned, for whatever reason, is in the last
 * bin. Old samples fade as new ones come. The struct is stored as it stands. */
#pragma once

#include "base/common.h"

enum {
    CALIBRATION_SAMPLES = 600, /* the histograms remember about this many */
    CALIBRATION_BINS = 128,
    PRUNING_LEVELS = 3, /* level 0 prunes the most rows; the last uses only certain bounds */
    SHALLOW_DEPTH = 10,
    MIDDLE_DEPTH = 100,
    GREATEST_DEPTH = 1000,
};

/* How hard an approximate search tries. */
typedef struct {
    double effort; /* see route_effort */
    int pruning;
} ProbeSettings;

/* The ranks in [first, end) of a search for the nearest `depth`. */
typedef struct {
    size_t depth, first, end;
} Band;

enum { FIRST_ROW_BAND, NEAREST_BAND, MIDDLE_BAND, DEEP_BAND, CALIBRATION_BANDS };
extern const Band BANDS[CALIBRATION_BANDS];

/* If a search stops before a bin, each sample misses some share of its neighbours. Summed from that
 * bin on, `misses` gives the total of those shares, and `squares` the total of their squares. */
typedef struct {
    float misses[CALIBRATION_BINS], squares[CALIBRATION_BINS];
} Histogram;

/* All the histograms of one index. A zeroed one has no samples, so searches stay exact. */
typedef struct {
    Histogram histograms[PRUNING_LEVELS][CALIBRATION_BANDS];
} Calibration;

/* Records one sample: the effort that each of its neighbours took, greatest first. Older samples
 * fade, so that the histogram holds the weight of at most `memory` samples. */
void calibration_record(Histogram *histogram, const float *efforts, size_t count, size_t memory);

/* The cheapest settings that give a recall among the nearest `depth`. False if there are none. */
bool calibration_choose(const Calibration *calibration, size_t depth, double recall,
                        ProbeSettings *settings);
