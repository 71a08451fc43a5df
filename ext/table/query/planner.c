#include "table/query/planner.h"

#include "table/query/plan_text.h"

/* SQLite's first question about each use of a table has every constraint usable. */
static bool is_first_question(const sqlite3_index_info *info) {
    for (int at = 0; at < info->nConstraint; at++)
        if (!info->aConstraint[at].usable) return false;
    return true;
}

/* Earlier searches in the same statement
 *
 * SQLite does not say which statement it is planning. But it lists statements newest first, and
 * adds each to the list before planning it. So a marker statement that is prepared while a search
 * is planned stays first exactly until another statement is begun. */

static const char MARKER_SQL[] = "SELECT 'vecsim search level', ";

static bool in_same_statement(const Planner *planner) {
    return planner->marker && sqlite3_next_stmt(planner->db, NULL) == planner->marker;
}

/* The level for the next search is in the marker's SQL, where other tables can read it too. */
static int marked_level(sqlite3 *db) {
    const char *sql = sqlite3_sql(sqlite3_next_stmt(db, NULL));
    size_t length = sizeof MARKER_SQL - 1;
    return sql && strncmp(sql, MARKER_SQL, length) == 0 ? (int)strtol(sql + length, NULL, 10) : 0;
}

static void mark_search(Planner *planner, const Plan *plan, Error *error) {
    planner->search_columns = plan->used;
    sqlite3_finalize(planner->marker);
    planner->marker = host_prepare(planner->db, error, "%s%d", MARKER_SQL, planner->next_level);
}

/* For `v MATCH q AND (a OR b)`, SQLite 3.40 asks about the search, and then about `a` and `b`
 * without the MATCH. It would choose those two cheap look-ups, and then fail on the MATCH. */
static void price_out_or_branch(Planner *planner, const Plan *plan, sqlite3_index_info *info) {
    static const double PROHIBITIVE = 1e100;
    if (plan->used == planner->search_columns && in_same_statement(planner))
        info->estimatedCost *= PROHIBITIVE;
}

/* Of two searches that are joined, one must go inside the other, and should then look up each outer
 * row. Giving them different levels brings that about, and changes nothing if they are not joined.
 */
static void price_by_level(Planner *planner, const Plan *plan, sqlite3_index_info *info) {
    if (is_first_question(info)) {
        int earlier = marked_level(planner->db);
        planner->level = plan_can_look_up(plan) ? earlier : 0;
        planner->next_level = earlier + plan_can_look_up(plan);
    }
    info->estimatedCost = plan_search_cost(plan, planner->level);
}

/* Which values come from a join
 *
 * SQLite first asks with every constraint usable, and that is usually the plan that runs. Only then
 * does it ask with the constraints of a join unusable, which shows which they are. That is too late
 * for the plan's text, so it is noted under the text's address. */

static void add_unusable(Joins *joins, const Declaration *declaration, sqlite3_index_info *info) {
    for (int at = 0; at < info->nConstraint; at++) {
        if (info->aConstraint[at].usable) continue;
        Term term = term_of(declaration, info->aConstraint[at].iColumn, info->aConstraint[at].op);
        term.list = sqlite3_vtab_in(info, at, -1);
        joins->query |= term_is_query(&term);
        joins->key |= term_names_one_row(&term, declaration);
    }
}

/* A note is dropped if it ends up saying nothing, or when its address is used for a new plan. */
static void note_joins(Planner *planner, sqlite3_index_info *info, bool has_k, Error *error) {
    bool first_question = is_first_question(info);
    if (first_question) planner->current_joins = (Joins){0};
    add_unusable(&planner->current_joins, planner->declaration, info);
    JoinNote *items = planner->join_notes.items;
    size_t kept = 0;
    for (size_t i = 0; i < planner->join_notes.count; i++) {
        JoinNote note = items[i];
        note.current &= !first_question;
        if (note.current) note.joins = planner->current_joins;
        if (note.plan_text != info->idxStr && (note.current || note.joins.query))
            items[kept++] = note;
    }
    planner->join_notes.count = kept;
    JoinNote fresh = {info->idxStr, planner->current_joins, true};
    if (has_k) array_push(&planner->join_notes, fresh, error);
}

Joins planner_joins(const Planner *planner, const char *plan_text) {
    for (size_t i = 0; i < planner->join_notes.count; i++) {
        const JoinNote *note = &planner->join_notes.items[i];
        if (note->plan_text == plan_text && note->joins.query) return note->joins;
    }
    return (Joins){0};
}

/* The title */

/* The recall that the query asks for, or 0 if that is unknown until it runs. */
static double recall_asked(const Plan *plan, sqlite3_index_info *info, double table_recall) {
    for (int at = 0; at < info->nConstraint; at++) {
        int argument = info->aConstraintUsage[at].argvIndex;
        if (!argument || plan->terms[argument - 1].role != ROLE_RECALL) continue;
        sqlite3_value *recall;
        bool known = sqlite3_vtab_rhs_value(info, at, &recall) == SQLITE_OK;
        return known ? sqlite3_value_double(recall) : 0;
    }
    return plan->has_k ? table_recall : 1;
}

/* Only the title depends on this. The search decides for itself when it runs, and reports any
 * failure to read the table then. */
static bool will_approximate(Planner *planner, const Plan *plan, sqlite3_index_info *info) {
    if (recall_asked(plan, info, 0) >= 1) return false;
    Error ignored = {0};
    State state;
    int64_t next_list;
    Index *index = &planner->indexes[term_vector(plan->terms, planner->declaration)];
    return state_read(index->state, &state, &ignored) &&
           recall_asked(plan, info, state.recall) < 1 &&
           chunks_unused_id(&index->shadows, true, &next_list, &ignored) && next_list != -1;
}

/* Only a source with a log can have lost track of its writes. */
static bool will_read_every_row(const Index *index) {
    Error ignored = {0};
    Backlog backlog;
    return index->vectors->methods->changed_since &&
           index->vectors->methods->backlog(index->vectors, 0, &backlog, &ignored) &&
           backlog.kind == BACKLOG_UNKNOWN;
}

static const char *title_of(Planner *planner, const Plan *plan, sqlite3_index_info *info) {
    if (!plan->search) return plan_is_lookup(plan) ? "look-up" : "scan";
    if (will_read_every_row(planner->indexes))
        return "exact search of every row, as the triggers are lost, until 'rebuild'";
    return will_approximate(planner, plan, info) ? "approximate search" : "exact search";
}

static void offer_plan(Planner *planner, const Plan *plan, sqlite3_index_info *info, Error *error) {
    (plan->search ? price_by_level : price_out_or_branch)(planner, plan, info);
    info->idxNum = (int)plan->refusal;
    info->idxStr = plan_write(plan, title_of(planner, plan, info), planner->declaration, error);
    info->needToFreeIdxStr = true;
    /* This comes last, because title_of may prepare statements of its own. */
    if (plan->search) mark_search(planner, plan, error);
}

int planner_best_index(Planner *planner, sqlite3_index_info *info, Error *error) {
    Plan plan;
    int code = plan_choose(&plan, planner->declaration, info);
    if (code == SQLITE_OK) offer_plan(planner, &plan, info, error);
    note_joins(planner, info, plan.has_k, error);
    plan_free(&plan);
    if (failed(error)) {
        sqlite3_free(info->idxStr);
        info->idxStr = NULL;
    }
    return code;
}

void planner_free(Planner *planner) {
    sqlite3_finalize(planner->marker);
    array_free(&planner->join_notes);
}
