#include "table/checked.h"

#include "base/checksum.h"

#include <string.h>

bool checked_make(Buffer *out, const void *bytes, size_t size, int64_t key, Error *error) {
    uint64_t sum = checksum(bytes, size, (uint64_t)key);
    out->size = 0;
    return buffer_reserve(out, size + sizeof sum, error) &&
           buffer_append(out, bytes, size, error) && buffer_append(out, &sum, sizeof sum, error);
}

bool checked_read(sqlite3_stmt *statement, int column, void *out, size_t size, int64_t key,
                  Error *error) {
    Value blob;
    uint64_t sum;
    if (!sql_blob(statement, column, &blob, error)) return false;
    if (blob.size != size + sizeof sum)
        return fail_damaged(error, "a wrong size in the blob with key", key);
    memcpy(out, blob.bytes, size);
    memcpy(&sum, (const char *)blob.bytes + size, sizeof sum);
    return sum == checksum(out, size, (uint64_t)key) ||
           fail_damaged(error, "a wrong checksum in the blob with key", key);
}

bool checked_write(Table *table, const char *sql, int64_t key, const void *bytes, size_t size,
                   Error *error) {
    Buffer blob = {0};
    checked_make(&blob, bytes, size, key, error);
    sql_execute(table, error, sql, INTEGER(key), BLOB_OF(blob.bytes, blob.size));
    buffer_free(&blob);
    return !failed(error);
}
