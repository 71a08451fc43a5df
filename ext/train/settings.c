/* Each default is a curve over the size of the text, so that none has a cliff. */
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

/* In a large text, how far a word lies along the mean tells how it is used, and similar words agree
 * in that. */
static const Knot CENTRING[] = {{1e5, 1}, {1e6, 0.2}, {0, 0}};

/* How many times the default effort, epochs x rate, the text bears before it is learnt by heart. */
static const Knot OVERTIME[] = {{200, 1}, {1e5, 1000}, {0, 0}};

/* A rare word says most about the row that has it, so only a very large text can spare it. */
static const Knot SEARCH_MIN_COUNT[] = {{1e6, 1}, {1e8, 5}, {0, 0}};

/* A warm softmax gathers rows into topics, and a cold one keeps each apart. The more text there is,
 * the more rows a query has to be told from. */
static const Knot TEMPERATURE[] = {{1.5e5, 0.23}, {5e5, 0.13}, {5e6, 0.07}, {0, 0}};
static const double PAIR_TEMPERATURE = 0.07;

/* These two go by rows. */
static const Knot SEARCH_EPOCHS[] = {{256, 80},  {1400, 50}, {1e4, 12},
                                     {2.5e5, 3}, {1e6, 2},   {0, 0}};
static const Knot PAIR_EPOCHS[] = {{256, 80}, {1400, 50}, {1e4, 20}, {2.5e5, 5}, {1e6, 3}, {0, 0}};

static const Knot RECOMMEND_EPOCHS[] = {{100, 100}, {1e5, 18}, {1e7, 3}, {0, 0}};

enum {
    WINDOW = 5,
    NEGATIVE = 5,
    WORDS_DIM = 100,
    CONTRAST_DIM = 256,
    RECOMMEND_WINDOW = 10,
    MOST_WEIGHTS = 64000000, /* in a model by default, which is then a quarter of a full blob */
};

static const double RATE = 0.05, TIED_RATE = 0.02, SEARCH_RATE = 0.3, RECOMMEND_RATE = 0.35;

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

/* Thinning suits the variety of the text, which does not grow when the same text comes again. */
static void fit_words(TrainSettings *settings, CorpusSize corpus) {
    double tokens = (double)corpus.tokens, size = tokens + (double)corpus.earlier_tokens;
    double fresh = MAX(tokens, MIN(size, pow((double)corpus.earlier_words, 1.3)));
    if (settings->dim == BY_SIZE) settings->dim = WORDS_DIM;
    settings->centring = settings->baskets ? 1 : curve(CENTRING, size);
    if (settings->negative == BY_SIZE) settings->negative = NEGATIVE;
    if (settings->min_count == BY_SIZE)
        settings->min_count = settings->baskets ? 1 : (int)round(curve(MIN_COUNT, tokens));
    if (settings->window == BY_SIZE) settings->window = settings->baskets ? 0 : WINDOW;
    if (settings->epochs == BY_SIZE) settings->epochs = fit_epochs(settings, size);
    if (settings->sample == BY_SIZE) settings->sample = two_digits(curve(SAMPLE, fresh));
    if (settings->learning_rate == BY_SIZE)
        settings->learning_rate = two_digits(fit_rate(settings, size));
}

static void fit_search(TrainSettings *settings, CorpusSize corpus) {
    double tokens = (double)corpus.tokens, size = tokens + (double)corpus.earlier_tokens;
    double rows = MAX((double)corpus.rows, tokens / LONG_ROW) * size / MAX(tokens, 1);
    if (settings->temperature == BY_SIZE)
        settings->temperature =
            settings->pairs ? PAIR_TEMPERATURE : two_digits(curve(TEMPERATURE, size));
    if (settings->dim == BY_SIZE) settings->dim = CONTRAST_DIM;
    if (settings->min_count == BY_SIZE)
        settings->min_count = (int)round(curve(SEARCH_MIN_COUNT, tokens));
    if (!settings->max_vocab) settings->max_vocab = MOST_WEIGHTS / settings->dim;
    if (settings->epochs == BY_SIZE)
        settings->epochs = (int)round(curve(settings->pairs ? PAIR_EPOCHS : SEARCH_EPOCHS, rows));
    if (settings->learning_rate == BY_SIZE) settings->learning_rate = SEARCH_RATE;
}

static void fit_recommend(TrainSettings *settings, double size) {
    if (settings->dim == BY_SIZE) settings->dim = CONTRAST_DIM;
    if (!settings->max_vocab) settings->max_vocab = MOST_WEIGHTS / settings->dim;
    if (settings->min_count == BY_SIZE) settings->min_count = 1;
    if (settings->window == BY_SIZE) settings->window = RECOMMEND_WINDOW;
    if (settings->epochs == BY_SIZE) settings->epochs = (int)round(curve(RECOMMEND_EPOCHS, size));
    if (settings->learning_rate == BY_SIZE) settings->learning_rate = RECOMMEND_RATE;
}

void settings_fit(TrainSettings *settings, CorpusSize size) {
    switch (settings->task) {
    case TASK_WORDS: fit_words(settings, size); break;
    case TASK_SEARCH: fit_search(settings, size); break;
    case TASK_RECOMMEND:
        fit_recommend(settings, (double)size.tokens + (double)size.earlier_tokens);
        break;
    }
}
