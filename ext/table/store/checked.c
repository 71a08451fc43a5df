#include "table/store/checked.h"

#include "base/checksum.h"

#include <string.h>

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

bool checked_fetch(sqlite3_stmt *query, void *out, size_t size, int64_t key, Error *error) {
    if (host_step(query, error))
        checked_read(query, 0, out, size, key, error);
    else
        fail_damaged(error, "a chunk lacks the blob with key", key);
    sqlite3_reset(query);
    return !failed(error);
}

bool checked_write(Shadows *shadows, const char *sql, int64_t key, const void *bytes, size_t size,
                   Error *error) {
    Buffer blob = {0};
    uint64_t sum = checksum(bytes, size, (uint64_t)key);
    if (buffer_reserve(&blob, size + sizeof sum, error) &&
        buffer_append(&blob, bytes, size, error) && buffer_append(&blob, &sum, sizeof sum, error))
        sql_execute(shadows, error, sql, INTEGER(key), BLOB_OF(blob.bytes, blob.size));
    buffer_free(&blob);
    return !failed(error);
}
