#include "table/store/centres.h"

#include "table/store/checked.h"

bool centres_define(Shadows *shadows, Defining how, Error *error) {
    return sql_define(shadows, how, "@centres", "centre BLOB", error);
}

static size_t blob_size(int dim) {
    return ((size_t)dim + 1) * sizeof(float);
}

bool centres_read(Shadows *shadows, int64_t id, int dim, float *centroid, Error *error) {
    sqlite3_stmt *query =
        sql_query(shadows, error, "SELECT centre FROM @centres WHERE id = ?", INTEGER(id));
    return checked_fetch(query, centroid, blob_size(dim), id, error);
}

bool centres_write(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error) {
    return checked_write(shadows, "REPLACE INTO @centres VALUES (?, ?)", id, chunk->centroid,
                         blob_size(chunk->dim), error);
}

bool centres_remove(Shadows *shadows, int64_t id, Error *error) {
    return sql_execute(shadows, error, "DELETE FROM @centres WHERE id = ?", INTEGER(id));
}

bool centres_read_lists(Shadows *shadows, int dim, ListCentroids *lists, Error *error) {
    *lists = (ListCentroids){0};
    sqlite3_stmt *rows =
        sql_query(shadows, error, "SELECT id, centre FROM @centres WHERE id < 0 ORDER BY id");
    while (host_step(rows, error)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        float *centroid = array_extend(&lists->floats, (size_t)dim + 1, error);
        if (!centroid || !checked_read(rows, 1, centroid, blob_size(dim), id, error)) break;
        lists->floats.count--;
        array_push(&lists->spreads, centroid[dim], error);
        array_push(&lists->ids, id, error);
    }
    sqlite3_reset(rows);
    lists->matrix = (Matrix){lists->floats.items, lists->ids.count, dim};
    if (lists->ids.count == 0) fail_damaged(error, "the number of its lists' centroids is", 0);
    return !failed(error);
}

void list_centroids_free(ListCentroids *lists) {
    array_free(&lists->ids);
    array_free(&lists->floats);
    array_free(&lists->spreads);
}
