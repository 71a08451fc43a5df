/* SQLite's allocator, through which vecsim's memory counts towards its heap limits. */
#pragma once

#include "base/blocks.h"

extern const HostAllocator SQLITE_ALLOCATOR;
