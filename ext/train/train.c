#include "train/train.h"

#include "train/collocations.h"
#include "train/trainer.h"
#include "train/vocabulary.h"

static bool choose_words(const Training *training, Dictionary *vocabulary, Error *error) {
    return vocabulary_choose(vocabulary, training->tally, training->earlier, training->stopwords,
                             &training->settings, error);
}

/* Search keeps a phrase's words too, so that either one alone still finds it. */
static bool choose_vocabulary(const Training *training, Dictionary *vocabulary, Error *error) {
    if (!choose_words(training, vocabulary, error)) return false;
    if (!training->settings.phrases) return true;
    bool ok = collocations_join(training->tally, vocabulary, training->earlier,
                                training->settings.task == TASK_SEARCH, error);
    dictionary_free(vocabulary);
    return ok && choose_words(training, vocabulary, error);
}

static uint64_t earlier_tokens(const Training *training) {
    return training->earlier ? training->earlier->tokens : 0;
}

static ModelParts parts_of(const Training *training, const Trainer *trainer) {
    const TrainSettings *settings = &training->settings;
    return (ModelParts){
        .tokens = training->tally->tokens + earlier_tokens(training),
        .words = &trainer->vocabulary.words,
        .weights = &trainer->weights,
        .with_outputs = settings->task == TASK_WORDS && settings->resumable && !settings->tied,
        .epochs = (uint32_t)settings->epochs,
        .losses = trainer->schedule.losses,
        .centre = trainer->centre,
        .options = training->options,
    };
}

static bool run_task(Trainer *trainer, Error *error) {
    switch (trainer->settings->task) {
    case TASK_WORDS: return learn_words(trainer, error);
    case TASK_SEARCH: return learn_search(trainer, error);
    case TASK_RECOMMEND: return learn_recommend(trainer, error);
    }
    return false;
}

static bool learn(Trainer *trainer, Tally *tally, Error *error) {
    bool ok = corpus_encode(&trainer->corpus, tally, &trainer->vocabulary, error);
    tally_free(tally);
    ok = ok && run_task(trainer, error) &&
         weights_check(&trainer->weights, trainer->subwords.words, trainer->quiet, error);
    corpus_free(&trainer->corpus);
    subwords_free(&trainer->subwords);
    return ok;
}

bool train(const Training *training, Buffer *model, Error *error) {
    const TrainSettings *settings = &training->settings;
    Trainer trainer = {
        .settings = settings,
        .earlier = training->earlier,
        .is_imported = training->is_imported,
        .schedule = {&trainer.corpus,
                     settings->epochs,
                     allocate((size_t)settings->epochs, sizeof(float), error),
                     {random_mix(training->seed) + earlier_tokens(training)},
                     training->threads,
                     training->progress},
        .quiet = training->tally->progress,
        .weights.dim = settings->dim,
        .centre = allocate((size_t)settings->dim, sizeof(float), error),
    };
    bool ok = !failed(error) && choose_vocabulary(training, &trainer.vocabulary, error);
    ModelParts parts = parts_of(training, &trainer);
    ok = ok &&
         (model_check_size(&parts, training->size_limit, error) ||
          advise(error, ": lower dim or max_vocab, or raise min_count")) &&
         learn(&trainer, training->tally, error);
    if (!parts.with_outputs) weights_free_outputs(&trainer.weights); /* to make room */
    ok = ok && model_write(&parts, model, error);
    weights_free(&trainer.weights);
    dictionary_free(&trainer.vocabulary);
    deallocate(trainer.schedule.losses);
    deallocate(trainer.centre);
    return ok;
}
