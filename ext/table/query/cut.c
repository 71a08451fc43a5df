#include "table/query/cut.h"

#include "base/checksum.h"
#include "sqlite/values.h"

/* A bound that only ends the search leaves the same rows before the cut as after it. */
static bool only_ends_search(const Term *term) {
    return (term->role == ROLE_DISTANCE && term_is_upper_bound(term)) ||
           (term->role == ROLE_SIMILARITY && term_is_lower_bound(term));
}

/* The checksum that an argument belongs to, or NULL if a change in it would mean nothing. */
static uint64_t *checksum_for(CutHistory *search, const Plan *plan, const Declaration *declaration,
                              const Term *term) {
    if (term_names_one_row(term, declaration)) return plan->joins.key ? NULL : &search->keys;
    if (plan->joins.query || term->role == ROLE_LIMIT || only_ends_search(term)) return NULL;
    return term_is_condition(term) ? &search->conditions : &search->query;
}

static void add_value(uint64_t *sum, Value value) {
    uint64_t seed = *sum + (uint64_t)value.type;
    *sum = value_has_bytes(value) ? checksum(value.bytes, value.size, seed)
                                  : checksum(&value.integer, sizeof value.integer, seed);
}

static void add_argument(uint64_t *sum, const Term *term, sqlite3_value *argument, Error *error) {
    Value value;
    if (!term->list) {
        if (value_borrow(argument, &value, error)) add_value(sum, value);
        return;
    }
    ValueList list = {0};
    values_copy_in(&list, argument, error);
    for (size_t i = 0; i < values_count(&list); i++) add_value(sum, values_get(&list, i));
    values_free(&list);
}

static bool has_changeable_condition(const Plan *plan) {
    for (const Term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term_is_condition(term) && !term->literal) return true;
    return false;
}

bool cut_check(CutHistory *history, Plan *plan, const Declaration *declaration,
               sqlite3_value **arguments, Error *error) {
    if (!plan->has_k || declaration->dialect == DIALECT_VEC0 || !has_changeable_condition(plan))
        return true;
    CutHistory previous = *history;
    *history = (CutHistory){.seen = true};
    for (int i = 0; i < plan->count; i++) {
        uint64_t *sum = checksum_for(history, plan, declaration, &plan->terms[i]);
        if (sum && !plan->terms[i].literal) add_argument(sum, &plan->terms[i], arguments[i], error);
    }
    if (failed(error) || !previous.seen) return !failed(error);
    plan->joins.query |= history->query != previous.query;
    bool ambiguous = history->keys != previous.keys ||
                     (!plan->joins.query && history->conditions != previous.conditions);
    return !ambiguous || fail(error, ERROR_INPUT,
                              "k could apply before or after a condition whose value comes from "
                              "another table: " LIMIT_ADVICE);
}
