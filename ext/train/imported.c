#include "train/imported.h"

#include "base/text.h"
#include "train/vocabulary.h"

#include <stdio.h>

bool imported_add(Imported *imported, Word word, uint64_t count, const float *vector, int dim,
                  Error *error) {
    if (dictionary_find(&imported->words, word) != NO_WORD)
        return fail(error, ERROR_INPUT, "the key \"%.*s\" is given twice",
                    utf8_quotable(word.text, word.length), word.text);
    imported->dim = dim;
    return dictionary_count(&imported->words, word, count, error) &&
           array_append(&imported->vectors, vector, (size_t)dim, error);
}

static bool write_ranked(const Imported *imported, const WordList *ranked, const uint32_t *order,
                         size_t limit, Buffer *model, Error *error) {
    char options[64];
    int length = snprintf(options, sizeof options, "{\"imported\":true,\"dim\":%d}", imported->dim);
    float *centre = allocate((size_t)imported->dim, sizeof *centre, error);
    SgnsWeights weights = {imported->vectors.items, NULL, (size_t)imported->dim, imported->dim};
    ModelParts parts = {.words = ranked,
                        .weights = &weights,
                        .order = order,
                        .losses = centre,
                        .centre = centre,
                        .options = {options, (size_t)length}};
    bool ok = centre && model_check_size(&parts, limit, error) && model_write(&parts, model, error);
    deallocate(centre);
    return ok;
}

bool imported_write(const Imported *imported, size_t limit, Buffer *model, Error *error) {
    const WordList *words = &imported->words.words;
    Dictionary ranked = {0};
    uint32_t *order = allocate(words_size(words), sizeof *order, error);
    bool ok = order && vocabulary_rank(&ranked, words, error);
    for (uint32_t id = 0; ok && id < words_size(words); id++)
        order[id] = dictionary_find(&imported->words, words_at(&ranked.words, id));
    ok = ok && write_ranked(imported, &ranked.words, order, limit, model, error);
    dictionary_free(&ranked);
    deallocate(order);
    return ok;
}

void imported_free(Imported *imported) {
    dictionary_free(&imported->words);
    array_free(&imported->vectors);
}
