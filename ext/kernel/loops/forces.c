#include "kernel/forces.h"
#include "base/random.h"
#include "kernel/simd.h"

typedef uint64_t Pairs __attribute__((vector_size(SIMD_BYTES))); /* a Point in each lane */

typedef struct {
    Floats x, y;
} Points;

INLINE Points unzip(Pairs even, Pairs odd) {
    return (Points){(Floats)((even & UINT32_MAX) | odd << 32),
                    (Floats)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX))};
}

INLINE uint64_t load_pair(const Point *point) {
    uint64_t pair;
    memcpy(&pair, point, sizeof pair);
    return pair;
}

INLINE Points gather(const Point *points, const uint32_t *indices) {
    Pairs even = {0}, odd = {0};
    UNROLL for (size_t i = 0; i < FLOAT_LANES / 2; i++) {
        even[i] = load_pair(points + indices[2 * i]);
        odd[i] = load_pair(points + indices[2 * i + 1]);
    }
    return unzip(even, odd);
}

/* Points that lie `stride` bytes apart. */
INLINE Points load_strided(const void *first, size_t stride) {
    float x[FLOAT_LANES], y[FLOAT_LANES];
    UNROLL for (size_t i = 0; i < FLOAT_LANES; i++) {
        const Point *point = (const void *)((const char *)first + i * stride);
        x[i] = point->x, y[i] = point->y;
    }
    return (Points){load_floats(x), load_floats(y)};
}

/* Consecutive points, in whatever order is cheapest. */
INLINE Points load_unordered(const Point *points) {
    Pairs halves[2];
    memcpy(&halves[0], points, sizeof(Pairs));
    memcpy(&halves[1], points + FLOAT_LANES / 2, sizeof(Pairs));
    return unzip(halves[0], halves[1]);
}

/* base^exponent to within 1%. A float's bits are nearly its logarithm; a parabola mends it. */
INLINE Floats power(Floats base, float exponent) {
    const int32_t ONE = 127 << 23, MANTISSA = (1 << 23) - 1;
    const float BULGE = 0.3431F * 0x1p23F;
    Floats m = (Floats)(((Ints)base & MANTISSA) | ONE);
    Floats log = __builtin_convertvector((Ints)base - ONE, Floats) + BULGE * (m - 1) * (2 - m);
    Ints bits = __builtin_convertvector(log * exponent, Ints) + ONE;
    m = (Floats)((bits & MANTISSA) | ONE);
    return (Floats)(bits - __builtin_convertvector(BULGE * (m - 1) * (2 - m), Ints));
}

/* Adds the gradient between `point` and `other` to `move`. Like UMAP, it limits each to 4. */
INLINE void add_force(Points *move, const UmapRound *round, Points point, Points other, bool pull) {
    Floats dx = point.x - other.x, dy = point.y - other.y, square = dx * dx + dy * dy + 1e-8F;
    Floats unlike = round->a * power(square, round->b);
    Floats force = pull ? -2 * round->b * unlike / (square * (1 + unlike))
                        : 2 * round->b / ((0.001F + square) * (1 + unlike));
    dx *= force, dy *= force;
    move->x += choose(dx > 4, splat(4), choose(dx < -4, splat(-4), dx));
    move->y += choose(dy > 4, splat(4), choose(dy < -4, splat(-4), dy));
}

INLINE Points advance(Points point, Points move, float rate) {
    return (Points){point.x + rate * move.x, point.y + rate * move.y};
}

/* A run of points from a random start gives each lane an evenly drawn one, without a gather. */
INLINE Points umap_step(const UmapRound *round, Points point, const uint32_t *partners,
                        Random *random) {
    UNROLL for (size_t i = 0; i < 2; i++) {
        Points move = {0};
        add_force(&move, round, point, gather(round->from, partners + i * round->stride), true);
        point = advance(point, move, round->rate);
    }
    Points move = {0};
    for (int i = 0; i < round->pushes; i++) {
        Points others = load_unordered(round->from + random_below(random, round->count));
        add_force(&move, round, point, others, false);
    }
    return advance(point, move, round->rate);
}

static void umap_move(const UmapRound *round, size_t begin, size_t end) {
    for (; begin < end; begin += FLOAT_LANES) {
        Random random = {random_mix(round->seed + begin)};
        Points point = load_strided(round->from + begin, sizeof(Point));
        for (size_t step = 0; step < (size_t)round->steps; step++)
            point = umap_step(round, point, round->partners + 2 * step * round->stride + begin,
                              &random);
        UNROLL for (size_t i = 0; i < FLOAT_LANES; i++) round->to[begin + i] =
            (Point){point.x[i], point.y[i]};
    }
}

static Point attract(Point point, const Point *points, const uint32_t *others, const float *weights,
                     size_t count) {
    Ints lanes = {0};
    UNROLL for (int i = 0; i < FLOAT_LANES; i++) lanes[i] = i;
    Points sum = {0};
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        Points other = gather(points, others + i);
        Floats dx = other.x - point.x, dy = other.y - point.y;
        Floats weight = choose(lanes < (int32_t)(count - i), load_floats(weights + i), splat(0));
        Floats force = weight / (1 + dx * dx + dy * dy);
        sum.x += force * dx;
        sum.y += force * dy;
    }
    return (Point){sum_floats(sum.x), sum_floats(sum.y)};
}

static void repel(const Body *group, const Body *bodies, size_t count, Repulsion *sums) {
    for (size_t first = 0; first < LANE_GROUP; first += FLOAT_LANES, group += FLOAT_LANES) {
        Points point = load_strided(group, sizeof *group);
        Points sum = {load_floats(sums->x + first), load_floats(sums->y + first)};
        Floats closeness = load_floats(sums->closeness + first);

        for (const Body *body = bodies; body < bodies + count; body++) {
            Floats dx = point.x - body->at.x, dy = point.y - body->at.y;
            Floats q = 1 / (1 + dx * dx + dy * dy), weighted = q * body->mass, force = weighted * q;
            closeness += weighted;
            sum.x += force * dx;
            sum.y += force * dy;
        }
        store_floats(sums->x + first, sum.x);
        store_floats(sums->y + first, sum.y);
        store_floats(sums->closeness + first, closeness);
    }
}

const ForceKernels KERNEL_NAME(forces) = {umap_move, attract, repel};
