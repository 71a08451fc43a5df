/* Finds the tokens in any text: words, numbers, emoji, and n-grams where words have no spaces
 * between them. docs/tokens.md gives the rules, which are close to those of Unicode's annex 29. */
#pragma once

#include "base/memory.h"
#include "base/text.h"
#include "text/token.h"
#include "text/unicode.h"

/* Memory to reuse. A zeroed one is ready. */
typedef struct {
    Characters characters;
    Buffer token;
} Segmenter;

bool segment(Segmenter *segmenter, Span text, TokenSink sink, Error *error);

void segmenter_free(Segmenter *segmenter);
