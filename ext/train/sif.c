#include "train/sif.h"

#include "kernel/kernel.h"

#include <string.h>

enum { MEMORY_LIMIT = 64 << 20, WORD_OVERHEAD = 64, POLL_TOKENS = 1024 };

/* A word with this share of the corpus counts half. */
static const double HALF_WEIGHT_SHARE = 1e-3;

static void forget_if_full(Embedder *embedder) {
    const WordList *words = &embedder->seen.words;
    size_t size =
        embedder->known.size + words->text.size + (size_t)words_size(words) * WORD_OVERHEAD;
    if (size < MEMORY_LIMIT) return;
    dictionary_free(&embedder->seen);
    embedder->known.size = 0;
}

static uint32_t learn_word(Embedder *embedder, Word word, Error *error) {
    Meaning meaning = {0};
    Buffer *known = &embedder->known;
    forget_if_full(embedder);
    if (!embedder->fetch(embedder->source, word, &meaning, error)) return NO_WORD;
    float weight = (float)(HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + meaning.share));
    if (meaning.vector &&
        !(buffer_append(known, meaning.vector, (size_t)embedder->dim * sizeof(float), error) &&
          buffer_append(known, &weight, sizeof weight, error)))
        return NO_WORD;
    uint64_t end = meaning.vector ? BUFFER_COUNT(float, known) : 0;
    if (!dictionary_count(&embedder->seen, word, end, error)) return NO_WORD;
    return words_size(&embedder->seen.words) - 1;
}

/* Where the word's row of `known` ends. It is 0 for an unknown word, and after an error. */
static uint64_t row_end(Embedder *embedder, Word word, Error *error) {
    uint32_t id = dictionary_find(&embedder->seen, word);
    if (id == NO_WORD && (id = learn_word(embedder, word, error)) == NO_WORD) return 0;
    return words_entries(&embedder->seen.words)[id].count;
}

bool embedder_knows(void *embedder, const char *token, size_t length, Error *error) {
    return row_end(embedder, (Word){token, length}, error) != 0;
}

static bool add_word(void *context, const char *token, size_t length, Error *error) {
    Embedder *embedder = context;
    uint64_t end = row_end(embedder, (Word){token, length}, error);
    if (failed(error)) return false;
    if (end) {
        const float *row = BUFFER_ITEMS(float, &embedder->known) + end - embedder->dim - 1;
        double weight = row[embedder->dim];
        kernels.elements->add(embedder->sum, row, weight, embedder->dim);
        embedder->weight += weight;
    }
    return progress_poll_every(POLL_TOKENS, ++embedder->tokens, embedder->progress, error);
}

bool embedder_start(Embedder *embedder, TokenSink *sink, Error *error) {
    if (!embedder->sum) embedder->sum = allocate((size_t)embedder->dim, sizeof(double), error);
    if (!embedder->sum) return false;
    memset(embedder->sum, 0, (size_t)embedder->dim * sizeof(double));
    embedder->weight = 0;
    *sink = (TokenSink){add_word, embedder};
    return true;
}

bool embedder_finish(const Embedder *embedder, Buffer *vector, Error *error) {
    if (embedder->weight == 0) return true;
    float *mean = buffer_extend(vector, (size_t)embedder->dim * sizeof *mean, error);
    for (int i = 0; mean && i < embedder->dim; i++)
        mean[i] = (float)(embedder->sum[i] / embedder->weight);
    return mean != NULL;
}

void embedder_free(Embedder *embedder) {
    dictionary_free(&embedder->seen);
    buffer_free(&embedder->known);
    deallocate(embedder->sum);
}
