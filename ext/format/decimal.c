/* Both directions work in double precision, whose 29 spare bits settle the rounding of all but
 * about one number in ten million. strtof decides the rest. */
#include "format/decimal.h"

#include "base/half.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_POWER = 59,
    DECISIVE_DIGITS = 120, /* no midpoint between two floats has more significant digits */
    FLOAT_DIGITS = 9,      /* always enough to tell floats apart */
    INTEGER_DIGITS = 10,   /* in a uint32_t */
};

#define TEN_POWERS(tens)                                                                           \
    1e##tens##0, 1e##tens##1, 1e##tens##2, 1e##tens##3, 1e##tens##4, 1e##tens##5, 1e##tens##6,     \
        1e##tens##7, 1e##tens##8, 1e##tens##9
static const double POWERS[MAX_POWER + 1] = {TEN_POWERS(0), TEN_POWERS(1), TEN_POWERS(2),
                                             TEN_POWERS(3), TEN_POWERS(4), TEN_POWERS(5)};

static double times_power(double value, int64_t power) {
    double scale = POWERS[llabs(power)];
    return power < 0 ? value / scale : value * scale;
}

/* Rounds digits * 10^power, unless the double's own error could change the outcome. */
static bool round_quickly(uint64_t digits, int64_t power, float *value) {
    if (power < -MAX_POWER || power > MAX_POWER) return false;
    double near = times_power((double)digits, power);
    *value = (float)(near * (1 - 4 * DBL_EPSILON));
    return *value == (float)(near * (1 + 4 * DBL_EPSILON));
}

/* Rounds the digits in [text, end) times 10^power. Without its point, the number reads the same in
 * every locale. */
static float round_slowly(const char *text, const char *end, int64_t power) {
    char plain[DECISIVE_DIGITS + 32] = "0";
    int length = 1;
    bool fraction = false, dropped = false;
    for (; text < end; text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        power -= fraction;
        if (length > DECISIVE_DIGITS) {
            dropped |= *text != '0';
            power++;
        } else if (length > 1 || *text != '0') {
            plain[length++] = *text;
        }
    }
    snprintf(plain + length, sizeof plain - (size_t)length, "%de%lld", dropped,
             (long long)power - 1);
    return strtof(plain, NULL);
}

static const char *read_sign(const char *text, const char *end, bool *negative) {
    *negative = text < end && *text == '-';
    return text + (text < end && (*text == '-' || *text == '+'));
}

static const char *read_digits(const char *text, const char *end, uint64_t *digits) {
    for (; text < end && is_digit(*text); text++) *digits = *digits * 10 + (uint64_t)(*text - '0');
    return text;
}

/* Takes eight bytes at a time while all are digits, joining them into pairs, fours, then eight. */
static const char *read_fraction(const char *text, const char *end, uint64_t *digits) {
    for (uint64_t bytes; end - text >= 8; text += 8) {
        memcpy(&bytes, text, sizeof bytes);
        bytes ^= 0x3030303030303030U;
        if ((bytes | (bytes + 0x0606060606060606U)) & 0xF0F0F0F0F0F0F0F0U) break;
        bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FFU;
        bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFFU;
        *digits = *digits * 100000000 + (uint32_t)(bytes * 10000 + (bytes >> 32));
    }
    return read_digits(text, end, digits);
}

static const char *read_exponent(const char *text, const char *end, int64_t *exponent) {
    if (text == end || (*text != 'e' && *text != 'E')) return text;
    bool negative;
    const char *at = read_sign(text + 1, end, &negative);
    if (at == end || !is_digit(*at)) return text;
    for (; at < end && is_digit(*at); at++)
        *exponent = MIN(*exponent * 10 + (*at - '0'), INT64_C(1) << 40);
    if (negative) *exponent = -*exponent;
    return at;
}

/* Whether the digits in [text, end) fitted in 64 bits. */
static bool fits_integer(const char *text, const char *end) {
    while (end - text > 19 && (*text == '0' || *text == '.')) text++;
    return end - text <= 19;
}

const char *decimal_read(const char *text, const char *end, float *value) {
    bool negative;
    uint64_t digits = 0;
    int64_t exponent = 0;
    const char *first = read_sign(text, end, &negative);
    const char *point = read_digits(first, end, &digits);
    const char *fraction = point + (point < end && *point == '.');
    const char *last = read_fraction(fraction, end, &digits);
    if (point == first && last == fraction) return NULL;
    const char *after = read_exponent(last, end, &exponent);

    float magnitude;
    if (!fits_integer(first, last) ||
        !round_quickly(digits, exponent - (last - fraction), &magnitude))
        magnitude = round_slowly(first, last, exponent);
    *value = copysignf(magnitude, 0.5F - (float)negative); /* signs are too random to branch on */
    return after;
}

/* Writes the number with leading zeros, and returns how many digits follow those. */
static int write_integer(char out[static INTEGER_DIGITS], uint32_t number) {
    int count = 1;
    for (int i = INTEGER_DIGITS; i--; number /= 10) {
        out[i] = (char)('0' + number % 10);
        count += number >= 10;
    }
    return count;
}

static bool reads_back(uint32_t digits, int power, float value) {
    float rounded;
    if (round_quickly(digits, power, &rounded)) return rounded == value;
    char text[INTEGER_DIGITS];
    write_integer(text, digits);
    return round_slowly(text, text + INTEGER_DIGITS, power) == value;
}

/* The multiple of 10^power that is nearest to the neighbour, yet reads back as `value`. */
static int64_t last_multiple(float value, double neighbour, int power) {
    int64_t outwards = neighbour > value ? 1 : -1;
    double edge = times_power((value + neighbour) / 2, -power);
    int64_t nearest = llrint(edge);
    double margin = (edge - (double)nearest) * (double)outwards;
    bool inside = margin > 0;
    if (fabs(margin) < 1e-5) inside = reads_back((uint32_t)nearest, power, value);
    return nearest - outwards * !inside;
}

/* Finds the range of integers that read back, then drops digits for as long as it holds one. */
static uint32_t shortest_digits(float value, int *power) {
    *power = (ilogbf(value) * 78913 >> 18) - (FLOAT_DIGITS - 1); /* times log10(2), rounded down */
    double below = float_from_bits(float_bits(value) - 1);
    double above = MIN((double)float_from_bits(float_bits(value) + 1), 0x1p128);
    uint32_t low = (uint32_t)last_multiple(value, below, *power);
    uint32_t high = (uint32_t)last_multiple(value, above, *power);
    for (; (low + 9) / 10 <= high / 10; ++*power) {
        low = (low + 9) / 10;
        high /= 10;
    }
    uint32_t nearest = (uint32_t)llrint(times_power(value, -*power));
    return MIN(MAX(nearest, low), high);
}

/* Writes the digits with a point after the first `whole` of them. Lengths are too random to branch
 * on, so this copies fixed amounts, and relies on zeros after the digits. */
static char *write_positional(char *out, const char *digits, int count, int whole) {
    if (whole <= 0) {
        memset(out, '0', 8);
        out[1] = '.';
        out += 2 - whole;
        return (char *)memcpy(out, digits, FLOAT_DIGITS) + count;
    }
    memcpy(out, digits, FLOAT_DIGITS);
    out[whole] = '.';
    memcpy(out + whole + 1, digits + whole, FLOAT_DIGITS);
    return out + (count > whole ? count + 1 : whole);
}

static char *write_exponent(char *out, int exponent) {
    *out++ = 'e';
    if (exponent < 0) *out++ = '-';
    if (abs(exponent) >= 10) *out++ = (char)('0' + abs(exponent) / 10);
    *out++ = (char)('0' + abs(exponent) % 10);
    return out;
}

char *decimal_write(char *out, float value) {
    *out = '-';
    out += signbit(value) != 0;
    int power = 0;
    char text[INTEGER_DIGITS + 2 * FLOAT_DIGITS];
    memset(text, '0', sizeof text);
    int count = write_integer(text, value == 0 ? 0 : shortest_digits(fabsf(value), &power));
    const char *digits = text + INTEGER_DIGITS - count;
    int exponent = count + power - 1;
    if (exponent >= -4 && exponent < FLOAT_DIGITS)
        return write_positional(out, digits, count, exponent + 1);
    return write_exponent(write_positional(out, digits, count, 1), exponent);
}

bool decimal_write_list(Buffer *text, const float *values, int count, char between, char last,
                        Error *error) {
    if (!buffer_reserve(text, (size_t)count * DECIMAL_MAX_LENGTH, error)) return false;
    char *start = (char *)text->bytes, *out = start + text->size;
    for (int i = 0; i < count; i++) {
        out = decimal_write(out, values[i]);
        *out++ = between;
    }
    out[-1] = last;
    text->size = (size_t)(out - start);
    return true;
}

bool decimal_read_count(Span *text, uint64_t *count) {
    const char *first = text->at = skip_blanks(text->at, text->end);
    for (*count = 0; text->at < text->end && is_digit(*text->at); text->at++)
        *count = MIN(*count, UINT64_MAX / 32) * 10 + (uint64_t)(*text->at - '0');
    return text->at > first;
}
