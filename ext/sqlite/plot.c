/* vec_plot(x, y, label [, group [, image]]): an aggregate that gives an HTML page. */
#include "format/page.h"
#include "sqlite/registry.h"

enum { X, Y, LABEL, GROUP, IMAGE };

static bool read_span(const Call *call, int argument, Span *span) {
    if (argument >= call->count || value_is_null(call->arguments[argument])) return true;
    size_t size;
    const void *bytes = value_bytes(call->arguments[argument], &size, call->error);
    if (bytes) *span = span_of(bytes, size);
    return bytes != NULL;
}

static bool check_size(const Call *call, const Page *page) {
    size_t limit = host_size_limit(call_db(call));
    return page->html.size <= limit ||
           fail(call->error, ERROR_INPUT,
                "the page passes SQLite's limit of %zu bytes: plot fewer rows or smaller images",
                limit);
}

static bool add_marker(const Call *call) {
    if (value_is_null(call->arguments[X]) || value_is_null(call->arguments[Y])) return true;
    Page *page = call->state;
    Marker marker = {0};
    if (!value_number(call->arguments[X], "x", &marker.x, call->error) ||
        !value_number(call->arguments[Y], "y", &marker.y, call->error))
        return sqlite3_value_type(call->arguments[X]) == SQLITE_TEXT &&
               advise(call->error, "; the arguments are (x, y, label)");
    return read_span(call, LABEL, &marker.label) && read_span(call, GROUP, &marker.group) &&
           read_span(call, IMAGE, &marker.image) && page_add(page, marker, call->error) &&
           check_size(call, page);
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
