/* A scatter map as one self-contained HTML page. */
#pragma once

#include "base/array.h"
#include "base/text.h"

/* A zeroed Span stands for none. */
typedef struct {
    double x, y;
    Span label, group; /* UTF-8 */
    Span image;        /* a file's contents */
} Marker;

/* A zeroed one is empty and ready. */
typedef struct {
    Buffer html;
    ARRAY(double) places; /* each marker's x and y */
} Page;

bool page_add(Page *page, Marker marker, Error *error);

/* Completes `html`, once there is a marker. */
bool page_finish(Page *page, Error *error);

void page_free(Page *page);
