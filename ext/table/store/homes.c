#include "table/store/homes.h"

#include "codes/rowset.h"

bool homes_define(Shadows *shadows, Defining how, Error *error) {
    return sql_define(shadows, how, "@homes", "chunk INTEGER", error);
}

bool homes_find(Shadows *shadows, int64_t rowid, int64_t *chunk, Error *error) {
    return sql_integer(
        sql_query(shadows, error, "SELECT chunk FROM @homes WHERE id = ?", INTEGER(rowid)), chunk,
        error);
}

bool homes_set(Shadows *shadows, int64_t rowid, int64_t chunk, Error *error) {
    return sql_execute(shadows, error, "REPLACE INTO @homes VALUES (?, ?)", INTEGER(rowid),
                       INTEGER(chunk));
}

bool homes_remove(Shadows *shadows, int64_t rowid, Error *error) {
    return sql_execute(shadows, error, "DELETE FROM @homes WHERE id = ?", INTEGER(rowid));
}

bool homes_set_all(Shadows *shadows, Placements *placements, Error *error) {
    Placement *items = placements->items;
    if (placements->count) qsort(items, placements->count, sizeof *items, compare_rowids);
    for (size_t i = 0; i < placements->count && !failed(error); i++)
        homes_set(shadows, items[i].rowid, items[i].chunk, error);
    array_free(placements);
    return !failed(error);
}
