/* Items sorted by the group that they are in. */
#pragma once

#include "base/memory.h"

/* A group's items run from starts[group] to starts[group + 1]. A zeroed one can be freed. */
typedef struct {
    size_t *starts;
    uint32_t *items;
} Members;

/* Every label is below `groups`. */
bool members_sort(Members *members, const uint32_t *labels, size_t count, size_t groups,
                  Error *error);
void members_free(Members *members);

static inline const uint32_t *members_of(const Members *members, size_t group) {
    return members->items + members->starts[group];
}

static inline size_t members_count(const Members *members, size_t group) {
    return members->starts[group + 1] - members->starts[group];
}
