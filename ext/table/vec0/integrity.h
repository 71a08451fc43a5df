/* The integrity check of a table in sqlite-vec's format. */
#pragma once

#include "table/vec0/reader.h"

/* Checks that the shadow tables agree on which rows there are, and where each is. */
bool reader_check_slots(const Reader *reader, Error *error);

/* Visits the vectors of a column. Fails, naming the row, at one that is missing or not finite. */
bool reader_each_checked(Reader *reader, int number, VectorVisitor *visit, void *context,
                         Error *error);

/* Both of those, and that every value can be read. A table that passes can be migrated. */
bool reader_check_integrity(Reader *reader, Error *error);
