#include "table/planner.h"

#include "table/directory.h"
#include "table/plantext.h"
#include "table/state.h"

typedef struct {
    const char *plan_text; /* identifies the plan; SQLite may have freed it, so it is never read */
    Joins joins;
    bool current; /* SQLite is still asking about the same use of the table */
} JoinNote;

typedef struct PlannerNotes {
    sqlite3_stmt *marker;
    uint64_t search_columns;
    Joins current_joins;
    Buffer join_notes;
} PlannerNotes;

/* An OR beside a search
 *
 * For `v MATCH q AND (a OR b)`, SQLite 3.40 asks about the search, and then about `a` and `b`
 * without the MATCH. It would choose those two cheap look-ups, and then fail on the MATCH. They
 * look just like the questions of a statement that has no search, so the two must be told apart.
 * SQLite lists statements newest first, and adds each before planning it. A marker statement that
 * is prepared with the search thus stays first exactly until another statement is begun. */

static const double PROHIBITIVE = 1e80;

static bool in_marked_statement(const PlannerNotes *notes, sqlite3 *db) {
    return notes->marker && sqlite3_next_stmt(db, NULL) == notes->marker;
}

static void mark_search(PlannerNotes *notes, sqlite3 *db, uint64_t columns, Error *error) {
    notes->search_columns = columns;
    if (in_marked_statement(notes, db)) return;
    sqlite3_finalize(notes->marker);
    notes->marker = host_prepare(db, error, "SELECT 1");
}

/* Other columns mean another use of the table in the same statement. */
static bool is_branch_of_search(const PlannerNotes *notes, sqlite3 *db, uint64_t columns) {
    return columns == notes->search_columns && in_marked_statement(notes, db);
}

/* Which values come from a join
 *
 * SQLite first asks with every constraint usable, and that is usually the plan that runs. Only then
 * does it ask with the constraints of a join unusable, which shows which they are. That is too late
 * for the plan's text, so it is noted under the text's address. */

static bool all_usable(const sqlite3_index_info *info) {
    for (int at = 0; at < info->nConstraint; at++)
        if (!info->aConstraint[at].usable) return false;
    return true;
}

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
static void note_joins(PlannerNotes *notes, const Declaration *declaration,
                       sqlite3_index_info *info, bool has_k, Error *error) {
    bool first_question = all_usable(info);
    if (first_question) notes->current_joins = (Joins){0};
    add_unusable(&notes->current_joins, declaration, info);
    JoinNote *items = BUFFER_ITEMS(JoinNote, &notes->join_notes);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(JoinNote, &notes->join_notes); i++) {
        JoinNote note = items[i];
        note.current &= !first_question;
        if (note.current) note.joins = notes->current_joins;
        if (note.plan_text != info->idxStr && (note.current || note.joins.query))
            items[kept++] = note;
    }
    notes->join_notes.size = kept * sizeof(JoinNote);
    JoinNote fresh = {info->idxStr, notes->current_joins, true};
    if (has_k) buffer_append(&notes->join_notes, &fresh, sizeof fresh, error);
}

Joins planner_joins(const Table *table, const char *plan_text) {
    const Buffer *notes = &table->planner_notes->join_notes;
    for (size_t i = 0; i < BUFFER_COUNT(JoinNote, notes); i++) {
        const JoinNote *note = &BUFFER_ITEMS(JoinNote, notes)[i];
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
static bool will_approximate(Table *table, const Plan *plan, sqlite3_index_info *info) {
    if (recall_asked(plan, info, 0) >= 1) return false;
    Error ignored = {0};
    State state;
    int64_t next_list;
    return state_read(table, &state, &ignored) && recall_asked(plan, info, state.recall) < 1 &&
           directory_unused_id(table, true, &next_list, &ignored) && next_list != -1;
}

static const char *title_of(Table *table, const Plan *plan, sqlite3_index_info *info) {
    if (!plan->search) return plan_is_lookup(plan) ? "look-up" : "scan";
    return will_approximate(table, plan, info) ? "approximate search" : "exact search";
}

static void offer_plan(Table *table, const Plan *plan, sqlite3_index_info *info, Error *error) {
    info->idxNum = (int)plan->refusal;
    info->idxStr = plan_write(plan, title_of(table, plan, info), &table->declaration, error);
    info->needToFreeIdxStr = true;
    if (plan->search)
        mark_search(table->planner_notes, table->db, plan->used, error);
    else if (is_branch_of_search(table->planner_notes, table->db, plan->used))
        info->estimatedCost *= PROHIBITIVE;
}

int planner_best_index(Table *table, sqlite3_index_info *info) {
    Error error;
    error_clear(&error);
    if (!table->planner_notes) table->planner_notes = allocate(1, sizeof(PlannerNotes), &error);
    if (!table->planner_notes) return SQLITE_NOMEM;
    Plan plan;
    int code = plan_choose(&plan, &table->declaration, info);
    if (code == SQLITE_OK) offer_plan(table, &plan, info, &error);
    note_joins(table->planner_notes, &table->declaration, info, plan.has_k, &error);
    plan_free(&plan);
    if (!failed(&error)) return code;
    sqlite3_free(info->idxStr);
    info->idxStr = NULL;
    return host_fail_method(&table->base.zErrMsg, table->name, &error);
}

void planner_free(Table *table) {
    PlannerNotes *notes = table->planner_notes;
    if (!notes) return;
    sqlite3_finalize(notes->marker);
    buffer_free(&notes->join_notes);
    deallocate(notes);
}
