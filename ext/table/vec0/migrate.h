/* The command 'migrate', which converts a table from sqlite-vec's format to ours. */
#pragma once

#include "table/vec0/reader.h"

/* If it succeeds, the reader is gone. If it fails, nothing has changed. */
bool migrate(Reader *reader, Error *error);
