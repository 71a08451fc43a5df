#include "kernel/signs.h"
#include "base/random.h"
#include "kernel/loops/nibbles.h"

#include <math.h>

/* The rotation. Each lane holds another vector, so no step has to shuffle. */

/* Random signs, then a Hadamard transform of a power of two of elements. */
static void scramble(Floats *elements, size_t count, uint64_t seed) {
    Random random = {seed};
    float scale = 1 / sqrtf((float)count);
    for (size_t i = 0; i < count; i += 32) {
        uint64_t flips = random_next(&random);
        for (size_t j = 0; j < 32; j++)
            elements[i + j] *= scale * (float)((int)(flips >> j & 2) - 1);
    }
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            for (Floats *a = elements + start, *b = a + width, *end = b; a < end; a++, b++) {
                Floats sum = *a + *b;
                *b = *a - *b;
                *a = sum;
            }
        }
    }
}

/* Transforms that overlap mix a number of elements that is no power of two. */
static void rotate(Floats *elements, int dim) {
    size_t count = sign_count(dim), most = (size_t)1 << (63 - __builtin_clzll(count));
    for (size_t i = (size_t)dim; i < count; i++) elements[i] = (Floats){0};
    scramble(elements, most, 1);
    scramble(elements + (count - most) / 2, most, 2);
    if (count > most) scramble(elements + count - most, most, 3);
}

/* The result is at the end of the working space, clear of the lanes. */
static const float *rotate_one(const float *vector, int dim, void *work) {
    Floats *elements = work;
    float *rotated = (float *)((char *)work + sign_count(dim) * CACHE_LINE);
    for (int i = 0; i < dim; i++) elements[i] = splat(vector ? vector[i] : 0);
    rotate(elements, dim);
    for (size_t i = 0; i < sign_count(dim); i++) rotated[i] = elements[i][0];
    return rotated;
}

/* Encoding */

/* Lanes past the last row repeat it. */
static void decode_rows(Floats *elements, const Codes *codes, size_t first, size_t rows, int dim) {
    size_t half = code_bytes(dim), starts[FLOAT_LANES];
    Floats offsets = {0}, steps = {0};
    for (int lane = 0; lane < FLOAT_LANES; lane++) {
        size_t row = MIN(first + (size_t)lane, rows - 1);
        starts[lane] = row * half;
        offsets[lane] = codes->offsets[row];
        steps[lane] = codes->steps[row];
    }
    for (size_t i = 0; i < half; i += 4) {
        uint32_t words[2][FLOAT_LANES];
        for (int lane = 0; lane < FLOAT_LANES; lane++) {
            memcpy(&words[0][lane], codes->coarse + starts[lane] + i, 4);
            memcpy(&words[1][lane], codes->fine + starts[lane] + i, 4);
        }
        Ints upper = (Ints)load_bytes(words[0]), lower = (Ints)load_bytes(words[1]);
        for (size_t j = i; j < MIN(i + 4, half); j++, upper >>= 8, lower >>= 8) {
            elements[j] = offsets + steps * to_floats(low_levels(upper, lower));
            elements[half + j] = offsets + steps * to_floats(high_levels(upper, lower));
        }
    }
}

static void encode_lanes(SignBlock *block, size_t lane, const Floats *elements,
                         const float *centroid, int dim, bool with_bias) {
    Floats squares = {0}, magnitudes = {0}, along_centroid = {0};
    for (size_t i = 0; i < sign_count(dim); i += 8) {
        Ints bits = {0};
        UNROLL for (size_t j = 0; j < 8; j++) {
            int32_t bit = 1 << j;
            Ints positive = elements[i + j] > 0;
            Floats sign = choose(positive, splat(1), splat(-1));
            bits |= positive & bit;
            squares += elements[i + j] * elements[i + j];
            magnitudes += sign * elements[i + j];
            along_centroid += sign * centroid[i + j];
        }
        store_octets((uint8_t *)(block + 1) + i / 8 * SIGN_BLOCK + lane, bits);
    }
    /* Where float32 was not enough, NaN lets the row pass every test. */
    Floats scales = choose(squares > 1e-30F, squares / magnitudes, splat(NAN));
    Floats biases = squares + 2 * scales * along_centroid;
    store_floats(block->scales + lane, scales + 0 * biases);
    store_floats(block->biases + lane, with_bias ? biases : (Floats){0});
}

static void encode(void *blocks, const Codes *codes, size_t rows, const float *centroid, int dim,
                   void *work) {
    const float *rotated_centroid = rotate_one(centroid, dim, work);
    for (size_t row = 0; row < round_up(rows, SIGN_BLOCK); row += FLOAT_LANES) {
        SignBlock *block = (SignBlock *)((char *)blocks + row / SIGN_BLOCK * sign_block_size(dim));
        decode_rows(work, codes, row, rows, dim);
        rotate(work, dim);
        encode_lanes(block, row % SIGN_BLOCK, work, rotated_centroid, dim, centroid != NULL);
    }
}

/* Searching */

/* An entry is the sum of |element| over the signs that agree with the query's. The entries for the
 * low halves of all the bytes come first, then those for the high halves. */
static void tabulate(SignTable *table, const float *query, void *work) {
    static const float BITS[4][16] = {{0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1},
                                      {0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1},
                                      {0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 1},
                                      {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}};
    size_t groups = sign_count(table->dim) / 4;
    const float *elements = rotate_one(query, table->dim, work);
    float widest = 0, total = 0;
    for (const float *four = elements; four < elements + 4 * groups; four += 4) {
        float width = fabsf(four[0]) + fabsf(four[1]) + fabsf(four[2]) + fabsf(four[3]);
        widest = MAX(widest, width);
        total += width;
    }
    /* Two entries must fit in a byte, and all of a row's in 16 bits. */
    float per_entry = fminf(127, floorf(UINT16_MAX / (float)groups)) / widest;
    table->least = -total;
    table->step = isnormal(per_entry) && isnormal(total) ? 2 / per_entry : NAN;
    table->error = table->step * sqrtf((float)groups / 12);
    for (size_t group = 0; !isnan(table->step) && group < groups; group++) {
        uint8_t *entries = table->entries + (group / 2 + group % 2 * groups / 2) * 16;
        for (int at = 0; at < 16; at += FLOAT_LANES) {
            Floats sum = {0};
            UNROLL for (size_t j = 0; j < 4; j++) {
                float element = elements[4 * group + j];
                sum += element * load_floats(BITS[j] + at) - MIN(element, 0);
            }
            store_octets(entries + at, to_ints(sum * per_entry + 0.5F));
        }
    }
}

typedef uint16_t EightShorts __attribute__((vector_size(16)));

INLINE EightShorts fold(Shorts lanes) {
    EightShorts parts[SIMD_BYTES / 16];
    memcpy(parts, &lanes, sizeof lanes);
    UNROLL for (int i = 1; i < SIMD_BYTES / 16; i++) parts[0] += parts[i];
    return parts[0];
}

/* Adding bytes in pairs, as 16-bit numbers, leaves the odd rows' sums in the even ones', to be
 * taken out at the end. */
INLINE void sum_entries(const SignTable *table, const SignBlock *block, uint16_t sums[SIGN_BLOCK]) {
    size_t size = sign_count(table->dim) * SIGN_BLOCK / 8;
    Shorts both = {0}, odd = {0};
    for (size_t i = 0; i < size; i += SIMD_BYTES) {
        Bytes bits = load_bytes((const uint8_t *)(block + 1) + i);
        Shorts pairs = (Shorts)(look_up(load_bytes(table->entries + i), low_nibbles(bits)) +
                                look_up(load_bytes(table->entries + size + i), high_nibbles(bits)));
        both += pairs;
        odd += pairs >> 8;
    }
    EightShorts odds = fold(odd), evens = fold(both) - (odds << 8);
    for (int i = 0; i < SIGN_BLOCK / 2; i++) {
        sums[2 * i] = evens[i];
        sums[2 * i + 1] = odds[i];
    }
}

static int prune(const SignTable *table, const void *blocks, int rows, SignTest test,
                 uint8_t *kept) {
    uint16_t sums[MAX_RUN];
    size_t block_size = sign_block_size(table->dim);
    for (int row = 0; row < rows; row += SIGN_BLOCK)
        sum_entries(table,
                    (const void *)((const char *)blocks + (size_t)row / SIGN_BLOCK * block_size),
                    sums + row);

    typedef uint16_t HalfShorts __attribute__((vector_size(SIMD_BYTES / 2)));
    float slope = test.weight * table->step, base = test.weight * table->least + test.margin;
    int found = 0;
    for (int row = 0; row < rows; row += FLOAT_LANES) {
        const SignBlock *block =
            (const void *)((const char *)blocks + (size_t)row / SIGN_BLOCK * block_size);
        HalfShorts some;
        memcpy(&some, sums + row, sizeof some);
        Floats product = base + slope * to_floats(__builtin_convertvector(some, Ints));
        Floats least = load_floats(block->biases + row % SIGN_BLOCK) -
                       load_floats(block->scales + row % SIGN_BLOCK) * product;
        for (unsigned near = lanes_within(least, splat(test.limit), rows - row); near;
             near &= near - 1)
            kept[found++] = (uint8_t)(row + __builtin_ctz(near));
    }
    return found;
}

const SignKernels KERNEL_NAME(signs) = {HAS_BYTE_SHUFFLE, encode, tabulate, prune};
