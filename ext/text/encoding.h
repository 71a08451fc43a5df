/* Tells text in another encoding, which is refused, from UTF-8 with a stray byte, which is not. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* What is known of one text, or of all the rows of a corpus. A zeroed one is ready. */
typedef struct {
    uint64_t bytes;
    uint64_t faults;  /* places where a letter of another encoding seems to stand */
    uint64_t crowded; /* the faults that another byte beyond ASCII follows */
    char example[100];
} EncodingEvidence;

/* Adds a text to the evidence. UTF-16 needs no more evidence, and is an error at once. */
bool encoding_observe(EncodingEvidence *evidence, Span text, Error *error);

/* An error if the faults are too many for accidents. */
bool encoding_check(const EncodingEvidence *evidence, Error *error);
