/* The arguments of CREATE VIRTUAL TABLE ... USING vec0, read as sqlite-vec reads them, and written
 * again as vecsim's. What sqlite-vec would refuse is passed on as it is, since vecsim may take it.
 */
#pragma once

#include "base/array.h"
#include "sqlite/host.h"

/* Where sqlite-vec keeps a column's values. */
typedef enum {
    FIELD_KEY,
    FIELD_VECTOR,
    FIELD_PARTITION,
    FIELD_AUXILIARY,
    FIELD_METADATA,
    FIELD_UNKNOWN, /* sqlite-vec 0.1.9 could not have made this column */
    FIELD_KINDS,
} FieldKind;

typedef enum { TYPE_TEXT, TYPE_INTEGER, TYPE_BOOLEAN, TYPE_FLOAT, TYPE_BLOB, TYPE_OTHER } FieldType;

typedef struct {
    FieldKind kind;
    FieldType type;
    int number; /* among the fields of its kind */
} Field;

typedef struct {
    ARRAY(char *) texts; /* for xConnect: the three names, the columns, and then the options */
    ARRAY(Field) fields; /* one for each column. The key is the first */
} Arguments;

/* They must be freed even if this fails. */
bool arguments_translate(Arguments *out, int count, const char *const *given, Error *error);
void arguments_free(Arguments *arguments);

/* The SQL type that vecsim gives such a column. */
const char *field_type_name(FieldType type);
