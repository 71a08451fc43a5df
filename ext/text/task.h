/* What vectors are learnt for, which decides how those of a text's words become one. Training and
 * embedding must agree on all of this. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Tables store these numbers. */
typedef enum { TASK_WORDS, TASK_SEARCH, TASK_RECOMMEND } Task;

/* The last element of an item's vector is the log of its count over this, and that of a query is
 * this, so that their dot product adds the log. An item that is used as the query weighs popularity
 * about as much. */
#define POPULARITY_SCALE 2.0F

/* How much an item counts beside the one after it, for a model with this window. At the far end of
 * the window, one counts for a fiftieth. */
static inline float recency_decay(int window) {
    return window ? expf(-4 / (float)window) : 1;
}

/* How a table's words were learnt, as far as that bears on embedding a text. A zeroed one suits
 * vectors from anywhere. */
typedef struct {
    Task task;
    bool subwords, phrases;
    int window;
    double total; /* of the words' counts, or 0 if they have none */
} EmbedSettings;
