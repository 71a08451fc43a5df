#include "table/describe.h"

#include "table/sql.h"
#include "table/state.h"

#include <string.h>

static const char POINTER_TYPE[] = "vecsim description";

static bool refresh_count_total(Table *table, int column, Error *error) {
    State state;
    if (!state_read(table, &state, error) || state.token == table->count_token)
        return !failed(error);
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "SELECT total(t.\"%w\")", table->declaration.columns[column].name);
    sql_expand(table, sql, " FROM @rows t");
    sqlite3_stmt *sum = sql_borrow_built(table, sql, error);
    if (host_step(sum, error)) {
        table->count_total = sqlite3_column_double(sum, 0);
        table->count_token = state.token;
    }
    sql_give_back(table, sum);
    return !failed(error);
}

static char *quoted_column(const Declaration *declaration, int column, Error *error) {
    char *name = sqlite3_mprintf("\"%w\"", declaration_column(declaration, column)->name);
    if (!name) fail_memory(error);
    return name;
}

bool describe_if_asked(Table *table, sqlite3_value *argument, Error *error) {
    TableDescription *out = sqlite3_value_pointer(argument, POINTER_TYPE);
    if (!out || out->dim) return true;
    const Declaration *declaration = &table->declaration;
    int count = declaration_find(declaration, "count");
    out->dim = declaration->dim;
    out->has_text_key = declaration->key != ROWID;
    out->from = sqlite3_mprintf("\"%w\".\"%w\"", table->schema, table->name);
    out->key = quoted_column(declaration, declaration->key, error);
    out->vector = quoted_column(declaration, declaration->vector, error);
    if (declaration->tokenizer) out->tokenizer = sqlite3_mprintf("%s", declaration->tokenizer);
    if (!out->from || (declaration->tokenizer && !out->tokenizer)) return fail_memory(error);
    if (count < 0 || count == declaration->vector) return !failed(error);
    out->count = quoted_column(declaration, count, error);
    if (refresh_count_total(table, count, error)) out->count_total = table->count_total;
    return !failed(error);
}

static sqlite3_stmt *prepare_question(sqlite3 *db, const char *name, Error *error) {
    sqlite3_stmt *question = host_prepare(db, error, "SELECT 1 FROM \"%w\"(?)", name);
    const char *dot = strchr(name, '.');
    if (question || !dot || !host_refused(error)) return question;
    error_clear(error);
    return host_prepare(db, error, "SELECT 1 FROM \"%.*w\".\"%w\"(?)", (int)(dot - name), name,
                        dot + 1);
}

bool table_describe(sqlite3 *db, const char *name, TableDescription *description, Error *error) {
    *description = (TableDescription){0};
    sqlite3_stmt *question = prepare_question(db, name, error);
    if (question) {
        sqlite3_bind_pointer(question, 1, description, POINTER_TYPE, NULL);
        host_step(question, error);
    }
    sqlite3_finalize(question);
    bool is_stranger = failed(error) ? !question && host_refused(error) : !description->dim;
    if (!is_stranger) return !failed(error);
    error_clear(error);
    return fail(error, ERROR_INPUT, "\"%.200s\" is not the name of a vecsim table%s", name,
                strchr(name, ' ') ? "; that comes first, as in ('words', 'hot tea')" : "");
}

void table_description_free(TableDescription *description) {
    sqlite3_free(description->from);
    sqlite3_free(description->key);
    sqlite3_free(description->vector);
    sqlite3_free(description->count);
    sqlite3_free(description->tokenizer);
    *description = (TableDescription){0};
}
