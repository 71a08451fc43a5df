#include "train/spool.h"

#include <string.h>

enum { MEMORY_LIMIT = 8 << 20 };

static bool spill(Spool *spool, Error *error) {
    spool->file = spool->files->open(error);
    bool ok = spool->file &&
              spool->files->write(spool->file, spool->memory.bytes, spool->memory.size, 0, error);
    buffer_free(&spool->memory);
    return ok;
}

bool spool_write(Spool *spool, const void *bytes, size_t size, Error *error) {
    uint64_t offset = spool->size;
    spool->size += size;
    if (spool->size <= MEMORY_LIMIT) return buffer_append(&spool->memory, bytes, size, error);
    return (spool->file || spill(spool, error)) &&
           spool->files->write(spool->file, bytes, size, offset, error);
}

bool spool_read(const Spool *spool, void *bytes, size_t size, uint64_t offset, Error *error) {
    if (spool->file) return spool->files->read(spool->file, bytes, size, offset, error);
    if (size) memcpy(bytes, spool->memory.bytes + offset, size);
    return true;
}

void spool_free(Spool *spool) {
    if (spool->file) spool->files->close(spool->file);
    buffer_free(&spool->memory);
    *spool = (Spool){.files = spool->files};
}
