#include "table/store/source.h"

#include "kernel/arithmetic.h"

bool source_accept(const VectorSource *source, Vector *vector, sqlite3_value *value, Error *error) {
    if (!vector_read_as(vector, source->element, source->dim, value, error)) return false;
    if (vector->dim == source->dim) return true;
    if (!element_is_float(source->element))
        return fail(error, ERROR_INPUT,
                    "dimensions differ: %d and %d; the column \"%.60s\" is %s[%d], which takes a "
                    "JSON array or a blob of %zu bytes",
                    source->dim, vector->dim, source->column, element_name(source->element),
                    source->dim, elements_size(source->element, source->dim));
    return check_same_dim(source->dim, vector->dim, error) ||
           advise(error, "; the column \"%.60s\" is declared with %d", source->column, source->dim);
}

bool source_check(const VectorSource *source, int64_t rowid, const float *vector, Error *error) {
    return vector_find_nonfinite(vector, source->dim) < 0 ||
           fail_damaged_vector(rowid, "is not finite", error);
}

bool fail_damaged_vector(int64_t rowid, const char *how, Error *error) {
    return fail(error, ERROR_CORRUPT,
                "the table is damaged: the vector of rowid %lld %s; set it anew", (long long)rowid,
                how);
}
