/* Temporary files from SQLite's default VFS, so that they go wherever its own do. */
#pragma once

#include "sqlite/host.h"
#include "train/spool.h"

extern const TempFiles HOST_TEMP_FILES;
