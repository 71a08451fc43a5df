#include "table/query.h"

#include "base/text.h"
#include "format/expression.h"
#include "kernel/arithmetic.h"
#include "search/rowset.h"
#include "sqlite/vector.h"
#include "table/columns.h"
#include "table/vectors.h"

#include <math.h>

Query query_unbounded(void) {
    return (Query){
        .k = SIZE_MAX, .distance = {-INFINITY, INFINITY}, .similarity = {-INFINITY, INFINITY}};
}

static bool has_direction(const Table *table, const float *vector) {
    return table->declaration.metric != METRIC_COSINE ||
           vector_norm(vector, table->declaration.dim) > 0;
}

static bool set_vector(Query *query, const Table *table, const float *vector, Error *error) {
    if (!has_direction(table, vector))
        return fail(error, ERROR_INPUT,
                    "the query is all zeros, which has no cosine with anything");
    return buffer_append(&query->vector, vector, (size_t)table->declaration.dim * sizeof *vector,
                         error);
}

static bool read_vector(Query *query, const Table *table, sqlite3_value *value, Error *error) {
    Vector vector = {0};
    bool ok = vectors_accept(table, &vector, value, error) &&
              set_vector(query, table, vector.values, error);
    vector_free(&vector);
    return ok;
}

/* Reads the vector of a row that the query names, and leaves that row out of the results. NULL if
 * it has no usable vector, or on failure. */
static const float *name_row(Query *query, Table *table, int64_t rowid, Error *error) {
    const float *vector = vectors_read(table, rowid, error);
    bool usable =
        vector && vectors_check(table, rowid, vector, error) && has_direction(table, vector);
    return usable && rowids_add(&query->excluded, rowid, error) ? vector : NULL;
}

static bool read_key(Query *query, Table *table, int column, sqlite3_value *value, Error *error) {
    Value key;
    int64_t rowid;
    if (!value_borrow(value, &key, error) || !columns_find(table, column, key, &rowid, error))
        return !failed(error);
    const float *vector = name_row(query, table, rowid, error);
    return vector ? set_vector(query, table, vector, error) : !failed(error);
}

/* The likeliest reason why a key is unknown, to end the error with. */
static const char *advice_on_key(const Declaration *declaration, Value key) {
    bool sign = false, digit = false, blank = false;
    for (const char *at = key.bytes, *end = at + key.size; at < end; at++) {
        sign |= *at == '+' || *at == '-';
        digit |= is_digit(*at);
        blank |= is_blank(*at);
    }
    if (sign && !digit) return "; if it is a sum, each sign needs a space on both sides";
    if (blank) return "; to search for a text, MATCH its vector, as from vec_embed";
    if (declaration->key == ROWID) return "; it has no TEXT PRIMARY KEY, so its keys are rowids";
    return "; training drops rare words, and by default makes all lower-case (see vec_tokens)";
}

static const float *name_key(Query *query, Table *table, Value key, Error *error) {
    int64_t rowid;
    bool found = columns_find(table, table->declaration.key, key, &rowid, error);
    const float *vector = found ? name_row(query, table, rowid, error) : NULL;
    if (!vector)
        fail(error, ERROR_INPUT, "the key \"%.*s\" %s%s", (int)MIN(key.size, 200),
             (const char *)key.bytes, found ? "has no usable vector" : "is not in the table",
             found ? "" : advice_on_key(&table->declaration, key));
    return vector;
}

static bool sum_terms(Query *query, Table *table, Expression *terms, VectorSum *sum, Error *error) {
    int dim = table->declaration.dim;
    while (expression_next(terms, error)) {
        const float *vector =
            name_key(query, table, TEXT_OF(terms->key.bytes, terms->key.size), error);
        if (!vector) return false;
        double length = table->declaration.metric == METRIC_COSINE ? vector_norm(vector, dim) : 1;
        if (!vector_sum_add(sum, vector, dim, terms->sign / length, error)) return false;
    }
    return !failed(error);
}

static bool read_sum(Query *query, Table *table, const char *text, size_t length, Error *error) {
    Expression terms = expression_start(text, length);
    VectorSum sum = {0};
    float *vector = allocate((size_t)table->declaration.dim, sizeof *vector, error);
    bool ok = vector && sum_terms(query, table, &terms, &sum, error) &&
              vector_sum_read(&sum, 1, vector, error) && set_vector(query, table, vector, error);
    deallocate(vector);
    vector_sum_free(&sum);
    buffer_free(&terms.key);
    return ok;
}

/* A key such as [CLS] also starts with a bracket, but a letter follows it. */
static bool looks_like_json(const char *text, size_t length) {
    const char *end = text + length, *at = skip_blanks(skip_byte_order_mark(text, end), end);
    return at < end && *at == '[' && !is_letter(at[1]);
}

static bool read_expression(Query *query, Table *table, sqlite3_value *value, Error *error) {
    if (!values_copy(&query->expression, value, error)) return false;
    int64_t rowid;
    if (columns_find(table, table->declaration.key, values_get(&query->expression, 0), &rowid,
                     error)) {
        const float *vector = name_row(query, table, rowid, error);
        if (vector) return set_vector(query, table, vector, error);
    }
    if (failed(error)) return false;
    if (value_is_blob(value)) return read_vector(query, table, value, error);
    size_t length;
    const char *text = value_text(value, &length, error);
    return text && (looks_like_json(text, length) ? read_vector(query, table, value, error)
                                                  : read_sum(query, table, text, length, error));
}

static bool read_k(Query *query, sqlite3_value *value, Error *error) {
    int64_t k;
    if (!value_integer(value, "k", &k, error)) return false;
    query->k = (size_t)MIN((uint64_t)k, SIZE_MAX - 1);
    return k >= 0 || fail(error, ERROR_INPUT, "k must not be negative");
}

/* Applies a comparison to the bounds. Text and blobs are greater than every number. */
static void narrow(Bounds *bounds, const Term *term, sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    double limit =
        type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : INFINITY;
    if (term->op == SQLITE_INDEX_CONSTRAINT_LT) limit = nextafter(limit, -INFINITY);
    if (term->op == SQLITE_INDEX_CONSTRAINT_GT) limit = nextafter(limit, INFINITY);
    if (!term_is_lower_bound(term)) bounds->upper = MIN(bounds->upper, limit);
    if (!term_is_upper_bound(term)) bounds->lower = MAX(bounds->lower, limit);
}

static bool read_term(Query *query, Table *table, const Term *term, sqlite3_value *value,
                      Error *error) {
    switch (term->role) {
    case ROLE_VECTOR: return read_vector(query, table, value, error);
    case ROLE_KEY: return read_key(query, table, term->column, value, error);
    case ROLE_EXPRESSION: return read_expression(query, table, value, error);
    case ROLE_K: return read_k(query, value, error);
    case ROLE_RECALL:
        return value_number(value, "recall", &query->recall, error) &&
               check_recall(query->recall, error);
    case ROLE_DISTANCE: narrow(&query->distance, term, value); return true;
    case ROLE_SIMILARITY: narrow(&query->similarity, term, value); return true;
    case ROLE_LIMIT:
    case ROLE_FILTER:
    case ROLE_NONE:
    case ROLE_AFTER_CUT:
    case ROLE_MISTAKEN: break;
    }
    return true;
}

/* A negative LIMIT means none, and a negative OFFSET zero. */
static size_t read_limit_hint(const Plan *plan, sqlite3_value **arguments) {
    int64_t limit = 0, offset = 0;
    for (int i = 0; i < plan->count; i++) {
        if (plan->terms[i].op == SQLITE_INDEX_CONSTRAINT_LIMIT)
            limit = sqlite3_value_int64(arguments[i]);
        if (plan->terms[i].op == SQLITE_INDEX_CONSTRAINT_OFFSET)
            offset = sqlite3_value_int64(arguments[i]);
    }
    if (limit <= 0) return 0;
    return (size_t)MIN((uint64_t)limit + (uint64_t)MAX(offset, 0), INT32_MAX);
}

bool query_read(Query *query, Table *table, const Plan *plan, sqlite3_value **arguments,
                Error *error) {
    *query = query_unbounded();
    query->by_similarity = plan->order == ORDER_DESCENDING;
    query->limit_hint = read_limit_hint(plan, arguments);
    for (int i = 0; i < plan->count; i++) {
        const Term *term = &plan->terms[i];
        if (term->role != ROLE_FILTER && value_is_null(arguments[i])) {
            query->vector.size = 0; /* a comparison with NULL is never true */
            break;
        }
        if (!read_term(query, table, term, arguments[i], error)) break;
    }
    return !failed(error);
}

static bool same_bounds(Bounds a, Bounds b) {
    return a.lower == b.lower && a.upper == b.upper;
}

bool query_equal(const Query *a, const Query *b) {
    return a->k == b->k && a->recall == b->recall && a->by_similarity == b->by_similarity &&
           same_bounds(a->distance, b->distance) && same_bounds(a->similarity, b->similarity) &&
           buffer_equal(&a->vector, &b->vector) && buffer_equal(&a->excluded, &b->excluded) &&
           values_equal(&a->expression, &b->expression);
}

void query_free(Query *query) {
    buffer_free(&query->vector);
    buffer_free(&query->excluded);
    values_free(&query->expression);
}
