/* The shadow table %_vecmodel(id, data): what vec_embed needs beside the rows, if the table holds a
 * model. Otherwise it is empty. Each value is a checked blob. Format 1 had no such table.
 *
 * Row 0 is the header, which vecmodel.c states. Row n + 1 is page n of the WordIndex. */
#pragma once

#include "table/store/shadows.h"
#include "text/task.h"
#include "text/word_index.h"

typedef struct {
    EmbedSettings settings;
    uint32_t pages;  /* 0 if the table holds no model */
    char *tokenizer; /* for sqlite3_free; NULL if the model names none */
} ModelHeader;

/* Does nothing if the shadow table is there. */
bool vecmodel_create(Shadows *shadows, Error *error);

/* Replaces the contents. `tokenizer` may be NULL. */
bool vecmodel_write(Shadows *shadows, const EmbedSettings *settings, const char *tokenizer,
                    const IndexPages *pages, Error *error);

/* The header's tokenizer must be freed even if this fails. */
bool vecmodel_read_header(Shadows *shadows, ModelHeader *header, Error *error);

/* Reads pages through a statement of its own, so it may outlive the Shadows. It keeps the pages
 * that it has read, up to a bound. */
typedef struct {
    sqlite3_stmt *select;
    Dictionary numbers; /* the bytes of each kept page's number; its count is where the page ends */
    Buffer pages;
} PageReader;

bool page_reader_open(PageReader *reader, const Shadows *shadows, Error *error);
bool page_reader_read(void *reader, uint32_t number, Span *page, Error *error);
void page_reader_close(PageReader *reader);

/* Fails if any of it is damaged. */
bool vecmodel_check(Shadows *shadows, Error *error);
