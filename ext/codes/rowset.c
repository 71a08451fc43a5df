#include "codes/rowset.h"

enum { BITS_PER_MEMBER = 256, FEWEST_BITS = 1 << 19, MOST_BITS = 1 << 28 };

bool rowids_have(const Rowids *rowids, int64_t rowid) {
    for (size_t i = 0; i < rowids->count; i++)
        if (rowids->items[i] == rowid) return true;
    return false;
}

int compare_rowids(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void rowids_sort(Rowids *rowids) {
    int64_t *items = rowids->items;
    size_t count = rowids->count, kept = 1;
    while (kept < count && items[kept - 1] < items[kept]) kept++;
    if (kept >= count) return;
    qsort(items, count, sizeof *items, compare_rowids);
    kept = 1;
    for (size_t i = 1; i < count; i++)
        if (items[i] != items[kept - 1]) items[kept++] = items[i];
    rowids->count = kept;
}

static uint64_t above_least(const RowSet *set, int64_t rowid) {
    return (uint64_t)rowid - (uint64_t)set->least;
}

bool rowset_seal(RowSet *set, Error *error) {
    rowids_sort(&set->rowids);
    size_t count = set->rowids.count;
    const int64_t *rowids = set->rowids.items;
    set->least = count ? rowids[0] : 0;
    set->greatest = count ? rowids[count - 1] : 0;

    uint64_t affordable = MIN(MAX(count * BITS_PER_MEMBER, FEWEST_BITS), MOST_BITS) - 1;
    set->mask = 63;
    while (set->mask < MIN(above_least(set, set->greatest), affordable)) set->mask += set->mask + 1;
    deallocate(set->bits);
    set->bits = allocate(set->mask / 64 + 1, sizeof *set->bits, error);
    for (size_t i = 0; set->bits && i < count; i++) {
        uint64_t bit = above_least(set, rowids[i]) & set->mask;
        set->bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return set->bits != NULL;
}

static inline bool may_have(const RowSet *set, int64_t rowid) {
    uint64_t bit = above_least(set, rowid) & set->mask;
    return set->bits[bit / 64] >> bit % 64 & 1;
}

bool rowset_has(const RowSet *set, int64_t rowid) {
    if (set->is_range) return rowid >= set->least && rowid <= set->greatest;
    if (!may_have(set, rowid) || rowid < set->least || rowid > set->greatest) return false;
    return above_least(set, set->greatest) <= set->mask ||
           bsearch(&rowid, set->rowids.items, set->rowids.count, sizeof rowid, compare_rowids);
}

int rowset_select(const RowSet *set, const int64_t *rowids, int count, uint8_t *positions) {
    const RowSet copy = *set; /* a copy cannot alias the output, so it stays in registers */
    int likely = 0, found = 0;
    for (int i = 0; i < count; i++) {
        positions[likely] = (uint8_t)i;
        likely += copy.is_range || may_have(&copy, rowids[i]);
    }
    for (int i = 0; i < likely; i++)
        if (rowset_has(&copy, rowids[positions[i]])) positions[found++] = positions[i];
    return found;
}

int rowset_select_range(const RowSet *set, int64_t first, int count, uint8_t *positions) {
    int found = 0;
    if (set->is_range) {
        for (int i = 0; i < count; i++)
            if (rowset_has(set, first + i)) positions[found++] = (uint8_t)i;
        return found;
    }
    const int64_t *member = set->rowids.items, *end = member + set->rowids.count;
    member += count_below(member, set->rowids.count, sizeof *member, first);
    for (; member < end && *member < first + count; member++)
        positions[found++] = (uint8_t)(*member - first);
    return found;
}

void rowset_free(RowSet *set) {
    array_free(&set->rowids);
    deallocate(set->bits);
    *set = (RowSet){0};
}
