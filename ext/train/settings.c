/* Each default is a curve over the number of tokens, so that none has a cliff. */
#include "train/settings.h"

#include <math.h>

typedef struct {
    double tokens, value;
} Knot;

/* A dozen sentences learn their topics within a narrow band of effort: before it all the words
 * point the same way, and after it each has a direction of its own. */
static const Knot EPOCHS[] = {{50, 76}, {200, 40}, {1e5, 15}, {1e6, 5}, {0, 0}};

/* Baskets are learnt by heart sooner, and then items look alike for having shared a few. */
static const Knot BASKET_EPOCHS[] = {{50, 76}, {200, 40}, {2e4, 5}, {0, 0}};

static const Knot MIN_COUNT[] = {{1e4, 1}, {1e6, 5}, {0, 0}};
static const Knot SAMPLE[] = {{10, 1}, {100, 0.05}, {1e5, 1e-3}, {0, 0}};

/* How many times the default effort, epochs x rate, the text bears before it is learnt by heart. */
static const Knot OVERTIME[] = {{200, 1}, {1e5, 1000}, {0, 0}};

static const int WINDOW = 5;
static const double RATE = 0.05, TIED_RATE = 0.02;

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

static int fit_epochs(const TrainSettings *settings, double size) {
    return (int)round(curve(settings->baskets && !settings->tied ? BASKET_EPOCHS : EPOCHS, size));
}

/* Tied vectors move in every role that a step has, and so that much faster. */
static double fit_rate(const TrainSettings *settings, double size) {
    double roles = settings->tied ? settings->negative + 1 : 1;
    double bearable = RATE * fit_epochs(settings, size) * curve(OVERTIME, size) / roles;
    return MIN(bearable / MAX(settings->epochs, 1), settings->tied ? TIED_RATE : RATE);
}

void settings_fit(TrainSettings *settings, uint64_t tokens, uint64_t earlier_tokens) {
    double size = (double)tokens + (double)earlier_tokens;
    if (settings->min_count == BY_SIZE)
        settings->min_count = settings->baskets ? 1 : (int)round(curve(MIN_COUNT, (double)tokens));
    if (settings->window == BY_SIZE) settings->window = settings->baskets ? 0 : WINDOW;
    if (settings->epochs == BY_SIZE) settings->epochs = fit_epochs(settings, size);
    if (settings->sample == BY_SIZE) settings->sample = two_digits(curve(SAMPLE, size));
    if (settings->learning_rate == BY_SIZE)
        settings->learning_rate = two_digits(fit_rate(settings, size));
}
