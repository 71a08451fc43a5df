/* SQL values in C, and vecsim_values, through which a statement reads a list of them. */
#pragma once

#include "base/array.h"
#include "sqlite/row_source.h"

/* An SQL value, which does not own its bytes. */
typedef struct {
    int type; /* SQLITE_INTEGER and so on */
    uint32_t size;
    union {
        int64_t integer;
        double real;
        const void *bytes;
    };
} Value;

#define INTEGER(number) ((Value){SQLITE_INTEGER, .integer = (int64_t)(number)})
#define REAL(number) ((Value){SQLITE_FLOAT, .real = (number)})
#define TEXT_OF(text, length) ((Value){SQLITE_TEXT, (uint32_t)(length), .bytes = (text)})
#define BLOB_OF(start, length) ((Value){SQLITE_BLOB, (uint32_t)(length), .bytes = (start)})
#define NO_VALUE ((Value){.type = SQLITE_NULL})

static inline bool value_has_bytes(Value value) {
    return value.type == SQLITE_TEXT || value.type == SQLITE_BLOB;
}

bool value_borrow(sqlite3_value *source, Value *value, Error *error);
bool value_bind(sqlite3_stmt *statement, int parameter, Value value, Error *error);
void value_return(sqlite3_context *context, Value value);

/* Values, with their own copy of their bytes. A zeroed list is empty. */
typedef struct {
    ARRAY(Value) values;
    Buffer bytes;
} ValueList;

static inline size_t values_count(const ValueList *list) {
    return list->values.count;
}

bool values_add(ValueList *list, Value value, Error *error);
bool values_copy(ValueList *list, sqlite3_value *source, Error *error);
bool values_copy_in(ValueList *list, sqlite3_value *in, Error *error); /* xFilter's IN list */
Value values_get(const ValueList *list, size_t index);
bool values_equal(const ValueList *a, const ValueList *b);
void values_free(ValueList *list);

/* The right side of an IN, with the number of a parameter for values_bind. The plus leaves the
 * values without affinity, as bound ones are. */
#define VALUES_SQL "(SELECT +value FROM vecsim_values(?%d))"

bool values_bind(sqlite3_stmt *statement, int parameter, const ValueList *list, Error *error);

extern const RowSource VECSIM_VALUES;
