#include "table/commands.h"

#include "table/atomic.h"
#include "table/check.h"
#include "table/state.h"
#include "table/upkeep.h"
#include "table/vectors.h"
#include "table/write.h"

#include <string.h>

static bool rebuild(Table *table, Error *error) {
    table->writes = 0;
    table->upkeep_due = false;
    return upkeep_rebuild(table, error);
}

static bool optimize(Table *table, Error *error) {
    State state;
    return state_read(table, &state, error) &&
           (state.optimized == state.token || rebuild(table, error));
}

static bool set_recall(Table *table, const char *text, Error *error) {
    State state;
    double recall;
    if (!parse_recall_option(text, &recall, error) || !state_read(table, &state, error) ||
        !state_set_recall(table, recall, error))
        return false;
    table->recall = recall;
    return (recall < 1) == (state.recall < 1) || rebuild(table, error);
}

static bool is_command(const char *text, const char *name) {
    size_t length = strlen(name);
    text += strspn(text, " \t\r\n");
    return !sqlite3_strnicmp(text, name, (int)length) &&
           !text[length + strspn(text + length, " \t\r\n")];
}

static bool run_writing_command(Table *table, void *context, Error *error) {
    const char *text = context;
    table->format_checked = false; /* mending may give the table a new identity */
    if (is_command(text, "rebuild"))
        return state_mend(table, error) && write_check_format(table, error) &&
               vectors_check_owners(table, error) && rebuild(table, error);
    return write_check_format(table, error) &&
           (is_command(text, "optimize") ? optimize(table, error) : set_recall(table, text, error));
}

bool command_run(Table *table, sqlite3_value *command, Error *error) {
    size_t length;
    const char *text = value_text(command, &length, error);
    if (!text) return false;
    if (is_command(text, "integrity-check")) return check_integrity(table, error);
    return atomic_run(table, STEP_UNFORESEEN, run_writing_command, (void *)text, error);
}
