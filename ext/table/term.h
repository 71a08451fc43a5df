/* What each of a statement's conditions means to the table. */
#pragma once

#include "table/declaration.h"

typedef enum {
    ROLE_NONE,       /* SQLite sees to it */
    ROLE_VECTOR,     /* embedding MATCH ? */
    ROLE_KEY,        /* id MATCH ? */
    ROLE_EXPRESSION, /* t(?) */
    ROLE_K,
    ROLE_RECALL,
    ROLE_DISTANCE, /* a comparison with it */
    ROLE_SIMILARITY,
    ROLE_FILTER,    /* a condition on a declared column or the rowid */
    ROLE_AFTER_CUT, /* a comparison that the table cannot make, so that `k` would not count it */
    ROLE_MISTAKEN,  /* k < ? */
} Role;

/* One argument of xFilter. */
typedef struct {
    Role role;
    int column;
    int op;       /* SQLITE_INDEX_CONSTRAINT_EQ and so on */
    bool list;    /* an IN, handed over whole */
    bool literal; /* its value was known when the statement was planned */
    bool indexed; /* the shadow table has an index in its collation */
    char collation[64];
} Term;

/* The role, column and op; the rest is left for term_describe. */
Term term_of(const Declaration *declaration, const struct sqlite3_index_constraint *constraint);

/* Completes the comparison at `at`. If the table cannot make it, its role is ROLE_AFTER_CUT. */
void term_describe(Term *term, const Declaration *declaration, sqlite3_index_info *info, int at,
                   bool has_k);

/* The SQL for its op, or NULL if a filter cannot have that. */
const char *term_operator(const Term *term);

static inline bool term_is_equality(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_EQ || term->op == SQLITE_INDEX_CONSTRAINT_IS;
}

static inline bool term_is_range(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_LT || term->op == SQLITE_INDEX_CONSTRAINT_LE ||
           term->op == SQLITE_INDEX_CONSTRAINT_GT || term->op == SQLITE_INDEX_CONSTRAINT_GE;
}

static inline bool term_is_null_test(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_ISNULL ||
           term->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
}

/* Whether xFilter may get another value for each row of a join, or each item of a row-value IN. */
static inline bool term_may_vary(const Term *term) {
    return !term->literal && !term->list && !term_is_null_test(term);
}
