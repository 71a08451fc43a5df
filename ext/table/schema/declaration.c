#include "table/schema/declaration.h"

#include "format/decimal.h"
#include "table/schema/lexer.h"

#include <math.h>
#include <string.h>

/* Each hidden column has a name and a type. Some have a second name, for tables in the dialect of
 * sqlite-vec, where the user may have taken the first. */
static const char *const HIDDEN_COLUMNS[HIDDEN_COUNT][3] = {
    [HIDDEN_SELF] = {"self", "", "vecsim_self"},
    [HIDDEN_K] = {"k", "INTEGER"},
    [HIDDEN_RECALL] = {"recall", "REAL", "vecsim_recall"},
    [HIDDEN_DISTANCE] = {"distance", "REAL"},
    [HIDDEN_SIMILARITY] = {"similarity", "REAL", "vecsim_similarity"},
};

typedef struct {
    bool given;
    Metric metric;
} MetricChoice;

typedef struct {
    Lexer lexer;
    Declaration *out;
    Error *error;
    bool has_key;
    MetricChoice table_metric, column_metrics[MAX_VECTOR_COLUMNS];
} Parser;

static bool is_any(const Lexer *lexer, const char *const *words) {
    while (*words && !lexer_is(lexer, *words)) words++;
    return *words != NULL;
}

#define IS_ANY(lexer, ...) is_any(lexer, (const char *const[]){__VA_ARGS__, NULL})

static bool at_option(const Lexer *lexer) {
    Lexer ahead = *lexer;
    lexer_advance(&ahead);
    return lexer_is(&ahead, "=");
}

/* Options */

bool check_recall(double recall, Error *error) {
    return (recall > 0 && recall <= 1) ||
           fail(error, ERROR_INPUT, "recall must be above 0 and at most 1, not %g", recall);
}

static bool parse_recall(Lexer *lexer, double *recall) {
    int quoted = lexer_at_quoted(lexer);
    const char *end = lexer->text + lexer->length - quoted;
    float value;
    if (decimal_read(lexer->text + quoted, end, &value) != end)
        return lexer_refuse(lexer, "a recall such as 0.95");
    lexer_advance(lexer);
    *recall = round(value * 1e6) / 1e6;
    return check_recall(*recall, lexer->error);
}

bool parse_recall_option(const char *text, double *recall, Error *error) {
    Lexer lexer = lexer_start(text, error);
    if (!lexer_accept(&lexer, "recall") || !lexer_accept(&lexer, "="))
        return lexer_refuse(&lexer, "optimize, integrity-check, rebuild or recall=0.95");
    return parse_recall(&lexer, recall) && (!lexer.length || lexer_refuse(&lexer, "nothing more"));
}

static bool choose_metric(MetricChoice *choice, Metric metric, Error *error) {
    if (choice->given && choice->metric != metric)
        return fail(error, ERROR_INPUT, "two different metrics are given");
    *choice = (MetricChoice){true, metric};
    return !failed(error);
}

static bool parse_metric(Parser *parser, MetricChoice *choice) {
    static const char *const EXPECTED = "the metric cosine, l2, dot, l1 or hamming";
    Lexer at_name = parser->lexer;
    char *name = lexer_take_name(&parser->lexer, EXPECTED);
    Metric metric = 0;
    while (name && METRIC_NAMES[metric] && sqlite3_stricmp(name, METRIC_NAMES[metric])) metric++;
    sqlite3_free(name);
    if (!METRIC_NAMES[metric]) return lexer_refuse(&at_name, EXPECTED);
    return choose_metric(choice, metric, parser->error);
}

/* A tokenizer with arguments is several words, which may be in quotes or not. */
static bool parse_tokenizer(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    sqlite3_free(parser->out->tokenizer);
    if (!lexer_at_word(lexer)) return (parser->out->tokenizer = lexer_take_name(lexer, "a name"));
    parser->out->tokenizer = sqlite3_mprintf("%s", lexer->text);
    while (lexer->length) lexer_advance(lexer);
    return parser->out->tokenizer || fail_memory(parser->error);
}

static bool parse_content(Parser *parser) {
    sqlite3_free(parser->out->content);
    return (parser->out->content = lexer_take_name(&parser->lexer, "the name of a table"));
}

/* An option may stand alone, or after a vector column. `metric` is that of the one or the other. */
static bool parse_option(Parser *parser, MetricChoice *metric) {
    Lexer *lexer = &parser->lexer, name = *lexer;
    lexer_advance(lexer);
    lexer_advance(lexer);
    if (IS_ANY(&name, "metric", "distance_metric", "distance")) return parse_metric(parser, metric);
    if (lexer_is(&name, "recall")) return parse_recall(lexer, &parser->out->recall);
    if (lexer_is(&name, "tokenizer")) return parse_tokenizer(parser);
    if (lexer_is(&name, "content")) return parse_content(parser);
    return lexer_refuse(&name, "the option metric, recall, tokenizer or content");
}

/* Columns */

static bool parse_element_type(const Lexer *lexer, ElementType *element) {
    if (IS_ANY(lexer, "float", "float32", "f32"))
        *element = ELEMENT_FLOAT32;
    else if (IS_ANY(lexer, "float16", "f16"))
        *element = ELEMENT_FLOAT16;
    else if (IS_ANY(lexer, "int8", "i8"))
        *element = ELEMENT_INT8;
    else if (lexer_is(lexer, "bit"))
        *element = ELEMENT_BIT;
    else
        return lexer_refuse(lexer, "float[N], float16[N], int8[N] or bit[N]");
    return true;
}

/* The lexer takes the brackets and all within them for one token. */
static bool parse_dim(Lexer *lexer, int *dim) {
    char *end;
    long number = strtol(lexer->text + 1, &end, 10);
    bool empty = end == lexer->text + 1;
    if (end[strspn(end, " ")] != ']' || (!empty && (number < 1 || number > MAX_DIM)))
        return lexer_refuse(lexer, "from 1 to 65536 dimensions");
    *dim = (int)number;
    lexer_advance(lexer);
    return true;
}

/* Only the size of a float blob tells its dimension, and a blob has whole bytes. */
static bool check_dim(const VectorColumn *vector, Error *error) {
    if (vector->dim == 0 && !element_is_float(vector->element))
        return fail(error, ERROR_INPUT, "%s[] needs a dimension", element_name(vector->element));
    return vector->element != ELEMENT_BIT || vector->dim % 8 == 0 ||
           fail(error, ERROR_INPUT, "bit[N] needs a multiple of 8, not %d", vector->dim);
}

static bool parse_vector_type(Parser *parser, Column *column, const Lexer *element) {
    Declaration *out = parser->out;
    if (out->vector_count == MAX_VECTOR_COLUMNS)
        return fail(parser->error, ERROR_INPUT, "a table has at most %d vector columns",
                    MAX_VECTOR_COLUMNS);
    column->is_vector = true;
    column->vector = out->vector_count++;
    VectorColumn *vector = &out->vectors[column->vector];
    vector->column = out->count - 1;
    return parse_element_type(element, &vector->element) &&
           parse_dim(&parser->lexer, &vector->dim) && check_dim(vector, parser->error);
}

static bool at_type(const Lexer *lexer) {
    return lexer_at_word(lexer) && !at_option(lexer) && !lexer_is(lexer, "hidden") &&
           !sqlite3_keyword_check(lexer->text, lexer->length) &&
           !memchr(lexer->text, '.', (size_t)lexer->length);
}

/* SQLite takes any run of words as a type. Here a type goes on only with words that real types
 * have, so that a misspelt constraint is an error and not part of the type. */
static void copy_type(Lexer *lexer, sqlite3_str *type) {
    do {
        sqlite3_str_appendf(type, "%s%.*s", sqlite3_str_length(type) ? " " : "", lexer->length,
                            lexer->text);
        lexer_advance(lexer);
    } while (
        IS_ANY(lexer, "precision", "varying", "character", "big", "int", "integer", "unsigned"));
    if (!lexer_is(lexer, "(")) return;
    size_t length = 1 + strspn(lexer->text + 1, "0123456789, ");
    if (lexer->text[length] != ')') return;
    lexer->length = (int)length + 1;
    sqlite3_str_append(type, lexer->text, lexer->length);
    lexer_advance(lexer);
}

static bool type_has(const char *type, const char *pattern) {
    return sqlite3_strlike(pattern, type, 0) == 0;
}

static Affinity affinity_of(const char *type) {
    if (type_has(type, "%INT%")) return AFFINITY_NUMERIC;
    if (type_has(type, "%CHAR%") || type_has(type, "%CLOB%") || type_has(type, "%TEXT%"))
        return AFFINITY_TEXT;
    return !*type || type_has(type, "%BLOB%") ? AFFINITY_BLOB : AFFINITY_NUMERIC;
}

void column_set_affinity(Column *column) {
    column->affinity = affinity_of(column->type);
}

bool column_has_real_affinity(const Column *column) {
    const char *type = column->type;
    return column->affinity == AFFINITY_NUMERIC && !type_has(type, "%INT%") &&
           (type_has(type, "%REAL%") || type_has(type, "%FLOA%") || type_has(type, "%DOUB%"));
}

static bool parse_type(Parser *parser, Column *column) {
    Lexer *lexer = &parser->lexer, first = *lexer;
    sqlite3_str *text = sqlite3_str_new(NULL);
    if (at_type(lexer)) copy_type(lexer, text);
    bool is_vector = *lexer->text == '[' && lexer_at_quoted(lexer);
    const char *type = is_vector ? "BLOB" : sqlite3_str_value(text);
    column->type = sqlite3_str_errcode(text) ? NULL : sqlite3_mprintf("%s", type ? type : "");
    sqlite3_free(sqlite3_str_finish(text));
    if (!column->type) return fail_memory(parser->error);
    column_set_affinity(column);
    return !is_vector || parse_vector_type(parser, column, &first);
}

static bool parse_primary_key(Parser *parser, Column *column) {
    Declaration *out = parser->out;
    if (parser->has_key) return fail(parser->error, ERROR_INPUT, "a table has one PRIMARY KEY");
    parser->has_key = column->unique = true;
    *(sqlite3_stricmp(column->type, "INTEGER") ? &out->key : &out->rowid_alias) = out->count - 1;
    if (!lexer_expect(&parser->lexer, "KEY")) return false;
    lexer_accept(&parser->lexer, "ASC");
    return true;
}

static bool parse_constraint(Parser *parser, Column *column) {
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, "NOT")) return column->not_null = lexer_expect(lexer, "NULL");
    if (lexer_accept(lexer, "NULL")) return true;
    if (column->is_vector)
        return at_option(lexer) ? parse_option(parser, &parser->column_metrics[column->vector])
                                : lexer_refuse(lexer, "NOT NULL, or a metric=, after a vector");
    if (lexer_accept(lexer, "PRIMARY")) return parse_primary_key(parser, column);
    if (lexer_accept(lexer, "UNIQUE")) return column->unique = true;
    if (lexer_accept(lexer, "INDEXED")) return column->indexed = true;
    if (lexer_accept(lexer, "PARTITION")) return column->indexed = lexer_expect(lexer, "KEY");
    if (!lexer_accept(lexer, "COLLATE"))
        return lexer_refuse(lexer, "PRIMARY KEY, NOT NULL, UNIQUE, COLLATE or INDEXED");
    sqlite3_free(column->collation);
    return (column->collation = lexer_take_name(lexer, "a collation"));
}

static bool parse_column(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (IS_ANY(lexer, "PRIMARY", "UNIQUE", "CHECK", "FOREIGN", "CONSTRAINT"))
        return lexer_refuse(lexer, "a column, with its constraints after its type");
    if (parser->out->count == MAX_COLUMNS)
        return fail(parser->error, ERROR_INPUT, "a table has at most %d columns", MAX_COLUMNS);
    lexer_accept(lexer, "+");
    Column *column = &parser->out->columns[parser->out->count++];
    column->name = lexer_take_name(lexer, "a column or an option");
    column->collation = sqlite3_mprintf("BINARY");
    if (!column->collation) return fail_memory(parser->error);
    bool ok = column->name && parse_type(parser, column);
    while (ok && lexer->length) ok = parse_constraint(parser, column);
    return ok;
}

/* The whole declaration */

int declaration_find(const Declaration *declaration, const char *name) {
    for (int i = 0; i < declaration->count; i++)
        if (sqlite3_stricmp(declaration->columns[i].name, name) == 0) return i;
    return -1;
}

const Column *declaration_column(const Declaration *declaration, int column) {
    static const Column rowid = {"rowid", "INTEGER", "BINARY", AFFINITY_NUMERIC, .unique = true};
    return column == ROWID ? &rowid : &declaration->columns[column];
}

const char *declaration_hidden_name(int hidden) {
    return HIDDEN_COLUMNS[hidden][0];
}

static bool can_make_way(const Declaration *declaration, int hidden) {
    return declaration->dialect == DIALECT_VEC0 && HIDDEN_COLUMNS[hidden][2];
}

/* The name as the hidden column spells it, or NULL if it is not reserved. */
static const char *find_reserved(const Declaration *declaration, const char *name) {
    for (int i = 0; i < HIDDEN_COUNT; i++)
        if (i != HIDDEN_SELF && !can_make_way(declaration, i) &&
            sqlite3_stricmp(name, HIDDEN_COLUMNS[i][0]) == 0)
            return HIDDEN_COLUMNS[i][0];
    return NULL;
}

static bool name_clashes(const Declaration *declaration, const char *table) {
    return declaration_find(declaration, table) >= 0 || find_reserved(declaration, table) ||
           sqlite3_stricmp(table, "rowid") == 0;
}

/* Queries for sqlite-vec often compute an alias called similarity, which a column would hide. */
const char *declaration_hidden_column(const Declaration *declaration, const char *table,
                                      int hidden) {
    const char *name = hidden == HIDDEN_SELF ? table : HIDDEN_COLUMNS[hidden][0];
    if (!can_make_way(declaration, hidden)) return name;
    bool taken = hidden == HIDDEN_SIMILARITY || name_clashes(declaration, name) ||
                 (hidden != HIDDEN_SELF && sqlite3_stricmp(name, table) == 0);
    return taken ? HIDDEN_COLUMNS[hidden][2] : name;
}

static bool check_columns(const Declaration *declaration, Error *error) {
    for (int i = 0; declaration->vector_count > 1 && i < declaration->vector_count; i++)
        if (declaration->vectors[i].dim == 0)
            return fail(error, ERROR_INPUT, "with several vector columns, each needs a dimension");
    if (declaration->vector_count == 0)
        return fail(error, ERROR_INPUT,
                    "a table needs a vector column, as in: embedding float[384]");
    for (int i = 0; i < declaration->count; i++) {
        const char *reserved = find_reserved(declaration, declaration->columns[i].name);
        if (reserved)
            return fail(error, ERROR_INPUT, "the column name \"%s\" is reserved for searches",
                        reserved);
    }
    if (declaration->content && (declaration->count > 1 || declaration->vectors[0].dim == 0))
        return fail(error, ERROR_INPUT,
                    "beside content=, name one column and its dimension, as in: embedding "
                    "float[384]. The other columns show by themselves");
    if (declaration->content && declaration->vectors[0].element == ELEMENT_FLOAT16)
        return fail(error, ERROR_INPUT, "an ordinary table holds no float16: declare float[N]");
    int rowid = declaration_find(declaration, "rowid");
    return rowid < 0 || rowid == declaration->rowid_alias ||
           fail(error, ERROR_INPUT, "a column named \"rowid\" must be the INTEGER PRIMARY KEY");
}

static bool check_metric(const VectorColumn *vector, Error *error) {
    bool bits = vector->element == ELEMENT_BIT;
    return bits == (vector->metric == METRIC_HAMMING) ||
           fail(error, ERROR_INPUT, "the metric %s does not suit %s vectors: %s",
                METRIC_NAMES[vector->metric], element_name(vector->element),
                bits ? "their only one is hamming" : "it is for bit[N]");
}

/* The table's metric is the default for its columns, but for bits, which have no choice. With one
 * column, the two must agree. */
static bool assign_metrics(Parser *parser) {
    Declaration *out = parser->out;
    Metric usual = out->dialect == DIALECT_VEC0 ? METRIC_L2 : METRIC_COSINE;
    for (int i = 0; i < out->vector_count; i++) {
        MetricChoice *own = &parser->column_metrics[i];
        bool bits = out->vectors[i].element == ELEMENT_BIT;
        if (parser->table_metric.given && (!(own->given || bits) || out->vector_count == 1))
            choose_metric(own, parser->table_metric.metric, parser->error);
        out->vectors[i].metric = own->given ? own->metric : bits ? METRIC_HAMMING : usual;
        check_metric(&out->vectors[i], parser->error);
    }
    return !failed(parser->error);
}

bool declaration_parse(Declaration *declaration, Dialect dialect, int count,
                       const char *const *arguments, Error *error) {
    *declaration = (Declaration){dialect, .key = ROWID, .rowid_alias = ROWID, .recall = 1};
    declaration->columns = allocate((size_t)count, sizeof(Column), error);
    Parser parser = {.out = declaration, .error = error};
    for (int i = 0; i < count && !failed(error); i++) {
        parser.lexer = lexer_start(arguments[i], error);
        if (!parser.lexer.length) continue;
        if (at_option(&parser.lexer))
            parse_option(&parser, &parser.table_metric);
        else
            parse_column(&parser);
        if (parser.lexer.length) lexer_refuse(&parser.lexer, "a comma");
    }
    return !failed(error) && check_columns(declaration, error) && assign_metrics(&parser);
}

void column_free(Column *column) {
    sqlite3_free(column->name);
    sqlite3_free(column->type);
    sqlite3_free(column->collation);
}

void declaration_free(Declaration *declaration) {
    for (int i = 0; i < declaration->count; i++) column_free(&declaration->columns[i]);
    deallocate(declaration->columns);
    sqlite3_free(declaration->tokenizer);
    sqlite3_free(declaration->content);
}

bool declaration_reserves(const char *table, const char *name) {
    return find_reserved(&(Declaration){.dialect = DIALECT_VECSIM}, name) ||
           sqlite3_stricmp(table, name) == 0;
}

bool declaration_check_name(const Declaration *declaration, const char *table, Error *error) {
    return can_make_way(declaration, HIDDEN_SELF) || !name_clashes(declaration, table) ||
           fail(error, ERROR_INPUT,
                "the name \"%s\" is reserved: a table and its column cannot share one", table);
}

char *declaration_schema(const Declaration *declaration, const char *table, Error *error) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    sqlite3_str_appendall(sql, "CREATE TABLE x(");
    for (int i = 0; i < declaration->count; i++) {
        const Column *column = &declaration->columns[i];
        sqlite3_str_appendf(sql, "\"%w\" %s COLLATE \"%w\", ", column->name, column->type,
                            column->collation);
    }
    for (int i = 0; i < HIDDEN_COUNT; i++)
        sqlite3_str_appendf(sql, "\"%w\" %s HIDDEN%s",
                            declaration_hidden_column(declaration, table, i), HIDDEN_COLUMNS[i][1],
                            i + 1 < HIDDEN_COUNT ? ", " : ")");
    return host_finish_text(sql, error);
}
