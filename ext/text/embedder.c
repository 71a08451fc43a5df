#include "text/embedder.h"

#include "kernel/kernel.h"

#include <math.h>

enum { POLL_TOKENS = 1024, MOST_PAIRS = 1 << 18, CACHE_BYTES = 64 << 20 };

static const WordSource *source_of(const Embedder *embedder) {
    return &embedder->cache.source;
}

static void add_vector(Embedder *embedder, const CachedWord *word, double weight) {
    kernels.elements->add(embedder->sum, word_cache_vector(&embedder->cache, word), weight,
                          source_of(embedder)->dim);
    embedder->weight += weight;
}

static void add_counted(Embedder *embedder) {
    for (size_t i = 0; i < embedder->counted.count; i++) {
        CachedWord *word = word_cache_at(&embedder->cache, embedder->counted.items[i]);
        add_vector(embedder, word, sqrt(word->uses));
        word->uses = 0;
    }
    embedder->counted.count = 0;
}

static void fade(Embedder *embedder) {
    double decay = recency_decay(source_of(embedder)->settings.window);
    for (int i = 0; i < source_of(embedder)->dim; i++) embedder->sum[i] *= decay;
    embedder->weight *= decay;
}

/* It lasts until the next is found. NULL on failure. */
static CachedWord *find_word(Embedder *embedder, Word token, Error *error) {
    uint32_t number = word_cache_find(&embedder->cache, token, error);
    return number == NO_WORD ? NULL : word_cache_at(&embedder->cache, number);
}

bool embedder_knows(void *embedder, const char *token, size_t length, Error *error) {
    const CachedWord *word = find_word(embedder, (Word){token, length}, error);
    return word && word->weight > 0;
}

static bool count_word(Embedder *embedder, CachedWord *word, Error *error) {
    uint32_t number = (uint32_t)(word - word_cache_at(&embedder->cache, 0));
    if (!word->uses && !array_push(&embedder->counted, number, error)) return false;
    word->uses++;
    return true;
}

static bool add_word(Embedder *embedder, CachedWord *word, Error *error) {
    switch (source_of(embedder)->settings.task) {
    case TASK_SEARCH: return count_word(embedder, word, error);
    case TASK_RECOMMEND: fade(embedder); break;
    case TASK_WORDS: break;
    }
    add_vector(embedder, word, word->weight);
    return true;
}

/* The cache is thinned between texts, so that a text's vector does not depend on those before it.
 * Only a text of tens of thousands of different words can fill it again by itself. */
static bool make_room(Embedder *embedder, size_t factor, Error *error) {
    if (word_cache_size(&embedder->cache) < factor * CACHE_BYTES) return true;
    add_counted(embedder);
    return word_cache_thin(&embedder->cache, error);
}

static bool take_token(void *context, const char *token, size_t length, Error *error) {
    Embedder *embedder = context;
    CachedWord *word = find_word(embedder, (Word){token, length}, error);
    if (!word || (word->weight > 0 && !add_word(embedder, word, error))) return false;
    return make_room(embedder, 2, error) &&
           progress_poll_every(POLL_TOKENS, ++embedder->tokens, embedder->progress, error);
}

static bool is_phrase(void *context, Word joined, size_t first, Error *error) {
    Embedder *embedder = context;
    const CachedWord *word = find_word(embedder, (Word){joined.text, first}, error);
    if (!word || !word->starts_phrase) return false;
    Dictionary *pairs = &embedder->pairs;
    uint32_t known = dictionary_find(pairs, joined);
    if (known != NO_WORD) return words_entries(&pairs->words)[known].count;
    if (words_size(&pairs->words) == MOST_PAIRS) dictionary_free(pairs);
    WordRow row = {0};
    const WordSource *source = source_of(embedder);
    return source->fetch(source->context, joined, &row, error) &&
           dictionary_count(pairs, joined, row.vector != NULL, error) && row.vector;
}

bool embedder_start(Embedder *embedder, TokenSink *sink, Error *error) {
    const WordSource *source = source_of(embedder);
    if (!embedder->sum) embedder->sum = allocate((size_t)source->dim, sizeof(double), error);
    if (!embedder->sum) return false;
    add_counted(embedder); /* of a text that failed */
    if (!make_room(embedder, 1, error)) return false;
    memset(embedder->sum, 0, (size_t)source->dim * sizeof(double));
    embedder->weight = 0;
    *sink = (TokenSink){take_token, embedder};
    if (!source->settings.phrases) return true;
    Buffer held = {embedder->joiner.held.bytes, 0, embedder->joiner.held.capacity};
    embedder->joiner =
        (Joiner){is_phrase, embedder, *sink, source->settings.task == TASK_SEARCH, held};
    *sink = joiner_sink(&embedder->joiner);
    return true;
}

static double divisor(const Embedder *embedder) {
    if (source_of(embedder)->settings.task != TASK_SEARCH) return embedder->weight;
    double square = 0;
    for (int i = 0; i < source_of(embedder)->dim; i++)
        square += embedder->sum[i] * embedder->sum[i];
    return sqrt(square);
}

bool embedder_finish(Embedder *embedder, FloatArray *vector, Error *error) {
    if (!joiner_flush(&embedder->joiner, error)) return false;
    add_counted(embedder);
    const WordSource *source = source_of(embedder);
    double by = divisor(embedder);
    if (by == 0) return true;
    float *out = array_extend(vector, (size_t)source->dim, error);
    if (!out) return false;
    for (int i = 0; i < source->dim; i++) out[i] = (float)(embedder->sum[i] / by);
    if (source->settings.task == TASK_RECOMMEND) out[source->dim - 1] = POPULARITY_SCALE;
    return true;
}

void embedder_free(Embedder *embedder) {
    word_cache_free(&embedder->cache);
    joiner_free(&embedder->joiner);
    dictionary_free(&embedder->pairs);
    array_free(&embedder->counted);
    deallocate(embedder->sum);
}
