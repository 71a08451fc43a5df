/* The default VFS, with some of each file's methods replaced by ones that can fail. */
#include "inject.h"

typedef struct {
    sqlite3_io_methods failing; /* first, so that a file's methods lead back here */
    const sqlite3_io_methods *real;
} Methods;

static sqlite3_vfs *real_vfs;

static const sqlite3_io_methods *real(sqlite3_file *file) {
    return ((const Methods *)file->pMethods)->real;
}

static int failing_read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
    return inject_fails(FAULT_IO) ? SQLITE_IOERR_READ
                                  : real(file)->xRead(file, bytes, size, offset);
}

static int failing_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    sqlite3_int64 end;
    real(file)->xFileSize(file, &end);
    if (offset + size > end && inject_fails(FAULT_FULL)) return SQLITE_FULL;
    if (inject_fails(FAULT_IO)) return SQLITE_IOERR_WRITE;
    return real(file)->xWrite(file, bytes, size, offset);
}

static int failing_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return inject_fails(FAULT_IO) ? SQLITE_IOERR_TRUNCATE : real(file)->xTruncate(file, size);
}

/* No power fails here, so a sync that succeeds has nothing to do. */
static int failing_sync(sqlite3_file *file, int flags) {
    (void)file, (void)flags;
    return inject_fails(FAULT_IO) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

/* The VFS has one set of methods for files that it locks, and one for the others. */
static const sqlite3_io_methods *failing_methods(const sqlite3_io_methods *methods) {
    static Methods known[2];
    Methods *found = &known[known->real && known->real != methods];
    CHECK(!found->real || found->real == methods, "a third kind of file");
    *found = (Methods){*methods, methods};
    found->failing.xRead = failing_read;
    found->failing.xWrite = failing_write;
    found->failing.xTruncate = failing_truncate;
    found->failing.xSync = failing_sync;
    return &found->failing;
}

static int failing_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                        int *granted) {
    (void)vfs;
    file->pMethods = NULL;
    if (inject_fails(FAULT_IO)) return SQLITE_IOERR;
    int code = real_vfs->xOpen(real_vfs, name, file, flags, granted);
    if (file->pMethods) file->pMethods = failing_methods(file->pMethods);
    return code;
}

void disk_install(void) {
    static sqlite3_vfs vfs;
    vfs = *(real_vfs = sqlite3_vfs_find(NULL));
    vfs.zName = "failing";
    vfs.xOpen = failing_open;
    sqlite3_vfs_register(&vfs, true);
}
