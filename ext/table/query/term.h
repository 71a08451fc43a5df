/* What each of a statement's constraints means to the table. */
#pragma once

#include "table/schema/declaration.h"

typedef enum {
    ROLE_NONE,       /* it is left to SQLite */
    ROLE_VECTOR,     /* embedding MATCH ? */
    ROLE_KEY,        /* id MATCH ? */
    ROLE_EXPRESSION, /* t(?) */
    ROLE_K,
    ROLE_RECALL,
    ROLE_LIMIT,      /* LIMIT or OFFSET */
    ROLE_DISTANCE,   /* a bound on the distance */
    ROLE_SIMILARITY, /* a bound on the similarity */
    ROLE_FILTER,     /* a condition on a declared column or the rowid */
    ROLE_AFTER_CUT,  /* a comparison that the table cannot make, so that `k` would not count it */
    ROLE_MISTAKEN,   /* k < ? */
} Role;

/* One constraint. Those that a plan takes are the arguments of xFilter. */
typedef struct {
    Role role;
    int column;
    int op;       /* SQLITE_INDEX_CONSTRAINT_EQ and so on */
    bool list;    /* an IN, handed over whole */
    bool literal; /* its value was known when the statement was planned */
    bool indexed; /* the shadow table has an index in its collation */
    char collation[64];
} Term;

/* Sets the role, the column and the op, and leaves the rest zeroed. */
Term term_of(const Declaration *declaration, int column, int op);

/* The number of the vector column that a query searches. A key or an expression means the first. */
static inline int term_vector(const Term *term, const Declaration *declaration) {
    return term->role == ROLE_VECTOR ? declaration->columns[term->column].vector : 0;
}

/* Sets a filter's collation, and with it `indexed`. False if the name is too long. */
bool term_set_collation(Term *term, const Column *column, const char *collation);

/* The SQL for its op, or NULL if the table has no use for that op. */
const char *term_operator(const Term *term);

/* Moves past the SQL of an op that the text starts with, and returns the op; or 0. */
int term_read_operator(const char **text);

static inline bool term_is_query(const Term *term) {
    return term->role == ROLE_VECTOR || term->role == ROLE_KEY || term->role == ROLE_EXPRESSION;
}

/* Whether it decides which rows a search may give. */
static inline bool term_is_condition(const Term *term) {
    return term->role == ROLE_FILTER || term->role == ROLE_DISTANCE ||
           term->role == ROLE_SIMILARITY;
}

static inline bool term_is_equality(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_EQ || term->op == SQLITE_INDEX_CONSTRAINT_IS;
}

static inline bool term_is_inequality(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_NE || term->op == SQLITE_INDEX_CONSTRAINT_ISNOT;
}

static inline bool term_is_lower_bound(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_GT || term->op == SQLITE_INDEX_CONSTRAINT_GE;
}

static inline bool term_is_upper_bound(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_LT || term->op == SQLITE_INDEX_CONSTRAINT_LE;
}

static inline bool term_is_range(const Term *term) {
    return term_is_lower_bound(term) || term_is_upper_bound(term);
}

static inline bool term_is_null_test(const Term *term) {
    return term->op == SQLITE_INDEX_CONSTRAINT_ISNULL ||
           term->op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL;
}

/* Whether its value is neither a literal nor a parameter. SQLite does not say what it is then: an
 * expression such as 3 + 0, a subquery and another table's column all look alike. */
static inline bool term_is_computed(const Term *term, sqlite3_value *argument) {
    return !term->literal && !term_is_null_test(term) && !sqlite3_value_frombind(argument);
}

/* Whether it is `key = value`, on the key or a UNIQUE column. */
static inline bool term_names_one_row(const Term *term, const Declaration *declaration) {
    return term->role == ROLE_FILTER && term->op == SQLITE_INDEX_CONSTRAINT_EQ && !term->list &&
           declaration_column(declaration, term->column)->unique;
}
