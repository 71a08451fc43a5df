#include "base/checksum.h"

#include "base/random.h"

#include <string.h>

enum { LANES = 8, BLOCK = LANES * sizeof(uint64_t) };

/* Fletcher's two running sums, in lanes that the compiler vectorizes. */
typedef struct {
    uint64_t sums[LANES], sums_of_sums[LANES];
} Fletcher;

static inline void add_block(Fletcher *fletcher, const uint8_t *block) {
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t word;
        memcpy(&word, block + (size_t)lane * sizeof word, sizeof word);
        fletcher->sums[lane] += word;
        fletcher->sums_of_sums[lane] += fletcher->sums[lane];
    }
}

uint64_t checksum(const void *bytes, size_t size, uint64_t seed) {
    Fletcher fletcher = {0};
    uint8_t last[BLOCK] = {0};
    size_t whole = size - size % BLOCK;
    for (size_t at = 0; at < whole; at += BLOCK) add_block(&fletcher, (const uint8_t *)bytes + at);
    memcpy(last, (const uint8_t *)bytes + whole, size - whole);
    add_block(&fletcher, last);

    uint64_t total = random_mix(random_mix(seed) + size + 1);
    for (int lane = 0; lane < LANES; lane++)
        total = random_mix(total ^ fletcher.sums[lane]) + random_mix(fletcher.sums_of_sums[lane]);
    return total;
}
