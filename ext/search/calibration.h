/* How much effort a recall takes, learnt from sample queries whose true neighbours are known.
 *
 * For the nearest 1, 10 and 100 there is a histogram of the effort at which each neighbour's list
 * is reached. Old samples fade as new ones come. The struct is stored as it stands. */
#pragma once

#include "base/common.h"

enum {
    CALIBRATION_SAMPLES = 600, /* the histograms remember about this many */
    CALIBRATION_DEPTHS = 3,
    CALIBRATION_DEEPEST = 100,
    CALIBRATION_BINS = 128,
};

typedef struct {
    float weights[CALIBRATION_DEPTHS][CALIBRATION_BINS];
} Calibration;

/* How many neighbours a depth stands for. */
size_t calibration_neighbours(int depth);

/* Makes room for a sample, then records the effort that one of its neighbours took. */
void calibration_fade(Calibration *calibration);
void calibration_record(Calibration *calibration, int depth, double effort);

/* The effort at which a search for the nearest `want` should stop. It may be infinite. */
double calibration_effort(const Calibration *calibration, size_t want, double recall);
