#include "train/train.h"

#include "train/epochs.h"
#include "train/vocabulary.h"
#include "train/weights.h"

#include <string.h>

typedef struct {
    const Training *training;
    Dictionary vocabulary;
    SgnsWeights weights;
    float *losses, *centre;
} Trainer;

static ModelParts parts_of(const Trainer *trainer) {
    const Training *training = trainer->training;
    return (ModelParts){
        .tokens = training->tally->tokens + (training->earlier ? training->earlier->tokens : 0),
        .words = &trainer->vocabulary.words,
        .weights = &trainer->weights,
        .with_outputs = training->settings.resumable && !training->settings.tied,
        .epochs = (uint32_t)training->settings.epochs,
        .losses = trainer->losses,
        .centre = trainer->centre,
        .options = training->options,
    };
}

static bool check_size(const ModelParts *parts, size_t limit, Error *error) {
    uint64_t size = model_size(parts);
    return size <= limit ||
           fail(error, ERROR_INPUT,
                "a model of %u words would take %.0f bytes, and a blob may have %zu: lower dim or "
                "max_vocab, or raise min_count",
                words_size(parts->words), (double)size, limit);
}

static bool run_epochs(Trainer *trainer, const Corpus *corpus, Random random, Error *error) {
    const Training *training = trainer->training;
    const TrainSettings *settings = &training->settings;
    Sampler sampler = {0};
    Schedule schedule = {.corpus = corpus,
                         .sampler = &sampler,
                         .weights = &trainer->weights,
                         .settings = settings,
                         .random = random,
                         .threads = training->threads,
                         .progress = training->progress};
    bool ok = sampler_build(&sampler, &trainer->vocabulary.words, settings->negative_power,
                            settings->sample, error) &&
              epochs_run(&schedule, trainer->losses, error);
    sampler_free(&sampler);
    return ok;
}

static bool learn(Trainer *trainer, Error *error) {
    const Training *training = trainer->training;
    SgnsWeights *weights = &trainer->weights;
    Progress *quiet = training->tally->progress;
    size_t words = words_size(&trainer->vocabulary.words);
    Random seeds = {training->seed};
    Corpus corpus = {0};
    bool ok = corpus_encode(&corpus, training->tally, &trainer->vocabulary, error);
    tally_free(training->tally);
    ok = ok &&
         weights_start(weights, words, training->settings.tied, training->tally->tokens,
                       (Random){random_next(&seeds)}, quiet, error) &&
         (!training->earlier ||
          weights_inherit(weights, &trainer->vocabulary, training->earlier, quiet, error)) &&
         run_epochs(trainer, &corpus, (Random){random_next(&seeds)}, error) &&
         weights_check(weights, words, quiet, error);
    corpus_free(&corpus);
    return ok;
}

/* A resumed model keeps its centre, so that a word which the new text lacks keeps its vector. A
 * tied table has no common direction: there, the negatives push back. */
static bool finish(Trainer *trainer, const ModelParts *parts, Buffer *model, Error *error) {
    const Model *earlier = trainer->training->earlier;
    if (earlier)
        memcpy(trainer->centre, earlier->centre, (size_t)earlier->dim * sizeof(float));
    else if (!trainer->training->settings.tied)
        weights_find_centre(&trainer->weights, words_size(parts->words), trainer->centre);
    if (!parts->with_outputs) weights_free_outputs(&trainer->weights); /* to make room */
    return model_write(parts, model, error);
}

bool train(const Training *training, Buffer *model, Error *error) {
    const TrainSettings *settings = &training->settings;
    Trainer trainer = {
        .training = training,
        .weights.dim = settings->dim,
        .losses = allocate((size_t)settings->epochs, sizeof(float), error),
        .centre = allocate((size_t)settings->dim, sizeof(float), error),
    };
    ModelParts parts = parts_of(&trainer);
    bool ok = trainer.losses && trainer.centre &&
              vocabulary_choose(&trainer.vocabulary, training->tally, training->earlier,
                                training->stopwords, settings, error) &&
              check_size(&parts, training->size_limit, error) && learn(&trainer, error) &&
              finish(&trainer, &parts, model, error);
    weights_free(&trainer.weights);
    dictionary_free(&trainer.vocabulary);
    deallocate(trainer.losses);
    deallocate(trainer.centre);
    return ok;
}
