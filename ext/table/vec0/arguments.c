#include "table/vec0/arguments.h"

#include "base/text.h"
#include "table/schema/lexer.h"

enum { NAMES = 3 }; /* of the module, the database and the table */

const char *field_type_name(FieldType type) {
    static const char *const TYPES[] = {"TEXT", "INTEGER", "BOOLEAN", "REAL", "BLOB", ""};
    return TYPES[type];
}

/* Words */

/* sqlite-vec takes any beginning of a word for the word, as txtai's distance=cosine relies on. */
static bool abbreviates(const Lexer *lexer, const char *word) {
    return lexer->length && sqlite3_strnicmp(lexer->text, word, lexer->length) == 0;
}

static bool begins_with(const Lexer *lexer, const char *start) {
    return sqlite3_strnicmp(lexer->text, start, (int)strlen(start)) == 0;
}

static Lexer after(Lexer lexer) {
    lexer_advance(&lexer);
    return lexer;
}

static bool at_words(Lexer lexer, const char *first, const char *second) {
    Lexer next = after(lexer);
    return abbreviates(&lexer, first) && abbreviates(&next, second);
}

static bool has_word(Lexer lexer, const char *word) {
    while (lexer.length && !lexer_is(&lexer, word)) lexer_advance(&lexer);
    return lexer.length;
}

static bool is_option(Lexer lexer) {
    lexer_advance(&lexer);
    return lexer_is(&lexer, "=");
}

/* Vector columns */

/* Only the start of the word counts, so float16[N] and float64[N] are float32 too. */
static const char *element_at(const Lexer *type) {
    if (begins_with(type, "float") || begins_with(type, "f32")) return "float";
    if (begins_with(type, "int8") || begins_with(type, "i8")) return "int8";
    return begins_with(type, "bit") ? "bit" : NULL;
}

static bool at_dimension(Lexer lexer) {
    return *lexer.text == '[' || (lexer_accept(&lexer, "(") && is_digit(*lexer.text));
}

static void copy_dimension(Lexer *lexer, sqlite3_str *out) {
    bool in_parentheses = lexer_accept(lexer, "(");
    sqlite3_str_appendf(out, in_parentheses ? "[%.*s]" : "%.*s", lexer->length, lexer->text);
    lexer_advance(lexer);
    if (in_parentheses) lexer_expect(lexer, ")");
}

/* The index of sqlite-vec's next release only makes searches quicker, at some cost in recall.
 * Ours are exact without it. Returns whether it keeps the vectors somewhere else. */
static bool skip_index(Lexer *lexer) {
    bool flat = lexer_is(lexer, "flat");
    if (!lexer_at_word(lexer)) return lexer_refuse(lexer, "the kind of index");
    lexer_advance(lexer);
    if (lexer_accept(lexer, "(")) {
        while (lexer->length && !lexer_is(lexer, ")")) lexer_advance(lexer);
        lexer_expect(lexer, ")");
    }
    return !flat;
}

static void copy_metric(Lexer *lexer, sqlite3_str *out) {
    static const char *const METRICS[] = {"l2", "l1", "cosine"};
    sqlite3_str_appendall(out, " metric=");
    for (size_t i = 0; i < COUNT_OF(METRICS); i++) {
        if (!abbreviates(lexer, METRICS[i])) continue;
        sqlite3_str_appendall(out, METRICS[i]);
        lexer_advance(lexer);
        return;
    }
}

static FieldKind translate_vector(Lexer lexer, sqlite3_str *out) {
    FieldKind kind = FIELD_VECTOR;
    sqlite3_str_appendall(out, element_at(&lexer));
    lexer_advance(&lexer);
    copy_dimension(&lexer, out);
    sqlite3_str_appendall(out, " NOT NULL");
    while (lexer.length && !failed(lexer.error)) {
        if (at_words(lexer, "distance_metric", "=")) {
            lexer = after(after(lexer));
            copy_metric(&lexer, out);
        } else if (at_words(lexer, "indexed", "by")) {
            lexer = after(after(lexer));
            if (skip_index(&lexer)) kind = FIELD_UNKNOWN;
        } else {
            sqlite3_str_appendf(out, " %.*s", lexer.length, lexer.text);
            lexer_advance(&lexer);
        }
    }
    return kind;
}

/* Other columns */

static FieldType type_at(const Lexer *lexer) {
    static const struct {
        const char *word;
        FieldType type;
    } WORDS[] = {
        {"text", TYPE_TEXT},       {"integer64", TYPE_INTEGER}, {"int64", TYPE_INTEGER},
        {"boolean", TYPE_BOOLEAN}, {"float64", TYPE_FLOAT},     {"f64", TYPE_FLOAT},
        {"double", TYPE_FLOAT},    {"blob", TYPE_BLOB},
    };
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (abbreviates(lexer, WORDS[i].word)) return WORDS[i].type;
    return TYPE_OTHER;
}

/* sqlite-vec reads no further than this, and so ignores any constraint. An auxiliary column can
 * hold values of any type, which must stay as they are. */
static Field translate_scalar(Lexer lexer, bool auxiliary, sqlite3_str *out) {
    FieldType type = type_at(&lexer);
    if (type == TYPE_OTHER || (type == TYPE_BLOB && !auxiliary)) {
        sqlite3_str_appendall(out, lexer.text);
        return (Field){has_word(lexer, "primary") ? FIELD_KEY : FIELD_UNKNOWN, .type = type};
    }
    if (auxiliary) return (Field){FIELD_AUXILIARY, .type = type};
    sqlite3_str_appendall(out, field_type_name(type));
    bool text = type == TYPE_TEXT, can_be_key = text || abbreviates(&lexer, "integer");
    if (can_be_key && at_words(after(lexer), "partition", "key")) {
        sqlite3_str_appendall(out, " PARTITION KEY");
        return (Field){FIELD_PARTITION, .type = type};
    }
    if (can_be_key && at_words(after(lexer), "primary", "key")) {
        sqlite3_str_appendall(out, text ? " PRIMARY KEY NOT NULL" : " PRIMARY KEY");
        return (Field){FIELD_KEY, .type = type};
    }
    return (Field){FIELD_METADATA, .type = type};
}

static Field translate_column(Lexer lexer, sqlite3_str *out) {
    bool auxiliary = lexer_accept(&lexer, "+");
    sqlite3_str_appendf(out, "%.*s ", lexer.length, lexer.text);
    lexer_advance(&lexer);
    if (!auxiliary && element_at(&lexer) && at_dimension(after(lexer)))
        return (Field){translate_vector(lexer, out), .type = TYPE_BLOB};
    return translate_scalar(lexer, auxiliary, out);
}

/* The whole list */

/* Takes over the text, which is NULL if there was no memory for it. */
static bool add_text(Arguments *out, char *text, Error *error) {
    if ((text || fail_memory(error)) && array_push(&out->texts, text, error)) return true;
    sqlite3_free(text);
    return false;
}

/* Adds either the keys, or all the other columns. */
static void add_columns(Arguments *out, int count, const char *const *given, bool keys,
                        Error *error) {
    int counts[FIELD_KINDS] = {0};
    for (int i = NAMES; i < count && !failed(error); i++) {
        Lexer lexer = lexer_start(given[i], error);
        if (!lexer.length || is_option(lexer)) continue;
        sqlite3_str *text = sqlite3_str_new(NULL);
        Field field = translate_column(lexer, text);
        field.number = counts[field.kind]++;
        if ((field.kind == FIELD_KEY) != keys)
            sqlite3_free(sqlite3_str_finish(text));
        else if (add_text(out, host_finish_text(text, error), error))
            array_push(&out->fields, field, error);
    }
}

bool arguments_translate(Arguments *out, int count, const char *const *given, Error *error) {
    *out = (Arguments){0};
    for (int i = 0; i < NAMES; i++) add_text(out, sqlite3_mprintf("%s", given[i]), error);
    add_columns(out, count, given, true, error);
    if (out->fields.count == 0 &&
        add_text(out, sqlite3_mprintf("rowid INTEGER PRIMARY KEY"), error))
        array_push(&out->fields, ((Field){FIELD_KEY, .type = TYPE_INTEGER}), error);
    add_columns(out, count, given, false, error);
    for (int i = NAMES; i < count; i++) {
        Lexer lexer = lexer_start(given[i], error);
        if (is_option(lexer) && !abbreviates(&lexer, "chunk_size"))
            add_text(out, sqlite3_mprintf("%s", given[i]), error);
    }
    return !failed(error);
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->texts.count; i++) sqlite3_free(arguments->texts.items[i]);
    array_free(&arguments->texts);
    array_free(&arguments->fields);
}
