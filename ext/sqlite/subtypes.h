/* A blob does not say what its elements are, so vectors carry their type as an SQL subtype. SQLite
 * keeps that from a function or a column to whatever takes the value next, but seldom further. */
#pragma once

#include "kernel/element_type.h"
#include "sqlite/host.h"

enum {
    /* These are sqlite-vec's. */
    SUBTYPE_FLOAT32 = 223,
    SUBTYPE_BIT = 224,
    SUBTYPE_INT8 = 225,

    /* These also tell match() that a value comes from the search that answers it. */
    SUBTYPE_MATCHED = 'V',
    SUBTYPE_MATCHED_FLOAT32,
    SUBTYPE_MATCHED_BIT,
    SUBTYPE_MATCHED_INT8,
};

/* In SQL a float16 vector is float32. */
static inline unsigned subtype_of(ElementType type) {
    switch (type) {
    case ELEMENT_FLOAT32:
    case ELEMENT_FLOAT16: return SUBTYPE_FLOAT32;
    case ELEMENT_INT8: return SUBTYPE_INT8;
    case ELEMENT_BIT: return SUBTYPE_BIT;
    }
    __builtin_unreachable();
}

static inline unsigned matched_subtype_of(ElementType type) {
    return SUBTYPE_MATCHED_FLOAT32 + subtype_of(type) - SUBTYPE_FLOAT32;
}

static inline bool value_is_matched(sqlite3_value *value) {
    unsigned subtype = sqlite3_value_subtype(value);
    return subtype >= SUBTYPE_MATCHED && subtype <= SUBTYPE_MATCHED_INT8;
}

/* Sets the type if the value is marked with one, and returns whether it is. */
static inline bool value_element_type(sqlite3_value *value, ElementType *type) {
    switch (sqlite3_value_subtype(value)) {
    case SUBTYPE_FLOAT32:
    case SUBTYPE_MATCHED_FLOAT32: *type = ELEMENT_FLOAT32; return true;
    case SUBTYPE_BIT:
    case SUBTYPE_MATCHED_BIT: *type = ELEMENT_BIT; return true;
    case SUBTYPE_INT8:
    case SUBTYPE_MATCHED_INT8: *type = ELEMENT_INT8; return true;
    default: return false;
    }
}
