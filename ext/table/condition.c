#include "table/condition.h"

#include "search/rowset.h"

#include <string.h>

static bool read_values(Parameter *parameter, sqlite3_value *argument, Error *error) {
    if (!parameter->term.list) return values_copy(&parameter->values, argument, error);
    sqlite3_value *item;
    int code = sqlite3_vtab_in_first(argument, &item);
    for (; code == SQLITE_OK && item; code = sqlite3_vtab_in_next(argument, &item))
        if (!values_copy(&parameter->values, item, error)) return false;
    return host_ok(NULL, code, error);
}

static bool has_number(const ValueList *values) {
    for (size_t i = 0; i < values_count(values); i++) {
        int type = values_get(values, i).type;
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) return true;
    }
    return false;
}

/* How a number compares with stored text depends on the affinity of the expression that gave the
 * number, which a virtual table is not told. Every reading is then allowed, for SQLite to choose.
 */
static void append_any_affinity(sqlite3_str *sql, const Term *term, const char *name, int number) {
    if (term->list) {
        sqlite3_str_appendf(sql, " OR typeof(t.\"%w\") = 'text'", name);
        return;
    }
    const char *op = plan_operator(term->op);
    sqlite3_str_appendf(sql, " OR +t.\"%w\" COLLATE \"%w\" %s ?%d", name, term->collation, op,
                        number);
    sqlite3_str_appendf(sql, " OR t.\"%w\" %s CAST(?%d AS NUMERIC)", name, op, number);
}

static void append_comparison(sqlite3_str *sql, const Term *term, const char *name, int number) {
    sqlite3_str_appendf(sql, "t.\"%w\"", name);
    if (term->column != ROWID) sqlite3_str_appendf(sql, " COLLATE \"%w\"", term->collation);
    if (term->list)
        sqlite3_str_appendf(sql, " IN " VALUES_SQL, number);
    else
        sqlite3_str_appendf(sql, " %s ?%d", plan_operator(term->op), number);
}

static bool takes_value(const Term *term) {
    return term->op != SQLITE_INDEX_CONSTRAINT_ISNULL &&
           term->op != SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
}

static void append_term(Condition *condition, sqlite3_str *sql, const Column *column,
                        const Term *term, sqlite3_value *argument, bool exact, Error *error) {
    sqlite3_str_appendall(sql, sqlite3_str_length(sql) ? " AND (" : "(");
    if (takes_value(term)) {
        Parameter *parameter = &condition->parameters[condition->count++];
        parameter->term = *term;
        read_values(parameter, argument, error);
        append_comparison(sql, term, column->name, condition->count);
        parameter->any_affinity = !exact && !column->numeric && has_number(&parameter->values);
        if (parameter->any_affinity) append_any_affinity(sql, term, column->name, condition->count);
    } else {
        sqlite3_str_appendf(sql, "t.\"%w\" %s", column->name, plan_operator(term->op));
    }
    sqlite3_str_appendall(sql, ")");
}

bool condition_read(Condition *condition, const Table *table, const Plan *plan,
                    sqlite3_value **arguments, Error *error) {
    *condition = (Condition){0};
    sqlite3_str *sql = NULL;
    for (int i = 0; i < plan->count && !failed(error); i++) {
        const Term *term = &plan->terms[i];
        if (term->role != ROLE_FILTER) continue;
        const Column *column = declaration_column(&table->declaration, term->column);
        bool constant = term->literal || sqlite3_value_frombind(arguments[i]);
        bool equals = term->op == SQLITE_INDEX_CONSTRAINT_EQ;
        /* A join on the key picks among the k nearest; it does not ask for the nearest of one. */
        if (plan->has_k && column->unique && equals && !term->list && !constant) continue;
        condition->rowids_only = !sql && term->column == ROWID && equals;
        if (!sql) {
            condition->parameters = allocate((size_t)plan->count, sizeof(Parameter), error);
            if (!condition->parameters) return false;
            sql = sqlite3_str_new(NULL);
        }
        append_term(condition, sql, column, term, arguments[i], constant || plan->has_k, error);
    }
    if (sql) condition->sql = host_finish_text(sql, error);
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
