/* The `vecsim` virtual table module. */
#pragma once

#include "sqlite/host.h"

int module_register(sqlite3 *db);
