#include "table/commands.h"

#include "table/atomic.h"
#include "table/integrity.h"
#include "table/model.h"
#include "table/transaction.h"

#include <string.h>

static bool rebuild(Table *table, Error *error) {
    if (!state_mend(&table->state, error) || !transaction_check_format(table, error) ||
        !vecmodel_create(&table->shadows, error))
        return false;
    for (int i = 0; !table->content && i < table->declaration.vector_count; i++)
        if (!vectors_check_owners(table_vectors(table, i), error)) return false;
    return transaction_rebuild(table, PROGRESS_AUTO, error);
}

static bool optimize(Table *table, Error *error) {
    if (table->content) return transaction_store_pending(table, error);
    State state;
    return table_read_state(table, &state, error) &&
           (state.optimized == state.stamp || transaction_rebuild(table, PROGRESS_AUTO, error));
}

static bool set_recall(Table *table, const char *text, Error *error) {
    State state;
    double recall;
    if (!parse_recall_option(text, &recall, error) || !table_read_state(table, &state, error) ||
        !state_set_recall(&table->state, recall, error))
        return false;
    transaction_note_recall(table, recall);
    return (recall < 1) == (state.recall < 1) || transaction_rebuild(table, PROGRESS_AUTO, error);
}

static bool is_word(const char *text, const char *word) {
    size_t length = strlen(word);
    text += strspn(text, " \t\r\n");
    return !sqlite3_strnicmp(text, word, (int)length) &&
           !text[length + strspn(text + length, " \t\r\n")];
}

static bool run_writing_command(Table *table, void *context, Error *error) {
    const char *text = context;
    table->transaction.format_checked = false; /* mending may give the table a new identity */
    if (is_word(text, "rebuild")) return rebuild(table, error);
    return transaction_check_format(table, error) &&
           (is_word(text, "optimize") ? optimize(table, error) : set_recall(table, text, error));
}

/* The arguments are the old rowid, the new one, the declared columns and the hidden ones. */
static sqlite3_value *command_of(const Declaration *declaration, sqlite3_value **arguments) {
    return arguments[2 + declaration->count + HIDDEN_SELF];
}

bool is_command(const Declaration *declaration, int count, sqlite3_value **arguments) {
    return count > 1 && value_is_null(arguments[0]) &&
           !value_is_null(command_of(declaration, arguments));
}

bool command_is(const Declaration *declaration, int count, sqlite3_value **arguments,
                const char *word, Error *error) {
    if (!is_command(declaration, count, arguments)) return false;
    sqlite3_value *command = command_of(declaration, arguments);
    size_t length;
    const char *text = value_is_blob(command) ? NULL : value_text(command, &length, error);
    return text && is_word(text, word);
}

bool command_run(Table *table, sqlite3_value **arguments, Error *error) {
    sqlite3_value *command = command_of(&table->declaration, arguments);
    if (value_is_blob(command))
        return table_check_writable(table, error) && table_load_model(table, command, error);
    size_t length;
    const char *text = value_text(command, &length, error);
    if (!text) return false;
    if (is_word(text, "integrity-check")) return integrity_check(table, error);
    return atomic_run(table, STEP_UNFORESEEN, run_writing_command, (void *)text, error);
}
