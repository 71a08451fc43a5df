/* vec_plot(x, y, label [, group [, image]]): an aggregate that gives an HTML page. */
#include "format/page.h"
#include "sqlite/registry.h"

enum { X, Y, LABEL, GROUP, IMAGE };

static bool read_span(const Call *call, int argument, Span *span) {
    if (argument >= call->count || value_is_null(call->arguments[argument])) return true;
    span->bytes = value_bytes(call->arguments[argument], &span->size, call->error);
    return span->bytes != NULL;
}

static bool add_marker(const Call *call) {
    if (value_is_null(call->arguments[X]) || value_is_null(call->arguments[Y])) return true;
    Page *page = call->state;
    Marker marker = {0};
    int limit = sqlite3_limit(sqlite3_context_db_handle(call->context), SQLITE_LIMIT_LENGTH, -1);
    return value_number(call->arguments[X], "x", &marker.x, call->error) &&
           value_number(call->arguments[Y], "y", &marker.y, call->error) &&
           read_span(call, LABEL, &marker.label) && read_span(call, GROUP, &marker.group) &&
           read_span(call, IMAGE, &marker.image) && page_add(page, marker, call->error) &&
           (page->html.size <= (size_t)limit ||
            fail(call->error, ERROR_INPUT,
                 "the page passes SQLite's limit of %d bytes: plot fewer rows or smaller images",
                 limit));
}

static bool return_page(const Call *call) {
    Page *page = call->state;
    if (page->html.size == 0) return true;
    if (!page_finish(page, call->error)) return false;
    result_take_text(call->context, &page->html);
    return true;
}

static void release(void *page) {
    page_free(page);
}

const Function PLOT_FUNCTIONS[] = {
    {"vec_plot", 3, 5, PURE, .step = add_marker, .result = return_page, .state_size = sizeof(Page),
     .release = release},
    {0},
};
