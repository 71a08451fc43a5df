#include "table/query/plan_text.h"

#include "table/schema/lexer.h"

/* Declared columns are in quotes, so that none can be mistaken for a word of the plan. */
static void write_column(sqlite3_str *text, const Declaration *declaration, int column) {
    if (column == ROWID)
        sqlite3_str_appendall(text, "rowid ");
    else if (column >= declaration->count)
        sqlite3_str_appendf(text, "%s ", declaration_hidden_name(column - declaration->count));
    else
        sqlite3_str_appendf(text, "\"%w\" ", declaration->columns[column].name);
}

static void write_term(sqlite3_str *text, const Declaration *declaration, const Term *term) {
    if (term->role != ROLE_LIMIT) write_column(text, declaration, term->column);
    sqlite3_str_appendall(text, term_operator(term));
    if (!term_is_null_test(term))
        sqlite3_str_appendall(text, term->list ? " list" : term->literal ? " literal" : " ?");
    if (term->role == ROLE_FILTER && !is_binary(term->collation))
        sqlite3_str_appendf(text, " COLLATE \"%w\"", term->collation);
}

char *plan_write(const Plan *plan, const char *title, const Declaration *declaration,
                 Error *error) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, title);
    for (int i = 0; i < plan->count; i++) {
        sqlite3_str_appendall(text, i ? ", " : " (");
        write_term(text, declaration, &plan->terms[i]);
    }
    if (plan->count) sqlite3_str_appendall(text, ")");
    for (int i = 0; i < plan->key_count; i++) {
        sqlite3_str_appendall(text, i ? ", " : " ORDER BY ");
        write_column(text, declaration, plan->keys[i].column);
        sqlite3_str_appendall(text, plan->keys[i].descending ? "DESC" : "ASC");
    }
    if (plan->drained) sqlite3_str_appendall(text, " drained");
    if (plan->match_rechecked) sqlite3_str_appendall(text, " rechecked");
    sqlite3_str_appendf(text, " columns 0x%llx", (unsigned long long)plan->used);
    return host_finish_text(text, error);
}

void plan_append_order(sqlite3_str *sql, const Plan *plan, const Declaration *declaration) {
    int first = plan->search; /* the distance is no column of the rows */
    for (int i = first; i < plan->key_count; i++)
        sqlite3_str_appendf(sql, "%s t.\"%w\" %s", i > first ? "," : " ORDER BY",
                            declaration_column(declaration, plan->keys[i].column)->name,
                            plan->keys[i].descending ? "DESC" : "ASC");
}

/* LIMIT and OFFSET have no column, which is read as the rowid. */
static int read_column(Lexer *lexer, const Declaration *declaration) {
    if (lexer_at_quoted(lexer)) {
        char *name = lexer_take_name(lexer, "a column");
        int column = name ? declaration_find(declaration, name) : ROWID;
        sqlite3_free(name);
        return column;
    }
    if (lexer_accept(lexer, "rowid")) return ROWID;
    for (int hidden = 0; hidden < HIDDEN_COUNT; hidden++)
        if (lexer_accept(lexer, declaration_hidden_name(hidden)))
            return declaration->count + hidden;
    return ROWID;
}

static Term read_term(Lexer *lexer, const Declaration *declaration) {
    int column = read_column(lexer, declaration);
    const char *rest = lexer->text;
    Term term = term_of(declaration, column, term_read_operator(&rest));
    *lexer = lexer_start(rest, lexer->error);
    if (!lexer_accept(lexer, "?")) {
        term.literal = lexer_accept(lexer, "literal");
        term.list = lexer_accept(lexer, "list");
    }
    if (term.role != ROLE_FILTER) return term;
    char *collation = lexer_accept(lexer, "COLLATE") ? lexer_take_name(lexer, "a collation") : NULL;
    term_set_collation(&term, declaration_column(declaration, column),
                       collation ? collation : "BINARY");
    sqlite3_free(collation);
    return term;
}

static void read_keys(Plan *plan, Lexer *lexer, const Declaration *declaration) {
    do {
        int column = read_column(lexer, declaration);
        plan->keys[plan->key_count++] = (SortKey){column, lexer_is(lexer, "DESC")};
        lexer_advance(lexer);
    } while (plan->key_count < MOST_SORT_KEYS && lexer_accept(lexer, ","));
}

bool plan_read(Plan *plan, const char *text, int count, const Declaration *declaration,
               Error *error) {
    *plan = (Plan){.terms = allocate((size_t)count + 1, sizeof(Term), error)};
    /* The title ends at the first bracket or, if it is "scan", at the first space. */
    Lexer lexer = lexer_start(text + strcspn(text, count ? "(" : " "), error);
    while (plan->count < count && !failed(error)) {
        lexer_advance(&lexer); /* past the bracket or the comma */
        Term term = plan->terms[plan->count++] = read_term(&lexer, declaration);
        plan->search |= term_is_query(&term);
        plan->has_k |= term.role == ROLE_K;
    }
    lexer_accept(&lexer, ")");
    if (lexer_accept(&lexer, "ORDER") && lexer_expect(&lexer, "BY"))
        read_keys(plan, &lexer, declaration);
    plan->drained = lexer_accept(&lexer, "drained");
    plan->match_rechecked = lexer_accept(&lexer, "rechecked");
    if (lexer_expect(&lexer, "columns")) plan->used = strtoull(lexer.text, NULL, 16);
    return !failed(error);
}
