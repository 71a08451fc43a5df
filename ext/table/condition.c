#include "table/condition.h"

#include "search/rowset.h"
#include "table/columns.h"
#include "table/joinindex.h"

#include <string.h>

static bool read_values(Parameter *parameter, sqlite3_value *argument, Error *error) {
    if (!parameter->term.list) return values_copy(&parameter->values, argument, error);
    sqlite3_value *item;
    int code = sqlite3_vtab_in_first(argument, &item);
    for (; code == SQLITE_OK && item; code = sqlite3_vtab_in_next(argument, &item))
        if (!values_copy(&parameter->values, item, error)) return false;
    return host_ok(NULL, code, error);
}

static bool is_number(Value value) {
    return value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT;
}

static bool has_number(const ValueList *values) {
    for (size_t i = 0; i < values_count(values); i++)
        if (is_number(values_get(values, i))) return true;
    return false;
}

typedef struct {
    Condition *condition;
    Table *table;
    bool has_k;
    sqlite3_str *sql;
    JoinKey join;
    bool join_is_indexed;
} Builder;

/* The value of any other expression cannot be told from one that a join gives. */
static bool is_constant(const Term *term, sqlite3_value *argument) {
    return term->literal || sqlite3_value_frombind(argument);
}

/* In a collation other than its own or BINARY, a column is no key. */
static bool is_pick(const Table *table, const Plan *plan, const Term *term,
                    sqlite3_value *argument) {
    return plan->has_k && term->role == ROLE_FILTER && term->op == SQLITE_INDEX_CONSTRAINT_EQ &&
           !term->list && declaration_column(&table->declaration, term->column)->unique &&
           (term->indexed || is_binary(term->collation)) && !is_constant(term, argument);
}

/* How a number compares with stored text depends on the affinity of the expression that gave the
 * number, which a virtual table is not told. Every reading is then allowed, for SQLite to choose.
 * The plain one must do where `k` counts rows, and for `text = 7`, which has to use the index. */
static bool is_ambiguous(const Builder *builder, const Column *column, const Term *term,
                         sqlite3_value *argument, const ValueList *values) {
    if (builder->has_k || column->affinity == AFFINITY_NUMERIC || !has_number(values)) return false;
    return !(column->affinity == AFFINITY_TEXT && term->indexed && term_is_equality(term) &&
             is_constant(term, argument) && sqlite3_value_type(argument) == SQLITE_INTEGER);
}

/* Stored numbers come before all text, so an index still passes them over. */
static void append_other_readings(sqlite3_str *sql, const Term *term, const char *name,
                                  int number) {
    sqlite3_str_appendf(sql, " OR t.\"%w\" >= ''", name);
    if (term->list) return;
    const char *op = term_operator(term);
    sqlite3_str_appendf(sql, " AND (+t.\"%w\" %s ?%d OR t.\"%w\" %s CAST(?%d AS NUMERIC))", name,
                        op, number, name, op, number);
}

/* A needless COLLATE would keep later versions of SQLite from using an index under an OR. */
static void append_comparison(sqlite3_str *sql, const Term *term, const char *name, int number) {
    sqlite3_str_appendf(sql, "t.\"%w\"", name);
    if (!term->indexed) sqlite3_str_appendf(sql, " COLLATE \"%w\"", term->collation);
    if (term->list)
        sqlite3_str_appendf(sql, " IN " VALUES_SQL, number);
    else
        sqlite3_str_appendf(sql, " %s ?%d", term_operator(term), number);
}

static Parameter *add_parameter(Condition *condition, const Term *term) {
    Parameter *parameter = &condition->parameters[condition->count++];
    *parameter = (Parameter){.term = *term};
    return parameter;
}

static void append_valued(Builder *builder, const Column *column, const Term *term,
                          sqlite3_value *argument, Error *error) {
    Parameter *parameter = add_parameter(builder->condition, term);
    int number = builder->condition->count;
    if (!read_values(parameter, argument, error)) return;
    append_comparison(builder->sql, term, column->name, number);
    parameter->any_affinity = is_ambiguous(builder, column, term, argument, &parameter->values);
    if (parameter->any_affinity) append_other_readings(builder->sql, term, column->name, number);
    if (!term_is_equality(term) || term->list || is_constant(term, argument)) return;
    if (term->indexed && !parameter->any_affinity)
        builder->join_is_indexed = true;
    else
        join_key_add(&builder->join, builder->table, term, argument, error);
}

static void append_term(Builder *builder, const Term *term, sqlite3_value *argument, Error *error) {
    const Column *column = declaration_column(&builder->table->declaration, term->column);
    bool first = sqlite3_str_length(builder->sql) == 0;
    builder->condition->rowids_only =
        first && term->column == ROWID && term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    sqlite3_str_appendall(builder->sql, first ? "(" : " AND (");
    if (term_is_null_test(term))
        sqlite3_str_appendf(builder->sql, "t.\"%w\" %s", column->name, term_operator(term));
    else
        append_valued(builder, column, term, argument, error);
    sqlite3_str_appendall(builder->sql, ")");
}

/* The plus keeps SQLite from preferring an index for the rest of the condition. */
static bool narrow_to_join(Condition *condition, Table *table, JoinKey key, Error *error) {
    Term among = {ROLE_FILTER, ROWID, SQLITE_INDEX_CONSTRAINT_EQ, .list = true, .indexed = true};
    Parameter *candidates = add_parameter(condition, &among);
    if (!join_index_find(table, key, &candidates->values, error)) {
        values_free(&candidates->values);
        condition->count--;
        return !failed(error);
    }
    condition->narrowed = true;
    condition->sql =
        sqlite3_mprintf("+(%z) AND rowid IN " VALUES_SQL, condition->sql, condition->count);
    return condition->sql || fail_memory(error);
}

bool condition_read(Condition *condition, Table *table, const Plan *plan, sqlite3_value **arguments,
                    Error *error) {
    *condition = (Condition){0};
    Builder builder = {condition, table, .has_k = plan->has_k};
    for (int i = 0; i < plan->count && !failed(error); i++) {
        const Term *term = &plan->terms[i];
        if (term->role != ROLE_FILTER || is_pick(table, plan, term, arguments[i])) continue;
        if (!builder.sql) {
            condition->parameters = allocate((size_t)plan->count + 1, sizeof(Parameter), error);
            if (!condition->parameters) return false;
            builder.sql = sqlite3_str_new(NULL);
        }
        append_term(&builder, term, arguments[i], error);
    }
    if (builder.sql) condition->sql = host_finish_text(builder.sql, error);
    if (failed(error)) return false;
    return !builder.join.columns || builder.join_is_indexed ||
           narrow_to_join(condition, table, builder.join, error);
}

bool condition_pick(Pick *pick, Table *table, const Plan *plan, sqlite3_value **arguments,
                    Error *error) {
    *pick = (Pick){PICK_ANY, 0};
    for (int i = 0; i < plan->count; i++) {
        const Term *term = &plan->terms[i];
        Value key;
        if (!is_pick(table, plan, term, arguments[i]) || !term->indexed) continue;
        if (!value_borrow(arguments[i], &key, error)) return false;
        Affinity affinity = declaration_column(&table->declaration, term->column)->affinity;
        if (is_number(key) && affinity != AFFINITY_NUMERIC) continue;
        bool found = columns_find(table, term->column, key, &pick->rowid, error);
        pick->kind = found ? PICK_ONE : PICK_NONE;
        break;
    }
    return !failed(error);
}

bool condition_bind(const Condition *condition, sqlite3_stmt *statement, Error *error) {
    for (int i = 0; statement && i < condition->count; i++) {
        const Parameter *parameter = &condition->parameters[i];
        if (parameter->term.list)
            values_bind(statement, i + 1, &parameter->values, error);
        else
            value_bind(statement, i + 1, values_get(&parameter->values, 0), error);
    }
    return !failed(error);
}

bool condition_rowids(const Condition *condition, Buffer *rowids, Error *error) {
    const ValueList *values = &condition->parameters[0].values;
    for (size_t i = 0; i < values_count(values); i++) {
        Value value = values_get(values, i);
        if (value.type == SQLITE_NULL) continue;
        if (value.type != SQLITE_INTEGER || !rowids_add(rowids, value.integer, error)) return false;
    }
    return true;
}

bool condition_equal(const Condition *a, const Condition *b) {
    if (!a->sql || !b->sql) return a->sql == b->sql;
    bool equal = strcmp(a->sql, b->sql) == 0;
    for (int i = 0; equal && i < a->count; i++)
        equal = values_equal(&a->parameters[i].values, &b->parameters[i].values);
    return equal;
}

void condition_free(Condition *condition) {
    for (int i = 0; i < condition->count; i++) values_free(&condition->parameters[i].values);
    free(condition->parameters);
    sqlite3_free(condition->sql);
    *condition = (Condition){0};
}
