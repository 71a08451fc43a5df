#include "sqlite/options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A member of the object, as json_each shows it. */
typedef struct {
    const char *name, *type, *text;
    sqlite3_value *value;
} Member;

typedef struct {
    char text[400];
} List;

static void list_add(List *list, const char *name) {
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}

static bool has_type(const Member *member, const char *type) {
    return strcmp(member->type, type) == 0;
}

static bool refuse(const Member *member, const char *allowed, Error *error) {
    const char *quote = has_type(member, "text") ? "\"" : "";
    bool truth = has_type(member, "true") || has_type(member, "false");
    return fail(error, ERROR_INPUT, "%s must be %s, not %s%.40s%s", member->name, allowed, quote,
                truth ? member->type : member->text, quote);
}

static bool read_number(const Option *option, const Member *member, void *field, Error *error) {
    bool whole = option->type != OPTION_REAL, takes_auto = option->type == OPTION_AUTO_INT;
    if (takes_auto && sqlite3_stricmp(member->text, "auto") == 0) {
        *(int *)field = AUTOMATIC;
        return true;
    }
    double number = sqlite3_value_double(member->value);
    if ((!has_type(member, "integer") && !has_type(member, "real")) || number < option->least ||
        number > option->most || (whole && number != floor(number))) {
        char allowed[96];
        sqlite3_snprintf(sizeof allowed, allowed, "a %snumber from %.10g to %.10g%s",
                         whole ? "whole " : "", option->least, option->most,
                         takes_auto ? " or \"auto\"" : "");
        return refuse(member, isinf(option->least) ? "a number" : allowed, error);
    }
    if (whole)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return true;
}

/* SQL has no booleans, so json_object('tied', true) writes 1. */
static bool read_truth(const Member *member, const char *allowed, bool *truth, Error *error) {
    int64_t number = sqlite3_value_int64(member->value);
    if (sqlite3_value_type(member->value) != SQLITE_INTEGER || number < 0 || number > 1)
        return refuse(member, allowed, error);
    *truth = number;
    return true;
}

static bool read_switch(const Member *member, Switch *field, Error *error) {
    field->given = true;
    return read_truth(member, "true or false", &field->on, error);
}

static bool read_choice(const Option *option, const Member *member, int *choice, Error *error) {
    List names = {0};
    for (int i = 0; option->choices[i]; i++) {
        if (sqlite3_stricmp(member->text, option->choices[i]) == 0) {
            *choice = i;
            return true;
        }
        list_add(&names, option->choices[i]);
    }
    return fail(error, ERROR_INPUT, "%s must be one of %s, not \"%.40s\"", member->name, names.text,
                member->text);
}

static bool keep_text(const Member *member, char **text, Error *error) {
    sqlite3_free(*text);
    *text = sqlite3_mprintf("%s", member->text);
    return *text || fail_memory(error);
}

static bool read_seed(const Member *member, Seed *seed, Error *error) {
    if (!has_type(member, "integer") || sqlite3_value_type(member->value) != SQLITE_INTEGER)
        return refuse(member, "a 64-bit integer", error);
    *seed = (Seed){true, (uint64_t)sqlite3_value_int64(member->value)};
    return true;
}

static bool read_progress(const Member *member, ProgressMode *mode, Error *error) {
    bool automatic = sqlite3_stricmp(member->text, "auto") == 0, on = false;
    if (!automatic && !read_truth(member, "true, false or \"auto\"", &on, error)) return false;
    *mode = automatic ? PROGRESS_AUTO : on ? PROGRESS_ON : PROGRESS_OFF;
    return true;
}

static bool read_value(const Option *option, const Member *member, void *field, Error *error) {
    switch (option->type) {
    case OPTION_INT:
    case OPTION_AUTO_INT:
    case OPTION_REAL: return read_number(option, member, field, error);
    case OPTION_BOOL: return read_truth(member, "true or false", field, error);
    case OPTION_SWITCH: return read_switch(member, field, error);
    case OPTION_CHOICE: return read_choice(option, member, field, error);
    case OPTION_SEED: return read_seed(member, field, error);
    case OPTION_PROGRESS: return read_progress(member, field, error);
    case OPTION_TEXT:
        return has_type(member, "text") ? keep_text(member, field, error)
                                        : refuse(member, "a string", error);
    default: /* json_object() quotes an array that comes from a column, so a string may hold it */
        return member->text[0] == '[' ? keep_text(member, field, error)
                                      : refuse(member, "a JSON array", error);
    }
}

static const Option *find_option(const Option *options, const char *name, Error *error) {
    List names = {0};
    for (const Option *option = options; option->name; option++) {
        if (strcmp(option->name, name) == 0) return option;
        list_add(&names, option->name);
    }
    fail(error, ERROR_INPUT, "no option \"%.40s\"; the options are %s", name, names.text);
    return NULL;
}

static bool read_members(sqlite3_stmt *rows, const Option *options, char *settings, Error *error) {
    uint64_t seen = 0;
    while (host_step_json(rows, error)) {
        Member member = {(const char *)sqlite3_column_text(rows, 0),
                         (const char *)sqlite3_column_text(rows, 1),
                         (const char *)sqlite3_column_text(rows, 2), sqlite3_column_value(rows, 3)};
        if (!member.name || !member.type || !member.text) return fail_memory(error);
        const Option *option = find_option(options, member.name, error);
        if (!option) return false;
        uint64_t bit = (uint64_t)1 << (option - options);
        if (seen & bit) return fail(error, ERROR_INPUT, "%s is given twice", option->name);
        seen |= bit;
        if (has_type(&member, "null")) continue;
        if (!read_value(option, &member, settings + option->offset, error)) return false;
    }
    return !failed(error);
}

static sqlite3_stmt *query_json(sqlite3 *db, const char *sql, const char *json, size_t length,
                                Error *error) {
    sqlite3_stmt *rows = host_prepare(db, error, "%s", sql);
    if (rows)
        host_ok(db, sqlite3_bind_text64(rows, 1, json, length, SQLITE_STATIC, SQLITE_UTF8), error);
    return rows;
}

/* json_valid comes second, as SQLite 3.40 takes a lack of memory there for bad JSON. */
static bool check_object(sqlite3 *db, const char *json, size_t length, Error *error) {
    const char *sql = "SELECT 1 WHERE json_type(?1) = 'object' AND json_valid(?1)";
    sqlite3_stmt *row = query_json(db, sql, json, length, error);
    bool is_object = host_step(row, error);
    if (row && host_refused(error)) error_clear(error);
    if (!is_object)
        fail(error, ERROR_INPUT, "options must be a JSON object, as in {\"name\": 1}, not '%.*s'",
             (int)MIN(length, 60), json);
    sqlite3_finalize(row);
    return !failed(error);
}

bool options_parse(sqlite3 *db, const char *json, size_t length, const Option *options,
                   void *settings, Error *error) {
    if (!check_object(db, json, length, error)) return false;
    const char *sql = "SELECT key, type, ifnull(value, ''), value FROM json_each(?1)";
    sqlite3_stmt *rows = query_json(db, sql, json, length, error);
    if (!failed(error)) read_members(rows, options, settings, error);
    sqlite3_finalize(rows);
    return !failed(error);
}

bool options_read(sqlite3 *db, sqlite3_value *json, const Option *options, void *settings,
                  Error *error) {
    if (!json || value_is_null(json)) return true;
    size_t length;
    const char *text = value_text(json, &length, error);
    return text && options_parse(db, text, length, options, settings, error);
}
