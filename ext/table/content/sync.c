#include "table/content/sync.h"

#include "table/content/log.h"
#include "table/index/upkeep.h"
#include "table/store/stamp.h"

static sqlite3_stmt *borrow_on_rows(Content *content, const char *before, const char *after,
                                    Shadows *shadows, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sql_expand(shadows, sql, before);
    sqlite3_str_appendall(sql, content->from);
    sql_expand(shadows, sql, after);
    return sql_borrow_built(shadows, sql, error);
}

/* Only a UNIQUE index lets REPLACE delete a row unseen, and with one, counting is quick. */
static bool count_rows(Content *content, int64_t *rows, Error *error) {
    const Owner *owner = content->shadows->owner;
    const char *table = content->shape.table;
    *rows = -1;
    sqlite3_stmt *count = host_prepare(owner->db, error,
                                       "SELECT (SELECT count(*) FROM \"%w\".\"%w\") FROM "
                                       "pragma_index_list(%Q, %Q) WHERE \"unique\"",
                                       owner->schema, table, table, owner->schema);
    sql_integer(count, rows, error);
    sqlite3_finalize(count);
    return !failed(error);
}

static bool begin_epoch(Content *content, StateTable *stored, int64_t rows, Error *error) {
    int64_t epoch = fresh_stamp();
    return log_reset(content->shadows, epoch, error) &&
           state_set_number(stored, STATE_EPOCH, epoch, error) &&
           state_set_number(stored, STATE_CONTENT_ROWS, rows, error) &&
           state_note_write(stored, error);
}

bool sync_restart(Content *content, StateTable *stored, Error *error) {
    State state;
    int64_t rows;
    if (!state_read(stored, &state, error) || !content_refresh(content, error)) return false;
    return count_rows(content, &rows, error) && begin_epoch(content, stored, rows, error) &&
           triggers_create(content->shadows, &content->shape, content->declaration->vectors,
                           state.guard, error) &&
           content_refresh(content, error);
}

/* Whether REPLACE may have deleted rows unseen, given how many there are now. */
static bool may_have_vanished(Content *content, const State *state, int64_t rows, Error *error) {
    int64_t growth;
    if (rows < 0 || state->content_rows < 0) return rows != state->content_rows;
    return log_net_growth(content->shadows, &growth, error) && rows - state->content_rows != growth;
}

static void add_vanished(Content *content, Index *index, Rowids *rowids, Error *error) {
    sqlite3_stmt *vanished =
        borrow_on_rows(content, "SELECT id FROM @homes h WHERE NOT EXISTS (SELECT 1 FROM ",
                       " t WHERE t.rowid = h.id)", &index->shadows, error);
    sql_integers(vanished, rowids, error);
    sql_give_back(&index->shadows, vanished);
}

/* Looks at all the keys, or only at those in the log. */
static bool drop_unused_keys(Content *content, bool all, Error *error) {
    if (content->shape.primary_key.count == 0) return true;
    sqlite3_stmt *unused =
        borrow_on_rows(content, "DELETE FROM #keys AS u WHERE NOT EXISTS (SELECT 1 FROM ",
                       all ? " t WHERE t.rowid = u.rowid)"
                           : " t WHERE t.rowid = u.rowid) AND rowid IN (SELECT row FROM #log)",
                       content->shadows, error);
    sql_finish(unused, error);
    sql_give_back(content->shadows, unused);
    return !failed(error);
}

/* Sealing a chunk reads its rows' vectors, so all the old codes go before any is added. */
static bool recode(Indexer *indexer, const Rowids *rowids, Error *error) {
    Index *index = indexer->index;
    for (size_t i = 0; i < rowids->count && !failed(error); i++) {
        Placement row = {rowids->items[i], 0};
        if (homes_find(&index->shadows, row.rowid, &row.chunk, error))
            upkeep_remove_row(indexer, row, error);
    }
    float *coded = allocate((size_t)index_dim(index), sizeof *coded, error);
    for (size_t i = 0; i < rowids->count && !failed(error); i++) {
        const float *vector = source_read(index->vectors, rowids->items[i], error);
        if (vector && to_code_space(index->metric, coded, vector, index_dim(index)))
            upkeep_add_row(indexer, rowids->items[i], coded, error);
    }
    indexer->writes += rowids->count;
    deallocate(coded);
    return !failed(error);
}

static size_t count_stored(Index *index, Error *error) {
    int64_t rows = 0;
    sql_integer(sql_query(&index->shadows, error, "SELECT total(rows) FROM @chunks"), &rows, error);
    return (size_t)rows;
}

bool sync_pending(Content *content, Indexer *indexer, bool *needs_rebuild, Error *error) {
    Index *index = indexer->index;
    State state;
    Backlog backlog;
    if (!state_read(index->state, &state, error) ||
        !content->source.methods->backlog(&content->source, state.epoch, &backlog, error))
        return false;
    *needs_rebuild = backlog.kind != BACKLOG_LOGGED || content->renamed;
    int64_t rows;
    if (*needs_rebuild || !count_rows(content, &rows, error)) return !failed(error);
    bool vanished = may_have_vanished(content, &state, rows, error);
    if (!vanished && backlog.first.number == backlog.last.number) return !failed(error);

    Rowids rowids = {0};
    if (content->source.methods->changed_since(&content->source, backlog.first, &rowids, error) &&
        vanished)
        add_vanished(content, index, &rowids, error);
    rowids_sort(&rowids);
    *needs_rebuild = 3 * rowids.count > count_stored(index, error);
    if (!*needs_rebuild && drop_unused_keys(content, vanished, error) &&
        begin_epoch(content, index->state, rows, error))
        recode(indexer, &rowids, error);
    array_free(&rowids);
    return !failed(error);
}

static bool check_keys(Content *content, Error *error) {
    if (content->shape.primary_key.count == 0) return true;
    const Owner *owner = content->shadows->owner;
    int64_t missing = 0;
    sqlite3_stmt *count = host_prepare(
        owner->db, error, "SELECT (SELECT count(*) FROM \"%w\".\"%w\") - count(*) FROM %s",
        owner->schema, content->shape.table, content->from);
    sql_integer(count, &missing, error);
    sqlite3_finalize(count);
    return missing ? fail_damaged(error, "rows outnumber keys by", missing) : !failed(error);
}

bool sync_check(Content *content, const State *state, bool *in_use, RowSet *pending, Error *error) {
    Backlog backlog;
    if (!content->source.methods->backlog(&content->source, state->epoch, &backlog, error))
        return false;
    if (backlog.kind == BACKLOG_UNKNOWN)
        return fail(error, ERROR_INPUT,
                    "the triggers that follow \"%.100s\" are lost, so each search reads every row; "
                    "the 'rebuild' command restores them",
                    content->shape.table);
    *in_use = backlog.kind == BACKLOG_LOGGED;
    if (*in_use)
        content->source.methods->changed_since(&content->source, backlog.first, &pending->rowids,
                                               error);
    return rowset_seal(pending, error) && check_keys(content, error) &&
           content_check_vectors(content, true, error);
}
