/* Each default is a curve over the number of tokens, so that none has a cliff. */
#include "train/settings.h"

#include <math.h>

typedef struct {
    double tokens, value;
} Knot;

/* A dozen sentences learn their topics within a narrow band of effort: before it all the words
 * point the same way, and after it each has a direction of its own. */
static const Knot EPOCHS[] = {{50, 76}, {200, 40}, {1e5, 20}, {1e6, 5}, {0, 0}};
static const Knot MIN_COUNT[] = {{1e4, 1}, {1e6, 5}, {0, 0}};
static const Knot SAMPLE[] = {{100, 0.05}, {1e5, 1e-3}, {0, 0}};

/* How many times the default effort, epochs x rate, the text bears before it is learnt by heart. */
static const Knot OVERTIME[] = {{200, 1}, {1e5, 1000}, {0, 0}};

static const double RATE = 0.05;

/* Joins the knots by straight lines on log-log paper, and is level beyond them. */
static double curve(const Knot *knot, double tokens) {
    while (knot[1].tokens > 0 && knot[1].tokens <= tokens) knot++;
    if (tokens <= knot->tokens || knot[1].tokens == 0) return knot->value;
    double along = log(tokens / knot->tokens) / log(knot[1].tokens / knot->tokens);
    return knot->value * pow(knot[1].value / knot->value, along);
}

static double two_digits(double value) {
    double scale = pow(10, 1 - floor(log10(value)));
    return round(value * scale) / scale;
}

void settings_fit(TrainSettings *settings, uint64_t tokens) {
    double size = (double)tokens, epochs = round(curve(EPOCHS, size));
    if (settings->epochs == BY_SIZE) settings->epochs = (int)epochs;
    if (settings->min_count == BY_SIZE) settings->min_count = (int)round(curve(MIN_COUNT, size));
    if (settings->sample == BY_SIZE) settings->sample = two_digits(curve(SAMPLE, size));
    if (settings->learning_rate != BY_SIZE) return;
    /* Tied vectors move in every role that a step has, and so that much faster. */
    double bearable =
        epochs * curve(OVERTIME, size) / (settings->tied ? settings->negative + 1 : 1);
    settings->learning_rate = two_digits(RATE * MIN(bearable / MAX(settings->epochs, 1), 1));
}
