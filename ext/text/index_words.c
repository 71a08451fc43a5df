#include "text/index_words.h"

#include "text/phrases.h"
#include "text/spelling.h"

static void add_count(IndexBuilder *builder, Word word, uint64_t count) {
    word_index_add(builder, KEY_WORD, word, (Word){(const char *)&count, sizeof count});
}

static void add_phrase_starts(IndexBuilder *builder, Word word) {
    for (size_t at = 1; at < word.length; at++)
        if (word.text[at] == PHRASE_JOINT)
            word_index_add(builder, KEY_PHRASE, (Word){word.text, at}, (Word){"", 0});
}

static void add_spellings(IndexBuilder *builder, Word word) {
    SpellingKeys keys;
    for (int i = spelling_keys(word, &keys); i--;)
        word_index_add(builder, KEY_SPELLING, keys.keys[i], word);
}

static void list_entries(const void *context, IndexBuilder *builder) {
    const ModelWords *model = context;
    for (uint32_t id = 0; id < words_size(model->words); id++) {
        Word word = words_at(model->words, id);
        add_count(builder, word, words_entries(model->words)[id].count);
        if (model->settings.phrases) add_phrase_starts(builder, word);
        if (model->settings.subwords) add_spellings(builder, word);
    }
    for (uint32_t id = 0; id < words_size(model->stopwords); id++)
        add_count(builder, words_at(model->stopwords, id), 0);
}

bool index_words(IndexPages *pages, const ModelWords *model, Error *error) {
    return word_index_build(pages, list_entries, model, error);
}
