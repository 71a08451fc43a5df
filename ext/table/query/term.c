#include "table/query/term.h"

#include <string.h>

static const struct {
    int op;
    const char *sql;
} OPERATORS[] = {
    {SQLITE_INDEX_CONSTRAINT_EQ, "="},           {SQLITE_INDEX_CONSTRAINT_NE, "<>"},
    {SQLITE_INDEX_CONSTRAINT_LT, "<"},           {SQLITE_INDEX_CONSTRAINT_LE, "<="},
    {SQLITE_INDEX_CONSTRAINT_GT, ">"},           {SQLITE_INDEX_CONSTRAINT_GE, ">="},
    {SQLITE_INDEX_CONSTRAINT_IS, "IS"},          {SQLITE_INDEX_CONSTRAINT_ISNOT, "IS NOT"},
    {SQLITE_INDEX_CONSTRAINT_ISNULL, "IS NULL"}, {SQLITE_INDEX_CONSTRAINT_ISNOTNULL, "IS NOT NULL"},
    {SQLITE_INDEX_CONSTRAINT_LIKE, "LIKE"},      {SQLITE_INDEX_CONSTRAINT_GLOB, "GLOB"},
    {SQLITE_INDEX_CONSTRAINT_MATCH, "MATCH"},    {SQLITE_INDEX_CONSTRAINT_LIMIT, "LIMIT"},
    {SQLITE_INDEX_CONSTRAINT_OFFSET, "OFFSET"},
};

const char *term_operator(const Term *term) {
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++)
        if (OPERATORS[i].op == term->op) return OPERATORS[i].sql;
    return NULL;
}

/* The longest wins, so that <= is not read as <. */
int term_read_operator(const char **text) {
    int op = 0;
    size_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (**text != *OPERATORS[i].sql) continue;
        size_t length = strlen(OPERATORS[i].sql);
        if (length < longest || strncmp(*text, OPERATORS[i].sql, length) != 0) continue;
        op = OPERATORS[i].op;
        longest = length;
    }
    *text += longest;
    return op;
}

static Role role_of_match(const Declaration *declaration, int column) {
    if (declaration_is_vector(declaration, column)) return ROLE_VECTOR;
    if (column == ROWID || column == declaration->key) return ROLE_KEY;
    return column == declaration->count + HIDDEN_SELF ? ROLE_EXPRESSION : ROLE_NONE;
}

static Role role_of(const Declaration *declaration, const Term *term) {
    if (term->op == SQLITE_INDEX_CONSTRAINT_MATCH) return role_of_match(declaration, term->column);
    if (term->op == SQLITE_INDEX_CONSTRAINT_LIMIT || term->op == SQLITE_INDEX_CONSTRAINT_OFFSET)
        return ROLE_LIMIT;
    if (!term_operator(term)) return ROLE_NONE;
    if (term->column < declaration->count && !declaration_is_vector(declaration, term->column))
        return ROLE_FILTER;
    if (term_is_inequality(term)) return ROLE_AFTER_CUT;
    if (!term_is_equality(term) && !term_is_range(term)) return ROLE_NONE;
    bool equals = term->op == SQLITE_INDEX_CONSTRAINT_EQ;
    switch (term->column - declaration->count) {
    case HIDDEN_SELF: return equals ? ROLE_EXPRESSION : ROLE_NONE;
    case HIDDEN_K: return equals ? ROLE_K : ROLE_MISTAKEN;
    case HIDDEN_RECALL: return equals ? ROLE_RECALL : ROLE_MISTAKEN;
    case HIDDEN_DISTANCE: return ROLE_DISTANCE;
    case HIDDEN_SIMILARITY: return ROLE_SIMILARITY;
    default: return ROLE_AFTER_CUT;
    }
}

Term term_of(const Declaration *declaration, int column, int op) {
    Term term = {.column = declaration_plain_column(declaration, column), .op = op};
    term.role = role_of(declaration, &term);
    if (term.role == ROLE_LIMIT) term.column = ROWID; /* SQLite leaves its column undefined */
    return term;
}

bool term_set_collation(Term *term, const Column *column, const char *collation) {
    size_t size = strlen(collation) + 1;
    if (size > sizeof term->collation) return false;
    memcpy(term->collation, collation, size);
    term->indexed = term->column == ROWID || ((column->unique || column->indexed) &&
                                              !sqlite3_stricmp(collation, column->collation));
    return true;
}
