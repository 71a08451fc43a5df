/* A step's scores are inputs x outputs', and become gradients G; then inputs += G x outputs and
 * outputs += G' x inputs. A positive output is handled as a negative one with its sign turned.
 *
 * The products are specialized for each number of outputs, so that those and their changes stay in
 * registers, even with AVX2's sixteen. */
#include "kernel/sgns.h"
#include "kernel/loops/exponential.h"

enum {
    GROUP_ROWS = 4,              /* inputs that are scored together, at most */
    GROUP_SCORES = 12,           /* enough sums to hide the latency of each */
    SLICE = SIMD_REGISTERS / 16, /* vectors of each row that move together */
    SLICE_FLOATS = SLICE * FLOAT_LANES,
    STEPS_AHEAD = 4, /* how early a row is prefetched */
};

/* A step on its way through the three stages. */
typedef struct {
    int rows, columns;
    float first_sign;
    float *inputs[SGNS_INPUTS], *outputs[SGNS_OUTPUTS];
    float gradients[SGNS_INPUTS * SGNS_OUTPUTS + FLOAT_LANES]; /* the scores, until graded */
} Move;

INLINE float *row_of(float *table, uint32_t word, const SgnsWeights *weights) {
    return table + word * weights->stride;
}

/* Leaves the sum of each vector's lanes in one lane, in order, from the first vector on. */
INLINE void sum_each(Floats *vectors, int count) {
    UNROLL for (int round = 0; round < __builtin_ctz(FLOAT_LANES); round++) {
        int width = 1 << round, left = (count + width - 1) / width;
        UNROLL for (int i = 0; i < left; i += 2) {
            vectors[i / 2] = add_neighbours(vectors[i], vectors[MIN(i + 1, left - 1)], width);
        }
    }
}

INLINE void score_group(Move *move, int first, size_t length, int rows, int columns) {
    Floats scores[GROUP_SCORES] = {0};
    size_t at = 0;
    do {
        UNROLL for (int k = 0; k < columns; k++) {
            Floats output = in_register(load_floats(move->outputs[k] + at));
            UNROLL for (int row = 0; row < rows; row++) {
                scores[row * columns + k] += load_floats(move->inputs[first + row] + at) * output;
            }
        }
    } while ((at += FLOAT_LANES) < length);
    UNROLL for (int i = 0; i < rows * columns; i += columns) scores[i] *= move->first_sign;
    sum_each(scores, rows * columns);
    UNROLL for (int i = 0; i < rows * columns; i += FLOAT_LANES) {
        store_floats(&move->gradients[first * columns + i], scores[i / FLOAT_LANES]);
    }
}

INLINE void score(const SgnsWeights *weights, const SgnsStep *step, Move *move, int columns) {
    const int group = columns * GROUP_ROWS <= GROUP_SCORES ? GROUP_ROWS : GROUP_ROWS / 2;
    const int rows = move->rows = step->input_count;
    move->columns = columns;
    move->first_sign = step->first_is_positive ? -1 : 1;
    UNROLL for (int k = 0; k < columns; k++) {
        move->outputs[k] = row_of(weights->outputs, step->outputs[k], weights);
    }
    for (int first = 0; first < rows; first += group) {
        /* The last input is repeated to fill its group, and the extra scores are ignored. */
        UNROLL for (int i = 0; i < group; i++) {
            uint32_t word = step->inputs[MIN(first + i, rows - 1)];
            move->inputs[first + i] = row_of(weights->inputs, word, weights);
        }
        score_group(move, first, (size_t)weights->dim, group, columns);
    }
}

/* log(1 + x) for x within [0, 1], to 6e-4. */
INLINE Floats log_one_plus(Floats x) {
    return x * (0.987453F + x * (-0.408407F + x * 0.114635F));
}

/* Replaces each score s by -rate * sigmoid(s), and adds log(1 + e^s) to the losses. */
INLINE void grade(Move *move, float rate, Floats *losses) {
    Ints lanes;
    UNROLL for (int lane = 0; lane < FLOAT_LANES; lane++) lanes[lane] = lane;
    for (int at = 0, count = move->rows * move->columns; at < count; at += FLOAT_LANES) {
        Ints bits = (Ints)load_floats(move->gradients + at), wrong = bits >= 0;
        Floats size = (Floats)(bits & INT32_MAX), odds = exp_negative(size);
        Floats loss = choose(wrong, size, splat(0)) + log_one_plus(odds);
        *losses += choose(lanes < count - at, loss, splat(0));
        store_floats(move->gradients + at, choose(wrong, splat(-rate), -rate * odds) / (1 + odds));
    }
}

typedef Floats Slices[SGNS_OUTPUTS][SLICE];

/* Moves a slice of one input, and adds what it does to the outputs to `changes`. */
INLINE void move_input(float *slice, const float *gradients, Slices outputs, Slices changes,
                       int width, int columns) {
    Floats input[SLICE], moved[SLICE];
    UNROLL for (size_t v = 0; v < (size_t)width; v++) {
        input[v] = moved[v] = load_floats(slice + v * FLOAT_LANES);
    }
    UNROLL for (int k = 0; k < columns; k++) {
        UNROLL for (int v = 0; v < width; v++) {
            changes[k][v] += gradients[k] * input[v];
            moved[v] += gradients[k] * outputs[k][v];
        }
    }
    UNROLL for (size_t v = 0; v < (size_t)width; v++)
        store_floats(slice + v * FLOAT_LANES, moved[v]);
}

/* Changes are added to what is in memory, so none is lost when a row stands in a step twice. */
INLINE void move_slice(const Move *move, size_t at, int width, int columns) {
    Slices outputs, changes;
    UNROLL for (int k = 0; k < columns; k++) {
        UNROLL for (size_t v = 0; v < (size_t)width; v++) {
            outputs[k][v] = load_floats(move->outputs[k] + at + v * FLOAT_LANES);
            if (k == 0) outputs[k][v] *= move->first_sign;
            changes[k][v] = splat(0);
        }
    }
    const float *gradients = move->gradients;
    int row = 0, rows = move->rows;
    do {
        move_input(move->inputs[row] + at, gradients, outputs, changes, width, columns);
        gradients += columns;
    } while (++row < rows);
    UNROLL for (int k = 0; k < columns; k++) {
        float *place = move->outputs[k] + at;
        UNROLL for (int v = 0; v < width; v++, place += FLOAT_LANES) {
            store_floats(place, load_floats(place) + changes[k][v] * (k ? 1 : move->first_sign));
        }
    }
}

/* Prefetches go a cache line at a time, because a burst of them would stall. */
INLINE void prefetch_slice(const float *const *rows, size_t at, int width) {
    UNROLL for (size_t line = 0; line < (size_t)width * FLOAT_LANES; line += SGNS_ROW_FLOATS) {
        if (width * FLOAT_LANES < SGNS_ROW_FLOATS && at % SGNS_ROW_FLOATS) return;
        UNROLL for (int k = 0; k <= SGNS_OUTPUTS; k++) __builtin_prefetch(rows[k] + at + line, 1);
    }
}

INLINE void apply(const SgnsWeights *weights, const Move *move, const SgnsStep *later,
                  int columns) {
    const float *upcoming[SGNS_OUTPUTS + 1];
    UNROLL for (int k = 0; k < SGNS_OUTPUTS; k++) {
        upcoming[k] = row_of(weights->outputs, later->outputs[k], weights);
    }
    upcoming[SGNS_OUTPUTS] = row_of(weights->inputs, later->newcomer, weights);
    size_t at = 0, length = (size_t)weights->dim;
    for (; at + SLICE_FLOATS - FLOAT_LANES < length; at += SLICE_FLOATS) {
        prefetch_slice(upcoming, at, SLICE);
        move_slice(move, at, SLICE, columns);
    }
    if (at >= length) return;
    prefetch_slice(upcoming, at, 1);
    move_slice(move, at, 1, columns);
}

/* Calls a function with `columns` as a constant, after the other arguments. */
#define SPECIALIZE(function, columns, ...)                                                         \
    switch (columns) {                                                                             \
    case 1: function(__VA_ARGS__, 1); break;                                                       \
    case 2: function(__VA_ARGS__, 2); break;                                                       \
    case 3: function(__VA_ARGS__, 3); break;                                                       \
    case 4: function(__VA_ARGS__, 4); break;                                                       \
    case 5: function(__VA_ARGS__, 5); break;                                                       \
    default: function(__VA_ARGS__, SGNS_OUTPUTS); break;                                           \
    }

/* Each stage ends in a long chain of latencies, which the next hides by serving the other step. */
static float descend(const SgnsWeights *shared, const SgnsStep *steps, size_t count, float rate) {
    const SgnsWeights weights = *shared;
    Floats losses = {0};
    Move moves[2] = {0};
    for (size_t i = 0; i <= count; i++) {
        Move *next = &moves[i % 2], *due = &moves[1 - i % 2];
        const SgnsStep *later = &steps[MIN(i + STEPS_AHEAD, count - 1)];
        if (i < count) SPECIALIZE(score, steps[i].output_count, &weights, &steps[i], next)
        if (i > 0) SPECIALIZE(apply, due->columns, &weights, due, later)
        if (i < count) grade(next, rate, &losses);
    }
    return sum_floats(losses);
}

const SgnsKernels KERNEL_NAME(sgns) = {descend};
