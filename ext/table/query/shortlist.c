#include "table/query/shortlist.h"

#include "codes/sketch.h"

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
static bool find_range(const Rows *rows, const Condition *condition, int column, MarkRange *range) {
    const Column *declared = &rows->declaration->columns[column];
    bool has_index = declared->unique || (declared->indexed && !rows->elsewhere);
    bool found = false;
    *range = (MarkRange){NULL_MARK + 1, UINT32_MAX};
    for (int i = 0; i < condition->count && !has_index; i++)
        if (condition->comparisons[i].term.column == column)
            found |= narrow(range, &condition->comparisons[i]);
    return found;
}

static Sketch *read_sketch(Rows *rows, int column, Error *error) {
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, rows_select_one(rows, column), error);
    Rowids rowids = {0};
    ARRAY(uint32_t) marks = {0};
    Value value;
    while (host_step(statement, error) &&
           value_borrow(sqlite3_column_value(statement, 1), &value, error)) {
        array_push(&rowids, sqlite3_column_int64(statement, 0), error);
        array_push(&marks, mark_of(value), error);
    }
    sql_give_back(rows->shadows, statement);
    Sketch *sketch =
        failed(error) ? NULL : sketch_new(rowids.items, marks.items, rowids.count, error);
    array_free(&rowids);
    array_free(&marks);
    return sketch;
}

static const Sketch *find_sketch(Rows *rows, Snapshot *snapshot, int column, Error *error) {
    const Sketch *cached = cache_get(&snapshot->sketches[column]);
    if (cached || snapshot->column_scans < SCANS_PER_SKETCH ||
        !cache_make_room(sketch_memory(snapshot->rows)))
        return cached;
    Sketch *sketch = read_sketch(rows, column, error);
    return sketch ? cache_keep(&snapshot->sketches[column], &sketch->shared) : NULL;
}

bool shortlist_rows(Rows *rows, Snapshot *snapshot, const Condition *condition, Rowids *rowids,
                    Error *error) {
    if (rows->elsewhere && !rows->stamped) return false;
    for (int column = 0; column < MIN(rows->declaration->count, MOST_SKETCHES); column++) {
        MarkRange range;
        if (!find_range(rows, condition, column, &range)) continue;
        const Sketch *sketch = find_sketch(rows, snapshot, column, error);
        if (sketch && sketch_select(sketch, range, sketch->rows / LONGEST_SHARE, rowids, error))
            return true;
    }
    return false;
}
