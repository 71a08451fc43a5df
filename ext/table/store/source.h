/* Where an index reads the vectors of its column. Each kind of source begins with this struct. */
#pragma once

#include "kernel/element_type.h"
#include "sqlite/vector.h"

typedef struct VectorSource VectorSource;

typedef bool VectorVisitor(void *context, int64_t rowid, const float *vector, Error *error);

/* The vectors are float32, and are valid until the source's next call. */
typedef struct {
    /* NULL if the row has no vector, or on failure. */
    const float *(*read)(VectorSource *source, int64_t rowid, Error *error);

    /* Visits every vector in order of rowid, for as long as `visit` returns true. */
    bool (*each)(VectorSource *source, VectorVisitor *visit, void *context, Error *error);

    void (*close)(VectorSource *source);
} SourceMethods;

struct VectorSource {
    const SourceMethods *methods;
    const char *column; /* its name */
    ElementType element;
    int dim; /* 0 while a float[] column has had no vector */
};

static inline const float *source_read(VectorSource *source, int64_t rowid, Error *error) {
    return source->methods->read(source, rowid, error);
}

static inline bool source_each(VectorSource *source, VectorVisitor *visit, void *context,
                               Error *error) {
    return source->methods->each(source, visit, context, error);
}

/* Reads a vector that the user gave, which must have the column's type and dimension. */
bool source_accept(const VectorSource *source, Vector *vector, sqlite3_value *value, Error *error);

/* Reading does not look at the elements; this fails unless they are finite. */
bool source_check(const VectorSource *source, int64_t rowid, const float *vector, Error *error);

/* Fails, saying how a row's vector is damaged. */
bool fail_damaged_vector(int64_t rowid, const char *how, Error *error);
