#include "sqlite/tokenizer.h"

#include "base/text.h"
#include "text/encoding.h"

#include <math.h>
#include <string.h>

#define SPACES " \t\r\n"

typedef enum { UNICODE_WORDS, WHITESPACE, JSON_ARRAY, FTS5 } Kind;

struct Tokenizer {
    Kind kind;
    sqlite3 *db;
    sqlite3_stmt *elements;
    fts5_tokenizer methods;
    Fts5Tokenizer *instance;
    Splitter splitter;
    EncodingEvidence rows;
};

static fts5_api *find_fts5(sqlite3 *db, Error *error) {
    fts5_api *api = NULL;
    sqlite3_stmt *call = NULL;
    int code = sqlite3_prepare_v2(db, "SELECT fts5(?1)", -1, &call, NULL);
    if (code != SQLITE_ERROR && host_ok(db, code, error)) {
        sqlite3_bind_pointer(call, 1, (void *)&api, "fts5_api_ptr", NULL);
        host_step(call, error);
    }
    sqlite3_finalize(call);
    if (!api)
        fail(error, ERROR_INPUT,
             "this SQLite has no FTS5: use the unicode, whitespace or json tokenizer");
    return api;
}

/* Cuts the next word off a spec, in place. As in FTS5, it may be quoted, with quotes doubled. */
static char *next_word(char **spec) {
    char *word = *spec + strspn(*spec, SPACES), *from = word;
    char quote = *word;
    if (quote == '\'' || quote == '"') {
        char *to = word;
        for (from++; *from && (*from != quote || *++from == quote); from++) *to++ = *from;
        *to = '\0';
    } else {
        from += strcspn(from, SPACES);
        if (*from) *from++ = '\0';
    }
    *spec = from;
    return quote ? word : NULL;
}

static int create_instance(Tokenizer *tokenizer, fts5_api *api, char *spec) {
    const char *words[32];
    int count = 0;
    while ((words[count] = next_word(&spec)))
        if (++count == COUNT_OF(words)) return SQLITE_ERROR;
    void *context;
    if (!count || api->xFindTokenizer(api, words[0], &context, &tokenizer->methods) != SQLITE_OK)
        return SQLITE_ERROR;
    /* FTS5's tokenizers take names and values in pairs, and old ones read past an odd one out. */
    words[count] = "";
    Fts5Tokenizer *instance = NULL;
    int code = tokenizer->methods.xCreate(context, words + 1, count - 1, &instance);
    if (code == SQLITE_OK) tokenizer->instance = instance;
    return code;
}

static bool open_fts5(Tokenizer *tokenizer, const char *spec, Error *error) {
    fts5_api *api = find_fts5(tokenizer->db, error);
    if (!api) return false;
    char *copy = sqlite3_mprintf("%s", spec);
    int code = copy ? create_instance(tokenizer, api, copy) : SQLITE_NOMEM;
    sqlite3_free(copy);
    if (code == SQLITE_NOMEM) return fail_memory(error);
    return code == SQLITE_OK ||
           fail(error, ERROR_INPUT,
                "tokenizer must be unicode, whitespace, json or an FTS5 tokenizer with its "
                "arguments, such as \"porter unicode61\", not \"%.80s\"",
                spec);
}

Tokenizer *tokenizer_open(sqlite3 *db, const char *spec, Error *error) {
    static const char *const NAMES[] = {DEFAULT_TOKENIZER, "whitespace", "json"};
    Tokenizer *tokenizer = allocate(1, sizeof *tokenizer, error);
    if (!tokenizer) return NULL;
    tokenizer->db = db;
    while (spec && tokenizer->kind < FTS5 && sqlite3_stricmp(spec, NAMES[tokenizer->kind]) != 0)
        tokenizer->kind++;
    if (tokenizer->kind == JSON_ARRAY)
        tokenizer->elements = host_prepare(db, error, "SELECT type, value FROM json_each(?1)");
    if (tokenizer->kind == FTS5) open_fts5(tokenizer, spec, error);
    if (!failed(error)) return tokenizer;
    tokenizer_close(tokenizer);
    return NULL;
}

void tokenizer_close(Tokenizer *tokenizer) {
    if (!tokenizer) return;
    if (tokenizer->instance) tokenizer->methods.xDelete(tokenizer->instance);
    sqlite3_finalize(tokenizer->elements);
    splitter_free(&tokenizer->splitter);
    deallocate(tokenizer);
}

typedef struct {
    TokenSink sink;
    Error *error;
} Fts5Run;

static int on_fts5_token(void *context, int flags, const char *token, int length, int start,
                         int end) {
    (void)start, (void)end;
    const Fts5Run *run = context;
    if (length <= 0 || (flags & FTS5_TOKEN_COLOCATED)) return SQLITE_OK;
    return sink_take(run->sink, token, (size_t)length, run->error) ? SQLITE_OK : SQLITE_ABORT;
}

static bool run_fts5(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                     Error *error) {
    Fts5Run run = {sink, error};
    int code = tokenizer->methods.xTokenize(tokenizer->instance, &run, FTS5_TOKENIZE_DOCUMENT, text,
                                            (int)length, on_fts5_token);
    return host_ok(tokenizer->db, code, error) && !failed(error);
}

/* A whole number is spelled the one way, so that 7, 7.0 and "7" are the same token. */
static bool take_element(sqlite3_stmt *row, TokenSink sink, Error *error) {
    const char *type = (const char *)sqlite3_column_text(row, 0);
    if (!type) return fail_memory(error);
    if (strcmp(type, "null") == 0) return true;
    if (strcmp(type, "text") != 0 && strcmp(type, "integer") != 0 && strcmp(type, "real") != 0)
        return fail(error, ERROR_INPUT, "a token is a JSON string or number, not %s", type);
    if (sqlite3_column_type(row, 1) == SQLITE_FLOAT) {
        double number = sqlite3_column_double(row, 1);
        if (fabs(number) > 0x1p53)
            return fail(error, ERROR_INPUT,
                        "the token %g is too large for a number: write it as a string", number);
        if (number == floor(number)) {
            char digits[24];
            sqlite3_snprintf(sizeof digits, digits, "%lld", (long long)number);
            return sink_take(sink, digits, strlen(digits), error);
        }
    }
    size_t length;
    const char *token = value_text(sqlite3_column_value(row, 1), &length, error);
    return token && (!length || sink_take(sink, token, length, error));
}

static bool run_json(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                     Error *error) {
    const char *end = text + length;
    text = skip_blanks(skip_byte_order_mark(text, end), end);
    length = (size_t)(end - text);
    if (!length) return true;
    sqlite3_stmt *rows = tokenizer->elements;
    int code =
        *text == '[' ? sqlite3_bind_text(rows, 1, text, (int)length, SQLITE_STATIC) : SQLITE_ERROR;
    if (code == SQLITE_OK) code = step_json(rows);
    while (code == SQLITE_ROW && take_element(rows, sink, error)) code = step_json(rows);
    if (code == SQLITE_ERROR)
        fail(error, ERROR_INPUT, "expected a JSON array of tokens, not '%.*s'",
             (int)MIN(length, 60), text);
    host_ok(tokenizer->db, code, error);
    sqlite3_reset(rows);
    return !failed(error);
}

static bool run(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                Error *error) {
    switch (tokenizer->kind) {
    case WHITESPACE: return split_at_spaces(text, length, sink, error);
    case JSON_ARRAY: return run_json(tokenizer, text, length, sink, error);
    case FTS5: return run_fts5(tokenizer, text, length, sink, error);
    default: return split_words(&tokenizer->splitter, text, length, sink, error);
    }
}

bool tokenizer_run(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                   Error *error) {
    EncodingEvidence alone = {0};
    return encoding_observe(&alone, span_of(text, length), error) &&
           encoding_check(&alone, error) && run(tokenizer, text, length, sink, error);
}

bool tokenizer_run_row(Tokenizer *tokenizer, const char *text, size_t length, TokenSink sink,
                       Error *error) {
    return encoding_observe(&tokenizer->rows, span_of(text, length), error) &&
           run(tokenizer, text, length, sink, error);
}

bool tokenizer_check_rows(const Tokenizer *tokenizer, Error *error) {
    return encoding_check(&tokenizer->rows, error);
}

void tokenizer_set_lexicon(Tokenizer *tokenizer, Lexicon lexicon) {
    tokenizer->splitter.lexicon = lexicon;
}
