#include "cluster/members.h"

bool members_sort(Members *members, const uint32_t *labels, size_t count, size_t groups,
                  Error *error) {
    size_t *starts = members->starts = allocate(groups + 2, sizeof *starts, error);
    members->items = allocate(count, sizeof *members->items, error);
    if (!starts || !members->items) return false;
    for (size_t item = 0; item < count; item++) starts[labels[item] + 2]++;
    for (size_t group = 0; group < groups; group++) starts[group + 2] += starts[group + 1];
    for (size_t item = 0; item < count; item++)
        members->items[starts[labels[item] + 1]++] = (uint32_t)item;
    return true;
}

void members_free(Members *members) {
    deallocate(members->starts);
    deallocate(members->items);
}
