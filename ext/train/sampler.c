#include "train/sampler.h"

#include <math.h>

static uint32_t chance_bits(double chance) {
    return (uint32_t)(MIN(MAX(chance, 0), 1) * UINT32_MAX);
}

/* Tops up each column that is short of 1 from a word that is over it. The heights average 1. */
static void level_columns(AliasColumn *columns, double *heights, uint32_t size) {
    for (uint32_t word = 0; word < size; word++) columns[word] = (AliasColumn){UINT32_MAX, word};
    uint32_t donor = 0;
    for (uint32_t next = 0; next < size; next++) {
        /* A donor that falls short behind the sweep is topped up at once. */
        for (uint32_t word = next; word <= next && heights[word] < 1; word = donor) {
            while (donor < size && heights[donor] < 1) donor++;
            if (donor == size) return; /* what is still missing is rounding error */
            columns[word] = (AliasColumn){chance_bits(heights[word]), donor};
            heights[donor] -= 1 - heights[word];
        }
    }
}

static bool build_columns(Sampler *sampler, const WordEntry *entries, double power, Error *error) {
    double *heights = allocate(sampler->size, sizeof *heights, error), total = 0;
    if (!heights) return false;
    for (uint32_t word = 0; word < sampler->size; word++)
        total += heights[word] = pow((double)entries[word].count, power);
    for (uint32_t word = 0; word < sampler->size; word++) heights[word] *= sampler->size / total;
    level_columns(sampler->columns, heights, sampler->size);
    deallocate(heights);
    return true;
}

static void set_chances(Sampler *sampler, const WordEntry *entries, double sample) {
    double total = 0;
    for (uint32_t word = 0; word < sampler->size; word++) total += (double)entries[word].count;
    sampler->keep[0] = UINT32_MAX;
    for (uint32_t word = 0; word < sampler->size; word++) {
        double ratio = sample > 0 ? sample * total / (double)entries[word].count : 1;
        sampler->keep[word + 1] = chance_bits(sqrt(ratio) + ratio);
    }
}

bool sampler_build(Sampler *sampler, const WordList *words, double power, double sample,
                   Error *error) {
    sampler->size = words_size(words);
    sampler->columns = allocate(sampler->size, sizeof *sampler->columns, error);
    sampler->keep = allocate((size_t)sampler->size + 1, sizeof *sampler->keep, error);
    if (!sampler->columns || !sampler->keep) return false;
    set_chances(sampler, words_entries(words), sample);
    return build_columns(sampler, words_entries(words), power, error);
}

void sampler_free(Sampler *sampler) {
    deallocate(sampler->columns);
    deallocate(sampler->keep);
}

size_t sampler_thin(const Sampler *sampler, uint32_t *ids, size_t length, Random random) {
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t id = ids[i];
        ids[kept] = id;
        kept += (uint32_t)random_next(&random) <= sampler->keep[id + 1U];
    }
    return kept;
}
