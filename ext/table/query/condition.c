#include "table/query/condition.h"

#include <string.h>

typedef struct {
    Condition *condition;
    Rows *rows;
    const Plan *plan;
    sqlite3_str *sql, *certain;
    Error *error;
} Builder;

/* Its parameter's number is the new count. */
static Comparison *add_comparison(Builder *builder, const Term *term) {
    Comparison *comparison = &builder->condition->comparisons[builder->condition->count++];
    *comparison =
        (Comparison){*term, .column = declaration_column(builder->rows->declaration, term->column)};
    return comparison;
}

static void begin_clause(sqlite3_str *sql) {
    sqlite3_str_appendall(sql, sqlite3_str_length(sql) ? " AND (" : "(");
}

/* Lists the rows in some ranges of the column's index that spell the comparison's number, but
 * not as SQLite itself would. */
static void list_spellings(Rows *rows, const Comparison *comparison, const TextRange *ranges,
                           int count, ValueList *rowids, Error *error) {
    const char *name = comparison->column->name;
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, " WHERE t.\"%w\" >= ?2 AND t.\"%w\" < ?3", name, name);
    sqlite3_str_appendf(sql, " AND t.\"%w\" <> ?1 AND t.\"%w\" = CAST(?1 AS NUMERIC)", name, name);
    sqlite3_stmt *statement = sql_borrow_built(rows->shadows, sql, error);
    if (statement) value_bind(statement, 1, values_get(&comparison->values, 0), error);
    for (const TextRange *range = ranges; range < ranges + count && !failed(error); range++) {
        value_bind(statement, 2, TEXT_OF(range->first, strlen(range->first)), error);
        value_bind(statement, 3, TEXT_OF(range->end, strlen(range->end)), error);
        while (host_step(statement, error))
            values_add(rowids, INTEGER(sqlite3_column_int64(statement, 0)), error);
        sqlite3_reset(statement);
    }
    sql_give_back(rows->shadows, statement);
}

/* Does the work of comparison_append_possible without a scan, if the index allows that. */
static bool append_by_spellings(Builder *builder, const Comparison *comparison, int parameter) {
    TextRange ranges[MOST_TEXT_RANGES];
    int count = comparison_spellings(comparison, ranges);
    if (count == 0) return false;
    ValueList rowids = {0};
    list_spellings(builder->rows, comparison, ranges, count, &rowids, builder->error);
    comparison_append_certain(builder->sql, comparison, parameter);
    if (values_count(&rowids) == 0) return true;
    Term among = {ROLE_FILTER, ROWID, SQLITE_INDEX_CONSTRAINT_EQ, .list = true};
    add_comparison(builder, &among)->values = rowids;
    sqlite3_str_appendf(builder->sql, " OR rowid IN " VALUES_SQL, builder->condition->count);
    return true;
}

/* Allowing for text would keep a range on an untyped column from following its index in order. The
 * index shows at once if there is none. */
static bool is_range_without_text(Rows *rows, const Comparison *comparison, Error *error) {
    if (comparison->unknown != UNKNOWN_AFFINITY || comparison->column->affinity == AFFINITY_TEXT ||
        !comparison->term.indexed || !term_is_range(&comparison->term))
        return false;
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, " WHERE t.\"%w\" >= ''", comparison->column->name);
    sqlite3_stmt *text = sql_borrow_built(rows->shadows, sql, error);
    bool found = host_step(text, error);
    sql_give_back(rows->shadows, text);
    return !found;
}

static void append_comparison(Builder *builder, const Term *term, sqlite3_value *argument) {
    const Plan *plan = builder->plan;
    Comparison *comparison = add_comparison(builder, term);
    int parameter = builder->condition->count;
    if (!(term->list ? values_copy_in : values_copy)(&comparison->values, argument, builder->error))
        return;
    /* A COLLATE keeps a value from counting as a literal. In a search for each row of a join, a
     * computed value is far more likely to be that row's column. */
    bool may_collate = term_is_computed(term, argument) && !plan->joins.query;
    comparison->unknown = comparison_unknown(comparison, plan->has_k, may_collate);
    if (is_range_without_text(builder->rows, comparison, builder->error))
        comparison->unknown = UNKNOWN_NOTHING;
    if (!append_by_spellings(builder, comparison, parameter))
        comparison_append_possible(builder->sql, comparison, parameter);
    if (!plan->has_k || comparison->unknown == UNKNOWN_NOTHING) return;
    if (!builder->certain) builder->certain = sqlite3_str_new(NULL);
    begin_clause(builder->certain);
    comparison_append_certain(builder->certain, comparison, parameter);
    sqlite3_str_appendall(builder->certain, ")");
}

static void append_filter(Builder *builder, const Term *term, sqlite3_value *argument) {
    const Column *column = declaration_column(builder->rows->declaration, term->column);
    builder->condition->rowids_only = sqlite3_str_length(builder->sql) == 0 &&
                                      term->column == ROWID &&
                                      term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    builder->condition->tests_null |= term_is_null_test(term);
    begin_clause(builder->sql);
    if (term_is_null_test(term))
        sqlite3_str_appendf(builder->sql, "t.\"%w\" %s", column->name, term_operator(term));
    else
        append_comparison(builder, term, argument);
    sqlite3_str_appendall(builder->sql, ")");
}

/* Beside `k`, a join on the key picks among the k nearest rows, so it is left to SQLite. */
static bool is_key_join(const Builder *builder, const Term *term, sqlite3_value *argument) {
    return builder->plan->joins.key && term_names_one_row(term, builder->rows->declaration) &&
           term_is_computed(term, argument);
}

bool condition_read(Condition *condition, Rows *rows, const Plan *plan, sqlite3_value **arguments,
                    Error *error) {
    *condition = (Condition){0};
    Builder builder = {condition, rows, plan, .error = error};
    for (int i = 0; i < plan->count && !failed(error); i++) {
        const Term *term = &plan->terms[i];
        if (term->role != ROLE_FILTER || is_key_join(&builder, term, arguments[i])) continue;
        if (!builder.sql) {
            /* A filter has at most two parameters: its value, and the rowids of other spellings. */
            condition->comparisons = allocate(2 * (size_t)plan->count, sizeof(Comparison), error);
            if (!condition->comparisons) return false;
            builder.sql = sqlite3_str_new(NULL);
        }
        append_filter(&builder, term, arguments[i]);
    }
    if (builder.sql) condition->sql = host_finish_text(builder.sql, error);
    if (builder.certain) condition->certain = host_finish_text(builder.certain, error);
    return !failed(error);
}

bool condition_of_equality(Condition *condition, Rows *rows, int column, sqlite3_value *value,
                           Error *error) {
    const Column *declared = declaration_column(rows->declaration, column);
    *condition = (Condition){.comparisons = allocate(1, sizeof(Comparison), error)};
    if (!condition->comparisons) return false;
    Term term = term_of(rows->declaration, column, SQLITE_INDEX_CONSTRAINT_EQ);
    term_set_collation(&term, declared, declared->collation);
    Comparison *comparison = add_comparison(&(Builder){condition, .rows = rows}, &term);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    comparison_append_certain(sql, comparison, 1);
    condition->sql = host_finish_text(sql, error);
    return values_copy(&comparison->values, value, error);
}

bool condition_bind(const Condition *condition, sqlite3_stmt *statement, Error *error) {
    for (int i = 0; statement && i < condition->count; i++) {
        const Comparison *comparison = &condition->comparisons[i];
        if (comparison->term.list)
            values_bind(statement, i + 1, &comparison->values, error);
        else
            value_bind(statement, i + 1, values_get(&comparison->values, 0), error);
    }
    return !failed(error);
}

bool condition_check_certain(const Condition *condition, Rows *rows, int64_t rowid, Error *error) {
    if (!condition->certain) return true;
    int parameter = condition->count + 1;
    sqlite3_str *sql = rows_select(rows, 0);
    sqlite3_str_appendf(sql, "%s WHERE rowid = ?%d AND %s", rows_by_rowid(rows), parameter,
                        condition->certain);
    sqlite3_stmt *row = sql_borrow_built(rows->shadows, sql, error);
    bool certain = condition_bind(condition, row, error) &&
                   value_bind(row, parameter, INTEGER(rowid), error) && host_step(row, error);
    sql_give_back(rows->shadows, row);
    return certain || fail(error, ERROR_INPUT,
                           "k cannot count the row %lld, which passes a comparison or not by a "
                           "CAST or COLLATE that SQLite hides: " LIMIT_ADVICE,
                           (long long)rowid);
}

bool condition_rowids(const Condition *condition, Rowids *rowids, Error *error) {
    const ValueList *values = &condition->comparisons[0].values;
    for (size_t i = 0; i < values_count(values); i++) {
        Value value = values_get(values, i);
        if (value.type == SQLITE_NULL) continue;
        if (value.type != SQLITE_INTEGER || !array_push(rowids, value.integer, error)) return false;
    }
    return true;
}

bool condition_rowid_range(const Condition *condition, int64_t *least, int64_t *greatest) {
    *least = INT64_MIN;
    *greatest = INT64_MAX;
    for (int i = 0; i < condition->count; i++) {
        const Term *term = &condition->comparisons[i].term;
        if (term->column != ROWID || !term_is_range(term)) return false;
        Value value = values_get(&condition->comparisons[i].values, 0);
        if (value.type != SQLITE_INTEGER || value.integer == INT64_MIN ||
            value.integer == INT64_MAX)
            return false;
        if (term_is_lower_bound(term))
            *least = MAX(*least, value.integer + (term->op == SQLITE_INDEX_CONSTRAINT_GT));
        else
            *greatest = MIN(*greatest, value.integer - (term->op == SQLITE_INDEX_CONSTRAINT_LT));
    }
    return !condition->tests_null;
}

static bool same_sql(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool condition_equal(const Condition *a, const Condition *b) {
    bool equal = same_sql(a->sql, b->sql) && same_sql(a->certain, b->certain);
    for (int i = 0; equal && i < a->count; i++)
        equal = values_equal(&a->comparisons[i].values, &b->comparisons[i].values);
    return equal;
}

void condition_free(Condition *condition) {
    for (int i = 0; i < condition->count; i++) values_free(&condition->comparisons[i].values);
    deallocate(condition->comparisons);
    sqlite3_free(condition->sql);
    sqlite3_free(condition->certain);
    *condition = (Condition){0};
}
