#include "table/store/codes.h"

#include "table/store/checked.h"

static const char WRITE_PART[] = "REPLACE INTO @codes VALUES (?, ?)";

bool codes_define(Shadows *shadows, Defining how, Error *error) {
    return sql_define(shadows, how, "@codes", "part BLOB", error);
}

static bool read_part(Shadows *shadows, int64_t key, void *out, size_t size, Error *error) {
    sqlite3_stmt *query =
        sql_query(shadows, error, "SELECT part FROM @codes WHERE id = ?", INTEGER(key));
    return checked_fetch(query, out, size, key, error);
}

bool codes_read(Shadows *shadows, int64_t id, Chunk *chunk, Error *error) {
    return read_part(shadows, 2 * id, chunk->rowids,
                     chunk_first_part_size(chunk_shape(chunk), chunk->rows), error) &&
           (!chunk->codes.fine ||
            read_part(shadows, 2 * id + 1, chunk->codes.fine,
                      chunk_fine_part_size(chunk_shape(chunk), chunk->rows), error));
}

static bool write_parts(Shadows *shadows, const char *sql, int64_t id, const Chunk *chunk,
                        Error *error) {
    return checked_write(shadows, sql, 2 * id, chunk->rowids,
                         chunk_first_part_size(chunk_shape(chunk), chunk->rows), error) &&
           (chunk->bits ||
            checked_write(shadows, sql, 2 * id + 1, chunk->codes.fine,
                          chunk_fine_part_size(chunk_shape(chunk), chunk->rows), error));
}

bool codes_write(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error) {
    return write_parts(shadows, WRITE_PART, id, chunk, error);
}

bool codes_overwrite(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error) {
    return write_parts(shadows, "UPDATE @codes SET part = ?2 WHERE id = ?1", id, chunk, error);
}

bool codes_remove(Shadows *shadows, int64_t id, Error *error) {
    return sql_execute(shadows, error, "DELETE FROM @codes WHERE id BETWEEN 2 * ?1 AND 2 * ?1 + 1",
                       INTEGER(id));
}

/* The stored router is its spreads, and then the arrays of its codes from the offsets on. */

bool codes_read_router(Shadows *shadows, Router *router, Error *error) {
    size_t lists = router->lists, size = chunk_first_part_size(chunk_shape(router->codes), lists);
    double *stored = allocate(1, size, error);
    if (stored && read_part(shadows, ROUTER_ID, stored, size, error)) {
        for (size_t i = 0; i < lists; i++) router->spreads[i] = (float)stored[i];
        memcpy(router->codes->codes.offsets, stored + lists, size - lists * sizeof *stored);
    }
    deallocate(stored);
    return !failed(error);
}

bool codes_write_router(Shadows *shadows, const Router *router, Error *error) {
    size_t lists = router->lists, size = chunk_first_part_size(chunk_shape(router->codes), lists);
    double *stored = allocate(1, size, error);
    if (!stored) return false;
    for (size_t i = 0; i < lists; i++) stored[i] = router->spreads[i];
    memcpy(stored + lists, router->codes->codes.offsets, size - lists * sizeof *stored);
    checked_write(shadows, WRITE_PART, ROUTER_ID, stored, size, error);
    deallocate(stored);
    return !failed(error);
}
