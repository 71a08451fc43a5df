#include "table/query/query.h"

#include "base/text.h"
#include "codes/space.h"
#include "format/expression.h"
#include "kernel/arithmetic.h"

#include <math.h>

typedef struct {
    Query *query;
    Rows *rows;
    Index *index;
} Reader;

Query query_unbounded(void) {
    return (Query){
        .k = SIZE_MAX, .distance = {-INFINITY, INFINITY}, .similarity = {-INFINITY, INFINITY}};
}

static bool set_vector(const Reader *reader, const float *vector, Error *error) {
    if (!has_distance(reader->index->metric, vector, index_dim(reader->index)))
        return fail(error, ERROR_INPUT,
                    "the query is all zeros, which has no cosine with anything");
    return array_append(&reader->query->vector, vector, (size_t)index_dim(reader->index), error);
}

static bool read_vector(const Reader *reader, sqlite3_value *value, Error *error) {
    if (index_dim(reader->index) == 0) return true; /* a float[] column with no vector yet */
    Vector vector = {0};
    bool ok = source_accept(reader->index->vectors, &vector, value, error) &&
              set_vector(reader, vector.values, error);
    vector_free(&vector);
    return ok;
}

bool query_read_vector(Query *query, Index *index, sqlite3_value *value, Error *error) {
    return read_vector(&(Reader){query, .index = index}, value, error);
}

/* Reads the vector of a row that the query names, and leaves that row out of the results. NULL if
 * it has no usable vector, or on failure. */
static const float *name_row(const Reader *reader, int64_t rowid, Error *error) {
    const float *vector = source_read(reader->index->vectors, rowid, error);
    bool usable = vector && source_check(reader->index->vectors, rowid, vector, error) &&
                  has_distance(reader->index->metric, vector, index_dim(reader->index));
    return usable && array_push(&reader->query->excluded, rowid, error) ? vector : NULL;
}

bool query_read_row(Query *query, Index *index, int64_t rowid, Error *error) {
    Reader reader = {query, .index = index};
    const float *vector = name_row(&reader, rowid, error);
    return vector ? set_vector(&reader, vector, error) : !failed(error);
}

static bool read_key(const Reader *reader, int column, sqlite3_value *value, Error *error) {
    Value key;
    int64_t rowid;
    if (!value_borrow(value, &key, error) || !rows_find(reader->rows, column, key, &rowid, error))
        return !failed(error);
    return query_read_row(reader->query, reader->index, rowid, error);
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

static const float *name_key(const Reader *reader, Value key, Error *error) {
    int64_t rowid;
    bool found = rows_find(reader->rows, reader->rows->declaration->key, key, &rowid, error);
    const float *vector = found ? name_row(reader, rowid, error) : NULL;
    if (!vector)
        fail(error, ERROR_INPUT, "the key \"%.*s\" %s%s", (int)MIN(key.size, 200),
             (const char *)key.bytes, found ? "has no usable vector" : "is not in the table",
             found ? "" : advice_on_key(reader->rows->declaration, key));
    return vector;
}

static bool sum_terms(const Reader *reader, Expression *terms, VectorSum *sum, Error *error) {
    int dim = index_dim(reader->index);
    while (expression_next(terms, error)) {
        const float *vector = name_key(reader, TEXT_OF(terms->key.bytes, terms->key.size), error);
        if (!vector) return false;
        double length = metric_normalises(reader->index->metric) ? vector_norm(vector, dim) : 1;
        if (!vector_sum_add(sum, vector, dim, terms->sign / length, error)) return false;
    }
    return !failed(error);
}

/* A sum of int8 vectors may be any point, but the Hamming distance is only between bits. */
static bool check_sum(const Reader *reader, const float *sum, Error *error) {
    return reader->index->metric != METRIC_HAMMING ||
           elements_check(ELEMENT_BIT, sum, index_dim(reader->index), error) ||
           advise(error, "; the sum of these keys is no bit vector");
}

static bool read_sum(const Reader *reader, const char *text, size_t length, Error *error) {
    Expression terms = expression_start(text, length);
    VectorSum sum = {0};
    float *vector = allocate((size_t)index_dim(reader->index), sizeof *vector, error);
    bool ok = vector && sum_terms(reader, &terms, &sum, error) &&
              vector_sum_read(&sum, 1, vector, error) && check_sum(reader, vector, error) &&
              set_vector(reader, vector, error);
    deallocate(vector);
    vector_sum_free(&sum);
    buffer_free(&terms.key);
    return ok;
}

/* A key such as [CLS] also starts with a bracket, but a letter follows it. */
static bool looks_like_json(const char *text, size_t length) {
    const char *end = text + length, *at = skip_blanks(skip_byte_order_mark(text, end), end);
    return at < end && (*at == '[' || *at == '{') && !is_letter(at[1]);
}

static bool read_expression(const Reader *reader, sqlite3_value *value, Error *error) {
    if (!values_copy(&reader->query->expression, value, error)) return false;
    int64_t rowid;
    if (rows_find(reader->rows, reader->rows->declaration->key,
                  values_get(&reader->query->expression, 0), &rowid, error)) {
        const float *vector = name_row(reader, rowid, error);
        if (vector) return set_vector(reader, vector, error);
    }
    if (failed(error)) return false;
    if (value_is_blob(value)) return read_vector(reader, value, error);
    size_t length;
    const char *text = value_text(value, &length, error);
    return text && (looks_like_json(text, length) ? read_vector(reader, value, error)
                                                  : read_sum(reader, text, length, error));
}

bool query_read_k(size_t *limit, sqlite3_value *value, Error *error) {
    int64_t k;
    if (!value_integer(value, "k", &k, error)) return false;
    *limit = (size_t)MIN((uint64_t)k, SIZE_MAX - 1);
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

/* The greatest double that rounds to a float32 of at most `limit`. */
static double before_rounding(double limit) {
    float most = (float)limit > limit ? nextafterf((float)limit, -INFINITY) : (float)limit;
    double middle = ((double)most + nextafterf(most, INFINITY)) / 2;
    return (float)middle > most ? nextafter(middle, -INFINITY) : middle;
}

static bool read_term(const Reader *reader, const Term *term, sqlite3_value *value, Error *error) {
    Query *query = reader->query;
    switch (term->role) {
    case ROLE_VECTOR: return read_vector(reader, value, error);
    case ROLE_KEY: return read_key(reader, term->column, value, error);
    case ROLE_EXPRESSION: return read_expression(reader, value, error);
    case ROLE_K: return query_read_k(&query->k, value, error);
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

bool query_read(Query *query, Rows *rows, Index *index, const Plan *plan, sqlite3_value **arguments,
                Error *error) {
    Reader reader = {query, rows, index};
    *query = query_unbounded();
    query->by_similarity = plan->key_count > 0 && plan->keys[0].descending;
    query->limit_hint = plan->drained ? INT32_MAX : read_limit_hint(plan, arguments);
    for (int i = 0; i < plan->count; i++) {
        const Term *term = &plan->terms[i];
        if (term->role != ROLE_FILTER && value_is_null(arguments[i])) {
            query->vector.count = 0; /* a comparison with NULL is never true */
            break;
        }
        if (!read_term(&reader, term, arguments[i], error)) break;
    }
    if (rows->declaration->dialect == DIALECT_VEC0) /* its distances are given as float32 */
        query->distance = (Bounds){-before_rounding(-query->distance.lower),
                                   before_rounding(query->distance.upper)};
    return !failed(error);
}

static bool same_bounds(Bounds a, Bounds b) {
    return a.lower == b.lower && a.upper == b.upper;
}

bool query_equal(const Query *a, const Query *b) {
    return a->k == b->k && a->recall == b->recall && a->by_similarity == b->by_similarity &&
           same_bounds(a->distance, b->distance) && same_bounds(a->similarity, b->similarity) &&
           array_equal(&a->vector, &b->vector) && array_equal(&a->excluded, &b->excluded) &&
           values_equal(&a->expression, &b->expression);
}

void query_free(Query *query) {
    array_free(&query->vector);
    array_free(&query->excluded);
    values_free(&query->expression);
}
