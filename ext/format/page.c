/* The page is page/page.html, then the style, the data and the scripts. The data is JSON:
 *
 *     {"markers": [[label, group, image], ...], "places": [x, y, x, y, ...]}
 *
 * A label or group is a string, and an image is a data URL; each may be null. Places are within
 * [0, 1]. The build turns each file of page/ into a list of bytes. */
#include "format/page.h"

#include "format/json_string.h"

#include <math.h>
#include <string.h>

// clang-format off
static const unsigned char MARKUP[] = {
#include "format/page/page.html.inc"
    0};
static const unsigned char STYLE[] = {
#include "format/page/page.css.inc"
    0};
static const unsigned char SCRIPT[] = {
#include "format/page/data.js.inc"
#include "format/page/text.js.inc"
#include "format/page/groups.js.inc"
#include "format/page/colours.js.inc"
#include "format/page/choice.js.inc"
#include "format/page/view.js.inc"
#include "format/page/gestures.js.inc"
#include "format/page/room.js.inc"
#include "format/page/captions.js.inc"
#include "format/page/layout.js.inc"
#include "format/page/dots.js.inc"
#include "format/page/thumbnails.js.inc"
#include "format/page/paint.js.inc"
#include "format/page/lists.js.inc"
#include "format/page/card.js.inc"
#include "format/page/panel.js.inc"
#include "format/page/keys.js.inc"
#include "format/page/main.js.inc"
    0};
// clang-format on

/* Axes whose ranges differ by more than this factor are taken to have different units. */
static const double UNLIKE_AXES = 4;

static const struct {
    size_t offset;
    const char *signature, *type;
} IMAGE_TYPES[] = {
    {0, "\x89PNG", "png"}, {0, "\xFF\xD8\xFF", "jpeg"},     {0, "GIF8", "gif"},
    {8, "WEBP", "webp"},   {4, "ftypavi", "avif"},          {0, "BM", "bmp"},
    {0, "<", "svg+xml"},   {0, "\xEF\xBB\xBF<", "svg+xml"},
};

static const char *image_type(Span image) {
    for (size_t i = 0; i < COUNT_OF(IMAGE_TYPES); i++) {
        size_t offset = IMAGE_TYPES[i].offset, length = strlen(IMAGE_TYPES[i].signature);
        if (offset + length <= span_length(image) &&
            memcmp(image.at + offset, IMAGE_TYPES[i].signature, length) == 0)
            return IMAGE_TYPES[i].type;
    }
    return NULL;
}

static bool write_base64(Buffer *html, const uint8_t *bytes, size_t size, Error *error) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *out = buffer_extend(html, divide_up(size, 3) * 4, error);
    for (size_t at = 0; out && at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *out++ = at + i <= size ? (uint8_t)DIGITS[bits >> (18 - 6 * i) & 63] : '=';
    }
    return out != NULL;
}

static bool write_image(Buffer *html, Span image, Error *error) {
    if (span_length(image) == 0) return json_append(html, "null", error);
    const char *type = image_type(image);
    if (!type)
        return fail(error, ERROR_INPUT,
                    "an image must be the contents of a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG "
                    "file, such as readfile() gives");
    return json_append(html, "\"data:image/", error) && json_append(html, type, error) &&
           json_append(html, ";base64,", error) &&
           write_base64(html, (const uint8_t *)image.at, span_length(image), error) &&
           json_append(html, "\"", error);
}

static bool write_text(Buffer *html, Span text, Error *error) {
    return (text.at ? json_string_write(html, text.at, span_length(text), error)
                    : json_append(html, "null", error)) &&
           json_append(html, ",", error);
}

static bool write_opening(Buffer *html, Error *error) {
    return json_append(html, (const char *)MARKUP, error) &&
           json_append(html, "<style>\n", error) && json_append(html, (const char *)STYLE, error) &&
           json_append(html, "</style>\n<script id=\"data\" type=\"application/json\">", error) &&
           json_append(html, "{\"markers\":[\n[", error);
}

bool page_add(Page *page, Marker marker, Error *error) {
    Buffer *html = &page->html;
    double place[] = {marker.x / 2, marker.y / 2}; /* halved, so that no range overflows */
    return (html->size ? json_append(html, ",\n[", error) : write_opening(html, error)) &&
           write_text(html, marker.label, error) && write_text(html, marker.group, error) &&
           write_image(html, marker.image, error) && json_append(html, "]", error) &&
           array_append(&page->places, place, COUNT_OF(place), error);
}

/* Both axes share a scale, so that a map keeps its shape, unless they seem unrelated. */
static bool write_places(Page *page, Error *error) {
    const double *places = page->places.items;
    size_t count = page->places.count;
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        low[i % 2] = MIN(low[i % 2], places[i]);
        high[i % 2] = MAX(high[i % 2], places[i]);
    }
    double sides[2] = {high[0] - low[0], high[1] - low[1]}, longer = MAX(sides[0], sides[1]);
    bool unit_square = MIN(low[0], low[1]) >= 0 && MAX(high[0], high[1]) <= 0.5;
    if (unit_square || MIN(sides[0], sides[1]) >= longer / UNLIKE_AXES)
        sides[0] = sides[1] = longer;
    for (size_t i = 0; i < count; i++) {
        double share = sides[i % 2] > 0 ? (places[i] - low[i % 2]) / sides[i % 2] : 0;
        if (!json_append_float(&page->html, i ? "," : "", (float)share, error)) return false;
    }
    return true;
}

bool page_finish(Page *page, Error *error) {
    Buffer *html = &page->html;
    return json_append(html, "],\n\"places\":[", error) && write_places(page, error) &&
           json_append(html, "]}</script>\n<script>\n", error) &&
           json_append(html, (const char *)SCRIPT, error) &&
           json_append(html, "</script>\n", error);
}

void page_free(Page *page) {
    buffer_free(&page->html);
    array_free(&page->places);
}
