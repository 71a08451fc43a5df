/* Typed arrays that grow. A zeroed one is empty and ready.
 *
 * The macros take a pointer to the array, and may evaluate it and a count more than once. */
#pragma once

#include "base/memory.h"

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

typedef ARRAY(float) FloatArray;
typedef ARRAY(int64_t) Rowids;

/* Makes room for `extra` more items, without counting them. */
#define array_reserve(array, extra, error)                                                         \
    array_make_room(&(array)->items, (array)->count, &(array)->capacity, extra,                    \
                    sizeof *(array)->items, error)

/* Adds an item. If that is a compound literal with commas, it needs brackets around it. */
#define array_push(array, item, error)                                                             \
    array_verdict(array_reserve(array, 1, error) &&                                                \
                  ((array)->items[(array)->count] = (item), ++(array)->count))

/* Adds `extra` unset items, and returns the first; or NULL. */
#define array_extend(array, extra, error)                                                          \
    (array_reserve(array, extra, error) ? (array)->items + ((array)->count += (extra)) - (extra)   \
                                        : NULL)

/* Adds copies of `extra` items. */
#define array_append(array, from, extra, error)                                                    \
    array_copy_to(array_extend(array, extra, error), 1 ? (from) : (array)->items,                  \
                  (extra) * sizeof *(array)->items)

#define array_equal(a, b)                                                                          \
    ((a)->count == (b)->count &&                                                                   \
     (!(a)->count || memcmp((a)->items, (b)->items, (a)->count * sizeof *(a)->items) == 0))

#define array_free(array) (deallocate((array)->items), (void)memset(array, 0, sizeof *(array)))

/* What the macros call. `items` is the address of the array's pointer. */

bool array_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size,
                Error *error);

static inline bool array_make_room(void *items, size_t count, size_t *capacity, size_t extra,
                                   size_t item_size, Error *error) {
    return (*capacity && extra <= *capacity - count) ||
           array_grow(items, count, capacity, extra, item_size, error);
}

static inline bool array_copy_to(void *end, const void *from, size_t size) {
    if (end && size) memcpy(end, from, size);
    return end != NULL;
}

static inline bool array_verdict(bool succeeded) {
    return succeeded;
}
