#include "table/vec0/layout.h"

enum { MOST_COLUMNS = 16 }; /* of one kind */

typedef struct {
    const char *name;
    const char *column; /* tells it from a user's table of the same name */
    bool retires, numbered;
} Shadow;

static const Shadow SHADOWS[] = {
    {"rowids", "chunk_offset", true, false},
    {"chunks", "validity", true, false},
    {"info", "key", false, false},
    {"auxiliary", "value00", false, false},
    {"vector_chunks", "vectors", false, true},
    {"metadatachunks", "data", false, true},
    {"metadatatext", "data", false, true},
};

typedef struct {
    char text[24];
} Suffix;

static Suffix suffix_of(const Shadow *shadow, bool retired, int number) {
    Suffix suffix;
    sqlite3_snprintf(sizeof suffix.text, suffix.text, shadow->numbered ? "%s%s%02d" : "%s%s",
                     layout_prefix(retired && shadow->retires), shadow->name, number);
    return suffix;
}

static int count_of(const Shadow *shadow) {
    return shadow->numbered ? MOST_COLUMNS : 1;
}

static bool exists(const Owner *owner, const Shadow *shadow, Suffix suffix, Error *error) {
    char *name = sqlite3_mprintf("%s_%s", owner->name, suffix.text);
    if (!name) return fail_memory(error);
    int code = sqlite3_table_column_metadata(owner->db, owner->schema, name, shadow->column, NULL,
                                             NULL, NULL, NULL, NULL);
    sqlite3_free(name);
    return code != SQLITE_ERROR && host_ok(owner->db, code, error);
}

bool layout_is_present(const Owner *owner, bool retired, Error *error) {
    for (const Shadow *shadow = SHADOWS; shadow->retires; shadow++)
        if (exists(owner, shadow, suffix_of(shadow, retired, 0), error)) return true;
    return false;
}

bool layout_each(const Owner *owner, bool retired, ShadowVisitor *visit, void *context,
                 Error *error) {
    for (const Shadow *shadow = SHADOWS; shadow < SHADOWS + COUNT_OF(SHADOWS); shadow++) {
        for (int number = 0; number < count_of(shadow) && !failed(error); number++) {
            Suffix suffix = suffix_of(shadow, retired, number);
            if (exists(owner, shadow, suffix, error)) visit(context, suffix.text, error);
        }
    }
    return !failed(error);
}

bool layout_has_suffix(const char *suffix) {
    for (const Shadow *shadow = SHADOWS; shadow < SHADOWS + COUNT_OF(SHADOWS); shadow++)
        for (int number = 0; number < count_of(shadow); number++)
            if (!sqlite3_stricmp(suffix, suffix_of(shadow, false, number).text) ||
                !sqlite3_stricmp(suffix, suffix_of(shadow, true, number).text))
                return true;
    return false;
}

/* Changing them */

typedef struct {
    Shadows *shadows;
    const char *verb;
    const char *new_name; /* of the table, if they are to be renamed after it */
    const char *new_prefix;
} Change;

static bool change_one(void *context, const char *suffix, Error *error) {
    const Change *change = context;
    const Owner *owner = change->shadows->owner;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendf(sql, "%s \"%w\".\"%w_%s\"", change->verb, owner->schema, owner->name,
                        suffix);
    if (change->new_name)
        sqlite3_str_appendf(sql, " RENAME TO \"%w_%s%s\"", change->new_name, change->new_prefix,
                            suffix);
    return sql_run_built(change->shadows, sql, error);
}

static bool change_all(bool retired, Change change, Error *error) {
    return layout_each(change.shadows->owner, retired, change_one, &change, error);
}

/* The legacy ALTER TABLE leaves views alone, so one that is broken cannot stop it. */
bool layout_retire(Shadows *shadows, Error *error) {
    Change change = {shadows, "ALTER TABLE", shadows->owner->name, layout_prefix(true)};
    int legacy = 0;
    sqlite3_db_config(shadows_db(shadows), SQLITE_DBCONFIG_LEGACY_ALTER_TABLE, -1, &legacy);
    sqlite3_db_config(shadows_db(shadows), SQLITE_DBCONFIG_LEGACY_ALTER_TABLE, 1, NULL);
    for (const Shadow *shadow = SHADOWS; shadow->retires && !failed(error); shadow++)
        change_one(&change, shadow->name, error);
    sqlite3_db_config(shadows_db(shadows), SQLITE_DBCONFIG_LEGACY_ALTER_TABLE, legacy, NULL);
    return !failed(error);
}

bool layout_empty_retired(Shadows *shadows, Error *error) {
    return change_all(true, (Change){shadows, .verb = "DELETE FROM"}, error);
}

bool layout_rename(Shadows *shadows, bool retired, const char *name, Error *error) {
    return change_all(retired, (Change){shadows, "ALTER TABLE", name, ""}, error);
}

bool layout_drop(Shadows *shadows, bool retired, Error *error) {
    return change_all(retired, (Change){shadows, .verb = "DROP TABLE"}, error);
}

bool fail_damaged_row(int64_t rowid, const char *how, Error *error) {
    return fail(error, ERROR_CORRUPT, "sqlite-vec's table is damaged: rowid %lld %s",
                (long long)rowid, how);
}
