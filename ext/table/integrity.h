/* Verifies the shadow tables against each other, from the file and never from the cache. */
#pragma once

#include "table/table.h"

bool integrity_check(Table *table, Error *error);
