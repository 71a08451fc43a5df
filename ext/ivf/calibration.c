#include "ivf/calibration.h"

#include <math.h>

enum { BINS_PER_OCTAVE = 4, BIN_OF_ONE = 8 * BINS_PER_OCTAVE, NEVER = CALIBRATION_BINS - 1 };

const Band BANDS[CALIBRATION_BANDS] = {
    [FIRST_ROW_BAND] = {SHALLOW_DEPTH, 0, 1},
    [NEAREST_BAND] = {SHALLOW_DEPTH, 0, SHALLOW_DEPTH},
    [MIDDLE_BAND] = {MIDDLE_DEPTH, SHALLOW_DEPTH, MIDDLE_DEPTH},
    [DEEP_BAND] = {GREATEST_DEPTH, MIDDLE_DEPTH, GREATEST_DEPTH},
};

/* The misses are taken to be this many standard errors more than were seen, so that a lucky sample
 * does no harm. The least variance keeps a few samples without a miss from vouching for much. */
static const double STANDARD_ERRORS = 1.5, LEAST_VARIANCE = 0.1;

/* Of the misses that a recall allows, pruning may cause this share. Past that, visiting more lists
 * to make up for them costs more than pruning less does. */
static const double PRUNING_SHARE = 0.4;

static double count_samples(const Histogram *histogram) {
    double total = 0;
    for (int bin = 0; bin < CALIBRATION_BINS; bin++) total += histogram->misses[bin];
    return total;
}

static void fade(Histogram *histogram, float factor) {
    for (int bin = 0; bin < CALIBRATION_BINS; bin++) {
        float kept = histogram->misses[bin] > 1e-6F ? factor : 0;
        histogram->misses[bin] *= kept;
        histogram->squares[bin] *= kept * kept;
    }
}

static int bin_of(float effort) {
    float bin = effort > 0 ? log2f(effort) * BINS_PER_OCTAVE + BIN_OF_ONE : 0;
    return (int)MIN(MAX(bin, 0), NEVER);
}

void calibration_record(Histogram *histogram, const float *efforts, size_t count, size_t memory) {
    if (count == 0) return;
    double samples = count_samples(histogram);
    if (samples >= (double)memory) fade(histogram, (float)((double)(memory - 1) / samples));
    float share = 1 / (float)count;
    for (size_t i = 0; i < count; i++) {
        histogram->misses[bin_of(efforts[i])] += share;
        histogram->squares[bin_of(efforts[i])] += (float)(2 * i + 1) * share * share;
    }
}

static double likely_misses(double misses, double squares) {
    return misses + STANDARD_ERRORS * sqrt(squares + LEAST_VARIANCE);
}

/* The least effort that gives the recall, as a fractional bin number; or infinity if none does. */
static double enough_bins(const Histogram *histogram, double recall, double pruning_share) {
    double allowed = count_samples(histogram) * (1 - recall);
    double misses = histogram->misses[NEVER], squares = histogram->squares[NEVER];
    double likely = likely_misses(misses, squares);
    if (!(likely < allowed) || misses > pruning_share * allowed) return INFINITY;
    for (int bin = NEVER - 1; bin > 0; bin--) {
        if (histogram->misses[bin] == 0) continue;
        misses += histogram->misses[bin];
        squares += histogram->squares[bin];
        double more = likely_misses(misses, squares);
        if (more > allowed) return bin + (more - allowed) / (more - likely);
        likely = more;
    }
    return 1;
}

/* Between two depths that were measured, the position is interpolated by the depth's logarithm. */
static double bins_for_depth(const Histogram *bands, size_t depth, double recall, double share) {
    double bins = MAX(enough_bins(&bands[FIRST_ROW_BAND], recall, share),
                      enough_bins(&bands[NEAREST_BAND], recall, share));
    for (int i = MIDDLE_BAND; i < CALIBRATION_BANDS && depth > BANDS[i].first && isfinite(bins);
         i++) {
        double way = log10((double)MIN(depth, BANDS[i].end) / (double)BANDS[i].first);
        bins += way * (enough_bins(&bands[i], recall, share) - bins);
    }
    return depth <= GREATEST_DEPTH ? bins : INFINITY;
}

bool calibration_choose(const Calibration *calibration, size_t depth, double recall,
                        ProbeSettings *settings) {
    for (int level = 0; level < PRUNING_LEVELS; level++) {
        double share = level + 1 < PRUNING_LEVELS ? PRUNING_SHARE : 1;
        double bins = bins_for_depth(calibration->histograms[level], depth, recall, share);
        *settings = (ProbeSettings){exp2((bins - BIN_OF_ONE) / BINS_PER_OCTAVE), level};
        if (isfinite(bins)) return true;
    }
    return false;
}
