/* vec_tokens(text [, options]): a table of (i, token), as training sees them. */
#include "sqlite/registry.h"
#include "sqlite/train_options.h"

typedef struct {
    TrainOptions options;
    WordList tokens;
    uint32_t read; /* rows so far */
} TokenRows;

static bool keep_token(void *state, const char *token, size_t length, Error *error) {
    TokenRows *rows = state;
    Word word = {token, length};
    return dictionary_find(&rows->options.stopwords, word) != NO_WORD ||
           words_append(&rows->tokens, word, error);
}

static bool tokens_open(void *state, sqlite3 *db, sqlite3_value **arguments, Error *error) {
    TokenRows *rows = state;
    size_t length;
    const char *text = value_bytes(arguments[0], &length, error);
    return text && train_options_read(&rows->options, db, arguments[1], (Occasion){0}, error) &&
           tokenizer_run(rows->options.tokenizer, text, length, (TokenSink){keep_token, rows},
                         error);
}

static bool tokens_next(void *state, Error *error) {
    (void)error;
    TokenRows *rows = state;
    return rows->read++ < words_size(&rows->tokens);
}

static void tokens_column(void *state, sqlite3_context *context, int column) {
    const TokenRows *rows = state;
    Word token = words_at(&rows->tokens, rows->read - 1);
    if (column == 0)
        sqlite3_result_int64(context, rows->read - 1);
    else
        sqlite3_result_text(context, token.text, (int)token.length, SQLITE_TRANSIENT);
}

static void tokens_close(void *state) {
    TokenRows *rows = state;
    train_options_free(&rows->options);
    words_free(&rows->tokens);
}

const RowSource VEC_TOKENS = {
    .name = "vec_tokens",
    .schema = "CREATE TABLE x(i INTEGER, token TEXT, vec_tokens HIDDEN, vec_tokens_options HIDDEN)",
    .columns = 2,
    .least = 1,
    .most = 2,
    .state_size = sizeof(TokenRows),
    .open = tokens_open,
    .next = tokens_next,
    .column = tokens_column,
    .close = tokens_close,
};
