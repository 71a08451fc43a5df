#include "sqlite/temp_files.h"

enum { LARGEST_TRANSFER = 1 << 16 }; /* a VFS expects no more than a page */

static bool file_ok(int code, Error *error) {
    return code == SQLITE_OK ||
           fail_with_code(error, code,
                          "cannot keep the text in a temporary file (see SQLITE_TMPDIR): %s",
                          sqlite3_errstr(code));
}

static void close_file(void *pointer) {
    sqlite3_file *file = pointer;
    if (file->pMethods) file->pMethods->xClose(file);
    deallocate(file);
}

static void *open_file(Error *error) {
    int flags = SQLITE_OPEN_TEMP_JOURNAL | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
                SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE;
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    sqlite3_file *file = allocate(1, (size_t)vfs->szOsFile, error);
    if (!file || file_ok(vfs->xOpen(vfs, NULL, file, flags, &flags), error)) return file;
    close_file(file);
    return NULL;
}

static bool write_file(void *pointer, const void *bytes, size_t size, uint64_t offset,
                       Error *error) {
    sqlite3_file *file = pointer;
    int code = SQLITE_OK;
    for (size_t at = 0; code == SQLITE_OK && at < size; at += LARGEST_TRANSFER)
        code =
            file->pMethods->xWrite(file, (const char *)bytes + at,
                                   (int)MIN(size - at, LARGEST_TRANSFER), (int64_t)(offset + at));
    return file_ok(code, error);
}

static bool read_file(void *pointer, void *bytes, size_t size, uint64_t offset, Error *error) {
    sqlite3_file *file = pointer;
    int code = SQLITE_OK;
    for (size_t at = 0; code == SQLITE_OK && at < size; at += LARGEST_TRANSFER)
        code = file->pMethods->xRead(file, (char *)bytes + at,
                                     (int)MIN(size - at, LARGEST_TRANSFER), (int64_t)(offset + at));
    return file_ok(code, error);
}

const TempFiles HOST_TEMP_FILES = {open_file, write_file, read_file, close_file};
