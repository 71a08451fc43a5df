/* Decimal reading and writing, against the C library's. */
#include "format/decimal.h"
#include "base/half.h"
#include "base/random.h"

#include "check.h"

#include <math.h>

enum { ROUNDS = 40000 };

static void check_read(const char *text) {
    char *expected_end;
    float value, expected = strtof(text, &expected_end);
    const char *end = decimal_read(text, text + strlen(text), &value);
    CHECK(end == (expected_end == text ? NULL : expected_end), "%s", text);
    CHECK(!end || float_bits(value) == float_bits(expected), "%s gave %a", text, value);
}

static void check_random_text(Random *random) {
    char text[80];
    uint32_t length = 1 + random_below(random, 30), point = random_below(random, 32);
    for (uint32_t i = 0; i < length; i++)
        text[i] = (char)(i == point ? '.' : '0' + random_below(random, 10));
    snprintf(text + length, sizeof text - length, "e%d", (int)random_below(random, 140) - 80);
    check_read(text);
}

/* The midpoint above a float: exact, a little over, a little under, and to 17 digits. */
static void check_midpoint(float value) {
    char text[200];
    double middle = ((double)value + nextafterf(value, INFINITY)) / 2;
    snprintf(text, sizeof text, "%.150e", middle);
    check_read(text);
    strchr(text, 'e')[-1] = '1';
    check_read(text);
    snprintf(text, sizeof text, "%.150e", nextafter(middle, 0));
    check_read(text);
    snprintf(text, sizeof text, "%.16e", middle);
    check_read(text);
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        zeros += *text == '0';
        if (*text > '0') count += zeros + 1, zeros = 0;
    }
    return count;
}

/* Whether the nearest number of that many digits reads back, or the one above or below it. */
static bool some_reads_back(float value, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    double nearest = strtod(text, NULL), step = pow(10, atoi(strchr(text, 'e') + 1) - digits + 1);
    for (int i = -1; i <= 1; i++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, nearest + i * step);
        if (strtof(text, NULL) == value) return true;
    }
    return false;
}

static void check_write(float value) {
    char text[DECIMAL_MAX_LENGTH + 1], nearest[40];
    *decimal_write(text, value) = '\0';
    CHECK(float_bits(strtof(text, NULL)) == float_bits(value), "%a gave %s", value, text);
    int digits = significant_digits(text);
    CHECK(digits <= 1 || !some_reads_back(value, digits - 1), "%s is not the shortest", text);
    snprintf(nearest, sizeof nearest, "%.*e", MAX(digits, 1) - 1, value);
    CHECK(strtof(nearest, NULL) != value || strtod(nearest, NULL) == strtod(text, NULL),
          "%s is not as near as %s", text, nearest);
}

static void check_float(uint32_t bits) {
    float value = float_from_bits(bits);
    if (!isfinite(value)) return;
    check_write(value);
    if (isfinite(nextafterf(value, INFINITY))) check_midpoint(value);
}

int main(void) {
    static const char *const TEXTS[] = {"",
                                        "-",
                                        ".",
                                        "e5",
                                        "-0",
                                        "+.5",
                                        "7.",
                                        "1e",
                                        "1e+",
                                        "1.5.2",
                                        "0e999999999999",
                                        "1e-999999999999",
                                        "18446744073709551616",
                                        "0.000000000000000000000000001",
                                        "340282356779733661637539395458142568447",
                                        "340282356779733661637539395458142568448"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) check_read(TEXTS[i]);
    for (uint32_t power = 0; power < 512; power++) /* zeros, powers of two and their neighbours */
        for (uint32_t step = 0; step < 5; step++) check_float((power << 23) + step - 2);
    Random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        check_float((uint32_t)random_next(&random));
        check_random_text(&random);
    }
    return 0;
}
