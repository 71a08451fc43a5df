/* Writes the JSON of points.h, and reads it back as the table vec_points(result). */
#include "sqlite/points.h"

#include "cluster/density.h"
#include "format/json_string.h"
#include "sqlite/registry.h"

#include <math.h>
#include <string.h>

static const char HEX[] = "0123456789abcdef";

static bool write_blob(Buffer *json, const uint8_t *bytes, size_t size, Error *error) {
    if (!json_append(json, "{\"blob\":\"", error)) return false;
    for (size_t i = 0; i < size; i++)
        if (!buffer_append(json, (char[]){HEX[bytes[i] >> 4], HEX[bytes[i] & 15]}, 2, error))
            return false;
    return json_append(json, "\"}", error);
}

static bool write_key(Buffer *json, sqlite3_value *key, Error *error) {
    int type = sqlite3_value_type(key);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        size_t size;
        const void *bytes = value_bytes(key, &size, error);
        return bytes && (type == SQLITE_TEXT ? json_string_write(json, bytes, size, error)
                                             : write_blob(json, bytes, size, error));
    }
    char text[40] = "null";
    double real = sqlite3_value_double(key);
    if (type == SQLITE_INTEGER)
        sqlite3_snprintf(sizeof text, text, "%lld", sqlite3_value_int64(key));
    else if (isinf(real))
        sqlite3_snprintf(sizeof text, text, "%s9e999", real < 0 ? "-" : "");
    else if (type == SQLITE_FLOAT) /* digits to spare, as SQLite's parser can be a little off */
        sqlite3_snprintf(sizeof text, text, "%!.19g", real);
    return json_append(json, text, error);
}

bool points_add_key(Buffer *keys, sqlite3_value *key, Error *error) {
    return write_key(keys, key, error) && buffer_append(keys, "", 1, error);
}

static bool write_place(Buffer *json, Point point, Error *error) {
    return json_append_float(json, ",\"x\":", point.x, error) &&
           json_append_float(json, ",\"y\":", point.y, error);
}

bool points_write(Buffer *json, const Buffer *keys, const Point *points, const uint32_t *clusters,
                  Progress *progress, Error *error) {
    const char *key = (const char *)keys->bytes, *end = key + keys->size;
    for (size_t i = 0; key < end; i++, key += strlen(key) + 1) {
        char tail[32] = "}";
        if (clusters)
            sqlite3_snprintf(sizeof tail, tail,
                             clusters[i] == NO_CLUSTER ? ",\"cluster\":null}" : ",\"cluster\":%u}",
                             clusters[i]);
        if (!json_append(json, i ? ",{\"key\":" : "[{\"key\":", error) ||
            !json_append(json, key, error) || (points && !write_place(json, points[i], error)) ||
            !json_append(json, tail, error) || !progress_poll_every(1024, i, progress, error))
            return false;
    }
    return json_append(json, "]", error);
}

enum { KEY, X, Y, CLUSTER, KEY_TYPE };

/* The OFFSET keeps the subquery whole; merged, it would write out each point for every use. */
static const char READ_POINTS[] =
    "SELECT iif(kind = 'object', point ->> '$.key.blob', %s),"
    " CAST(point ->> 'x' AS REAL), CAST(point ->> 'y' AS REAL), point ->> 'cluster', kind "
    "FROM (SELECT value AS point, iif(type = 'object' AND typeof(key) = 'integer',"
    "  json_type(value, '$.key'), NULL) AS kind FROM json_each(?1) LIMIT -1 OFFSET 0)";

static const char PLAIN_KEY[] = "point ->> 'key'";

/* SQLite 3.40 ends a JSON string at \u0000, so NULs cross as \u0001 and a letter. Escaped
 * backslashes are respelled first, lest one seem to start an escape. */
static const char KEY_WITH_NULS[] =
    "iif(kind = 'text', replace(replace("
    "  replace(replace(replace(point, '\\\\', '\\u005c'), '\\u0001', '\\u0001a'),"
    "    '\\u0000', '\\u0001b') ->> 'key', char(1, 98), char(0)), char(1, 97), char(1)),"
    " point ->> 'key')";

typedef struct {
    sqlite3_stmt *rows;
    bool is_blob;
    Buffer blob;
} Points;

static bool refuse(Error *error) {
    return fail(error, ERROR_INPUT,
                "expected a JSON array of objects with a key, from vec_project or vec_cluster");
}

static bool points_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    Points *points = state;
    if (sqlite3_value_type(arguments[0]) != SQLITE_TEXT) return refuse(error);
    size_t length;
    const char *json = value_text(arguments[0], &length, error);
    if (!json) return false;
    points->rows =
        host_prepare(db, error, READ_POINTS, strstr(json, "\\u0000") ? KEY_WITH_NULS : PLAIN_KEY);
    return points->rows &&
           host_ok(db, sqlite3_bind_text(points->rows, 1, json, (int)length, SQLITE_STATIC), error);
}

static bool read_blob(Buffer *blob, const char *digits, Error *error) {
    if (!digits || strlen(digits) % 2 || digits[strspn(digits, HEX)]) return refuse(error);
    blob->size = 0;
    uint8_t *bytes = buffer_extend(blob, strlen(digits) / 2, error);
    for (size_t i = 0; bytes && i < blob->size; i++, digits += 2)
        bytes[i] = (uint8_t)((strchr(HEX, digits[0]) - HEX) << 4 | (strchr(HEX, digits[1]) - HEX));
    return bytes != NULL;
}

static bool points_next(void *state, Error *error) {
    Points *points = state;
    if (!host_step_json(points->rows, error)) {
        if (!host_refused(error)) return false;
        error_clear(error);
        return refuse(error);
    }
    if (sqlite3_column_type(points->rows, KEY_TYPE) == SQLITE_NULL) return refuse(error);
    const char *type = (const char *)sqlite3_column_text(points->rows, KEY_TYPE);
    if (!type) return fail_memory(error);
    points->is_blob = strcmp(type, "object") == 0;
    return !points->is_blob ||
           read_blob(&points->blob, (const char *)sqlite3_column_text(points->rows, KEY), error);
}

static void points_column(void *state, sqlite3_context *context, int column) {
    const Points *points = state;
    if (column == KEY && points->is_blob)
        sqlite3_result_blob64(context, points->blob.bytes, points->blob.size, SQLITE_TRANSIENT);
    else
        sqlite3_result_value(context, sqlite3_column_value(points->rows, column));
}

static void points_close(void *state) {
    Points *points = state;
    sqlite3_finalize(points->rows);
    buffer_free(&points->blob);
}

const RowSource VEC_POINTS = {
    .name = "vec_points",
    .schema = "CREATE TABLE x(key, x REAL, y REAL, cluster INTEGER, vec_points HIDDEN)",
    .columns = 4,
    .least = 1,
    .most = 1,
    .state_size = sizeof(Points),
    .open = points_open,
    .next = points_next,
    .column = points_column,
    .close = points_close,
};
