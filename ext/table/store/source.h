/* Where an index reads the vectors of its column. Each kind of source begins with this struct. */
#pragma once

#include "base/array.h"
#include "kernel/element_type.h"
#include "sqlite/vector.h"

typedef struct VectorSource VectorSource;

typedef bool VectorVisitor(void *context, int64_t rowid, const float *vector, Error *error);

/* A place in a log of the rows that have changed. */
typedef struct {
    int64_t number, stamp;
} LogMark;

/* How far the stored index lags behind a source that other programs write. */
typedef struct {
    enum {
        BACKLOG_LOGGED,  /* it lacks the rows that are logged after `first` */
        BACKLOG_ALL,     /* the index is unusable, but `last` changes with every write */
        BACKLOG_UNKNOWN, /* the index is unusable, and writes cannot be detected */
    } kind;
    LogMark first, last;
} Backlog;

/* The vectors are float32, and are valid until the source's next call. */
typedef struct {
    /* NULL if the row has no vector, or on failure. */
    const float *(*read)(VectorSource *source, int64_t rowid, Error *error);

    /* Visits every vector in order of rowid, for as long as `visit` returns true. */
    bool (*each)(VectorSource *source, VectorVisitor *visit, void *context, Error *error);

    void (*close)(VectorSource *source);

    /* These two are NULL if every write to the source updates the index too. The second adds the
     * rowids that were logged after a mark. It is false if that mark is not in the log, or on
     * failure. */
    bool (*backlog)(VectorSource *source, int64_t epoch, Backlog *backlog, Error *error);
    bool (*changed_since)(VectorSource *source, LogMark mark, Rowids *rowids, Error *error);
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

/* Whether a row's stored code may be that of a vector which it no longer has. */
static inline bool source_can_lag(const VectorSource *source) {
    return source->methods->backlog != NULL;
}

/* Reads a vector that the user gave, which must have the column's type and dimension. */
bool source_accept(const VectorSource *source, Vector *vector, sqlite3_value *value, Error *error);

/* Reading does not look at the elements; this fails unless they are finite. */
bool source_check(const VectorSource *source, int64_t rowid, const float *vector, Error *error);

/* Fails, saying how a row's vector is damaged. */
bool fail_damaged_vector(int64_t rowid, const char *how, Error *error);
