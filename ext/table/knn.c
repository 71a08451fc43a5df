/* Each query gets a Search of its own, so its rows are those that MATCH would give. The queries are
 * read a batch at a time, and the searches of a batch start together. */
#include "table/knn.h"

#include "codes/tiled_scan.h"
#include "sqlite/options.h"
#include "table/query/many.h"
#include "table/scope.h"

#include <math.h>
#include <stdio.h>

enum { QUERY, KEY, RANK, DISTANCE, SIMILARITY, COLUMN_COUNT };
enum { TABLE_ARGUMENT, QUERIES_ARGUMENT, K_ARGUMENT, OPTIONS_ARGUMENT, ARGUMENT_COUNT };
enum { MOST_GROUPS = 8, MOST_NESTED = 8, BATCH_ELEMENTS = 4 << 20 };

typedef struct {
    double recall, max_distance;
    char *same;
    int threads;
    ProgressMode progress;
} Settings;

static const Option OPTIONS[] = {
    {"recall", OPTION_REAL, offsetof(Settings, recall), .least = -INFINITY, .most = INFINITY},
    {"max_distance", OPTION_REAL, offsetof(Settings, max_distance), .least = -INFINITY,
     .most = INFINITY},
    {"same", OPTION_TEXT, .offset = offsetof(Settings, same)},
    {"threads", OPTION_INT, offsetof(Settings, threads), .least = 1, .most = MAX_THREADS},
    {"progress", OPTION_PROGRESS, .offset = offsetof(Settings, progress)},
    {0},
};

typedef struct {
    sqlite3 *db;
    Table *table;
    Settings settings;
    size_t k;
    int same; /* the column of that option */
    Progress progress;

    sqlite3_stmt *hold; /* a scan that is left open, to keep the table and one view of its file */
    sqlite3_stmt *queries; /* a key; a vector, or the rowid if `own_rows`; last, any `same` */
    sqlite3_stmt *key_of;  /* by rowid; NULL if the keys are the rowids */
    bool own_rows, exhausted;
    size_t queries_read;

    ARRAY(Search *) searches; /* they are used again by each batch */
    ValueList keys;           /* of the batch's queries */
    size_t at, rank;          /* the present query, and how many rows it has given */
    Hit hit;
} Knn;

/* Opening */

static bool read_settings(Knn *knn, sqlite3_value **arguments, Error *error) {
    Settings *settings = &knn->settings;
    *settings = (Settings){NAN, INFINITY, .threads = parallel_threads()};
    return query_read_k(&knn->k, arguments[K_ARGUMENT], error) &&
           options_read(knn->db, arguments[OPTIONS_ARGUMENT], OPTIONS, settings, error) &&
           (isnan(settings->recall) || check_recall(settings->recall, error));
}

static bool hold_table(Knn *knn, sqlite3_value *argument, Error *error) {
    size_t length;
    const char *name = value_text(argument, &length, error);
    Table *table = name ? scope_find_table(knn->db, VEC_KNN.name, name, error) : NULL;
    if (!table) return false;
    knn->hold = host_prepare(knn->db, error, "SELECT 1 FROM \"%w\".\"%w\"", table->owner.schema,
                             table->owner.name);
    knn->exhausted = !host_step(knn->hold, error);
    /* That step may have found a changed schema, and connected the table afresh. */
    if (!failed(error)) knn->table = scope_find_table(knn->db, VEC_KNN.name, name, error);
    return !failed(error);
}

static bool find_same_column(Knn *knn, Error *error) {
    const Declaration *declaration = &knn->table->declaration;
    if (!knn->settings.same) return true;
    knn->same = declaration_find(declaration, knn->settings.same);
    return (knn->same >= 0 && !declaration_is_vector(declaration, knn->same)) ||
           fail(error, ERROR_INPUT,
                "\"same\" must name an ordinary column of the table, not \"%.100s\"",
                knn->settings.same);
}

/* Appends a name that may begin with that of a database and a dot. */
static void append_name(sqlite3_str *sql, sqlite3 *db, const char *name) {
    const char *schema;
    for (int i = 0; (schema = sqlite3_db_name(db, i)); i++) {
        const char *rest = after_qualifier(name, schema);
        if (!rest) continue;
        sqlite3_str_appendf(sql, "\"%w\".", schema);
        name = rest;
        break;
    }
    sqlite3_str_appendf(sql, "\"%w\"", name);
}

static void append_own_rows(sqlite3_str *sql, const Knn *knn) {
    const Table *table = knn->table;
    const Declaration *declaration = &table->declaration;
    sqlite3_str_appendf(sql, "(SELECT t.\"%w\" AS \"vec_knn key\", t.\"%w\" AS \"vec_knn rowid\"",
                        declaration_column(declaration, declaration->key)->name,
                        declaration_column(declaration, ROWID)->name);
    if (knn->settings.same)
        sqlite3_str_appendf(sql, ", t.\"%w\" AS \"%w\"", knn->settings.same, knn->settings.same);
    sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" t)", table->owner.schema, table->owner.name);
}

/* `name` is NULL for the table's own rows. */
static char *queries_sql(const Knn *knn, const char *name, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "SELECT *");
    if (knn->settings.same) sqlite3_str_appendf(sql, ", queries.\"%w\"", knn->settings.same);
    sqlite3_str_appendall(sql, " FROM ");
    if (name)
        append_name(sql, knn->db, name);
    else
        append_own_rows(sql, knn);
    sqlite3_str_appendall(sql, " AS queries");
    return host_finish_text(sql, error);
}

/* Prepares the queries again, with a clause that needs to know their columns. A number may be
 * compared with the key under numeric affinity, which the CAST allows for. Equal values of `same`
 * are brought together, as they can share a filter's work. */
static void narrow_queries(Knn *knn, sqlite3_value *key, Error *error) {
    sqlite3_stmt *all = knn->queries;
    if (key) {
        int type = sqlite3_value_type(key);
        bool number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
        knn->queries =
            host_prepare(knn->db, error, "%s WHERE queries.\"%w\" = %s", sqlite3_sql(all),
                         sqlite3_column_name(all, 0), number ? "CAST(?1 AS NUMERIC)" : "?1");
        if (knn->queries) host_ok(knn->db, sqlite3_bind_value(knn->queries, 1, key), error);
    } else if (knn->settings.same) {
        knn->queries = host_prepare(knn->db, error, "%s ORDER BY %d", sqlite3_sql(all),
                                    sqlite3_column_count(all));
    }
    if (knn->queries != all) sqlite3_finalize(all);
}

/* A temporary view could name itself as the queries, which SQLite would not notice. */
static bool check_nesting(const Knn *knn, Error *error) {
    int running = 0;
    for (sqlite3_stmt *other = NULL; (other = sqlite3_next_stmt(knn->db, other));)
        running += sqlite3_stmt_busy(other) && sqlite3_data_count(other) == 0 &&
                   sqlite3_stricmp(sqlite3_sql(other), sqlite3_sql(knn->queries)) == 0;
    return running < MOST_NESTED ||
           fail(error, ERROR_INPUT, "the queries are defined by themselves");
}

static bool advise_on_queries(Error *error) {
    return advise(error, "; the queries are the name of a table or view, whose first two columns "
                         "are a key and a vector, or else NULL");
}

static bool open_queries(Knn *knn, sqlite3_value *argument, sqlite3_value *key, Error *error) {
    knn->own_rows = value_is_null(argument);
    if (!knn->own_rows && sqlite3_value_type(argument) != SQLITE_TEXT)
        return fail(error, ERROR_INPUT, "expected a name") || advise_on_queries(error);
    size_t length;
    const char *name = knn->own_rows ? NULL : value_text(argument, &length, error);
    char *sql = failed(error) ? NULL : queries_sql(knn, name, error);
    if (sql) knn->queries = host_prepare(knn->db, error, "%s", sql);
    sqlite3_free(sql);
    if (host_refused(error)) error->kind = ERROR_INPUT;
    if (!knn->queries) return advise_on_queries(error);
    if (sqlite3_column_count(knn->queries) < (knn->settings.same ? 3 : 2))
        return fail(error, ERROR_INPUT, "too few columns") || advise_on_queries(error);
    narrow_queries(knn, key, error);
    return !failed(error) && check_nesting(knn, error);
}

static bool prepare_key_lookup(Knn *knn, Error *error) {
    Table *table = knn->table;
    const Declaration *declaration = &table->declaration;
    if (declaration->key == ROWID) return true;
    knn->key_of =
        host_prepare(knn->db, error, "SELECT t.\"%w\" FROM \"%w\".\"%w\" t WHERE t.\"%w\" = ?1",
                     declaration->columns[declaration->key].name, table->owner.schema,
                     table->owner.name, declaration_column(declaration, ROWID)->name);
    return knn->key_of != NULL;
}

static bool knn_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    Knn *knn = state;
    knn->db = db;
    if (!read_settings(knn, arguments, error)) return false;
    knn->progress = host_progress(db, VEC_KNN.name, knn->settings.progress);
    return hold_table(knn, arguments[TABLE_ARGUMENT], error) && find_same_column(knn, error) &&
           open_queries(knn, arguments[QUERIES_ARGUMENT], arguments[ARGUMENT_COUNT], error) &&
           prepare_key_lookup(knn, error);
}

static void knn_close(void *state) {
    Knn *knn = state;
    progress_finish(&knn->progress);
    for (size_t i = 0; i < knn->searches.count; i++) search_free(knn->searches.items[i]);
    array_free(&knn->searches);
    values_free(&knn->keys);
    sqlite3_free(knn->settings.same);
    sqlite3_finalize(knn->key_of);
    sqlite3_finalize(knn->queries);
    sqlite3_finalize(knn->hold);
}

/* Reading the queries */

/* A query that can have no rows is left without a vector. */
static bool read_query(const Knn *knn, Query *query, Error *error) {
    Index *index = &knn->table->indexes[0];
    sqlite3_value *value = sqlite3_column_value(knn->queries, 1);
    *query = query_unbounded();
    query->k = knn->k;
    query->recall = isnan(knn->settings.recall) ? 0 : knn->settings.recall;
    query->distance.upper = knn->settings.max_distance;
    if (knn->own_rows) return query_read_row(query, index, sqlite3_value_int64(value), error);
    if (value_is_null(value) || query_read_vector(query, index, value, error)) return true;
    const unsigned char *key = sqlite3_column_text(knn->queries, 0);
    return advise(error, " (in \"%.40s\", the second column of the query \"%.60s\")",
                  sqlite3_column_name(knn->queries, 1), key ? (const char *)key : "NULL");
}

static bool read_condition(const Knn *knn, Condition *condition, Error *error) {
    int last = sqlite3_column_count(knn->queries) - 1;
    return !knn->settings.same ||
           condition_of_equality(condition, &knn->table->rows, knn->same,
                                 sqlite3_column_value(knn->queries, last), error);
}

static Search *next_search(Knn *knn, Error *error) {
    size_t at = values_count(&knn->keys);
    if (at < knn->searches.count) return knn->searches.items[at];
    Search *search = search_new(&knn->table->rows, &knn->table->indexes[0], error);
    if (search && array_push(&knn->searches, search, error)) return search;
    search_free(search);
    return NULL;
}

static void add_query(Knn *knn, const State *state, Error *error) {
    Query query;
    Condition condition = {0};
    bool usable = read_query(knn, &query, error) && query.vector.count &&
                  read_condition(knn, &condition, error);
    Search *search = usable ? next_search(knn, error) : NULL;
    if (search && values_copy(&knn->keys, sqlite3_column_value(knn->queries, 0), error)) {
        search_begin(search, state, query, condition);
        return;
    }
    query_free(&query);
    condition_free(&condition);
}

/* Searches with a filter go one at a time. So do those that will each hold very many rows. */
static size_t batch_size(const Knn *knn) {
    if (knn->settings.same) return 1;
    size_t groups = MIN((size_t)knn->settings.threads, MOST_GROUPS);
    size_t most = BATCH_ELEMENTS / (size_t)MAX(index_dim(&knn->table->indexes[0]), 1);
    if (isinf(knn->settings.max_distance) && knn->k > MOST_KEPT) return 1;
    return MIN(groups * QUERIES_PER_GROUP, most);
}

static bool next_batch(Knn *knn, Error *error) {
    State state;
    values_free(&knn->keys);
    knn->at = 0;
    if (knn->exhausted || !knn->k || !table_read_state(knn->table, &state, error)) return false;
    for (size_t size = batch_size(knn); values_count(&knn->keys) < size; knn->queries_read++) {
        knn->exhausted = !host_step(knn->queries, error);
        if (knn->exhausted) break;
        add_query(knn, &state, error);
    }
    snprintf(knn->progress.detail, sizeof knn->progress.detail, "%zu queries", knn->queries_read);
    size_t count = values_count(&knn->keys), rows = count ? knn->searches.items[0]->table_rows : 0;
    if (knn->own_rows && rows)
        knn->progress.fraction = MIN((double)knn->queries_read / (double)rows, 1);
    return count && !failed(error) && progress_poll(&knn->progress, error) &&
           search_start_many(knn->searches.items, count, knn->settings.threads, &knn->progress,
                             error);
}

/* Giving rows */

/* False if the row has gone since it was found, or on failure. */
static bool fetch_key(Knn *knn, Error *error) {
    if (!knn->key_of) return true;
    sqlite3_reset(knn->key_of);
    return value_bind(knn->key_of, 1, INTEGER(knn->hit.rowid), error) &&
           host_step(knn->key_of, error);
}

static bool knn_next(void *state, Error *error) {
    Knn *knn = state;
    while (!failed(error) && (knn->at < values_count(&knn->keys) || next_batch(knn, error))) {
        Search *search = knn->searches.items[knn->at];
        while (search_hit(search, knn->rank++, &knn->hit, error))
            if (fetch_key(knn, error) || failed(error)) return !failed(error);
        search_shrink(search);
        knn->at++;
        knn->rank = 0;
    }
    return false;
}

static Value column_value(const Knn *knn, int column) {
    switch (column) {
    case QUERY: return values_get(&knn->keys, knn->at);
    case KEY: return INTEGER(knn->hit.rowid);
    case RANK: return INTEGER(knn->rank);
    case DISTANCE: return REAL(knn->hit.distance);
    default: return REAL(metric_similarity(knn->table->indexes[0].metric, knn->hit.measure));
    }
}

static void knn_column(void *state, sqlite3_context *context, int column) {
    const Knn *knn = state;
    if (column == KEY && knn->key_of)
        sqlite3_result_value(context, sqlite3_column_value(knn->key_of, 0));
    else
        value_return(context, column_value(knn, column));
}

const RowSource VEC_KNN = {
    .name = "vec_knn",
    .schema = "CREATE TABLE x(query, key, rank INTEGER, distance REAL, similarity REAL,"
              " \"table\" HIDDEN, queries HIDDEN, k HIDDEN, options HIDDEN)",
    .columns = COLUMN_COUNT,
    .least = OPTIONS_ARGUMENT,
    .most = ARGUMENT_COUNT,
    .direct_only = true, /* it reads whatever table its argument names */
    .looks_up = true,
    .state_size = sizeof(Knn),
    .open = knn_open,
    .next = knn_next,
    .column = knn_column,
    .close = knn_close,
};
