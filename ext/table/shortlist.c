#include "table/shortlist.h"

#include "search/rowset.h"
#include "search/sketch.h"
#include "table/columns.h"

enum {
    SCANS_PER_SKETCH = 2, /* making a sketch costs about this many scans */
    LONGEST_SHARE = 64,   /* a scan is quicker than looking up more than one row in this many */
};

static uint32_t mark_of(Value value) {
    switch (value.type) {
    case SQLITE_NULL: return NULL_MARK;
    case SQLITE_INTEGER: return sketch_mark_number((double)value.integer);
    case SQLITE_FLOAT: return sketch_mark_number(value.real);
    default: return sketch_mark_bytes(value.bytes, value.size);
    }
}

/* False if the comparison does not narrow the range. */
static bool narrow(MarkRange *range, const Comparison *comparison) {
    const Term *term = &comparison->term;
    bool equal = term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (!comparison_is_direct(comparison) || !(equal || term_is_range(term))) return false;
    uint32_t mark = mark_of(values_get(&comparison->values, 0));
    if (!term_is_upper_bound(term)) range->least = MAX(range->least, mark);
    if (!term_is_lower_bound(term)) range->greatest = MIN(range->greatest, mark);
    return true;
}

/* The marks that the condition allows in a column. False if it allows any, or there is an index. */
static bool find_range(const Declaration *declaration, const Condition *condition, int column,
                       MarkRange *range) {
    const Column *declared = &declaration->columns[column];
    bool found = false;
    *range = (MarkRange){NULL_MARK + 1, UINT32_MAX};
    for (int i = 0; i < condition->count && !declared->indexed && !declared->unique; i++)
        if (condition->comparisons[i].term.column == column)
            found |= narrow(range, &condition->comparisons[i]);
    return found;
}

static Sketch *read_sketch(Table *table, int column, Error *error) {
    sqlite3_stmt *rows =
        sql_borrow_built(table, columns_select(table, UINT64_C(1) << column), error);
    Buffer rowids = {0}, marks = {0};
    Value value;
    while (host_step(rows, error) &&
           value_borrow(sqlite3_column_value(rows, column + 1), &value, error)) {
        rowids_add(&rowids, sqlite3_column_int64(rows, 0), error);
        buffer_append(&marks, &(uint32_t){mark_of(value)}, sizeof(uint32_t), error);
    }
    sql_give_back(table, rows);
    Sketch *sketch =
        failed(error) ? NULL
                      : sketch_new(BUFFER_ITEMS(int64_t, &rowids), BUFFER_ITEMS(uint32_t, &marks),
                                   BUFFER_COUNT(int64_t, &rowids), error);
    buffer_free(&rowids);
    buffer_free(&marks);
    return sketch;
}

static const Sketch *find_sketch(Table *table, Snapshot *snapshot, int column, Error *error) {
    const Sketch *cached = cache_get(&snapshot->sketches[column]);
    if (cached || snapshot->column_scans < SCANS_PER_SKETCH ||
        !cache_make_room(sketch_memory(snapshot->rows)))
        return cached;
    Sketch *sketch = read_sketch(table, column, error);
    return sketch ? cache_keep(&snapshot->sketches[column], &sketch->shared) : NULL;
}

bool shortlist_rows(Table *table, Snapshot *snapshot, const Condition *condition, Buffer *rowids,
                    Error *error) {
    for (int column = 0; column < MIN(table->declaration.count, MOST_SKETCHES); column++) {
        MarkRange range;
        if (!find_range(&table->declaration, condition, column, &range)) continue;
        const Sketch *sketch = find_sketch(table, snapshot, column, error);
        if (sketch && sketch_select(sketch, range, sketch->rows / LONGEST_SHARE, rowids, error))
            return true;
    }
    return false;
}
