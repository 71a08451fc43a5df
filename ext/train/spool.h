/* Bytes that are written once, in order, and read many times. They stay in memory while they are
 * few, and move to a temporary file after that. */
#pragma once

#include "base/memory.h"

/* The host's temporary files, which vanish when they are closed. */
typedef struct {
    void *(*open)(Error *error);
    bool (*write)(void *file, const void *bytes, size_t size, uint64_t offset, Error *error);
    bool (*read)(void *file, void *bytes, size_t size, uint64_t offset, Error *error);
    void (*close)(void *file);
} TempFiles;

/* Set `files` in a zeroed one, and it is ready. */
typedef struct {
    const TempFiles *files;
    void *file;
    Buffer memory;
    uint64_t size;
} Spool;

bool spool_write(Spool *spool, const void *bytes, size_t size, Error *error);
bool spool_read(const Spool *spool, void *bytes, size_t size, uint64_t offset, Error *error);
void spool_free(Spool *spool);
