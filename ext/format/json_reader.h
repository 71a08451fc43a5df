/* Steps through JSON text, for the headers of files. A call that finds something else than it
 * expects sets `broken`, after which every loop ends, so a parser need check only once. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

typedef struct {
    Span rest;
    bool broken;
} JsonReader;

/* Enters an object or an array, by its opening mark. Returns whether it has a first item. */
bool json_enter(JsonReader *json, char opening);

/* Goes on after an item. Returns whether there is another, and otherwise passes the closing mark.
 */
bool json_more(JsonReader *json, char closing);

/* A string, without its quotes but with its escapes. A member's name is followed by a colon. */
Span json_string(JsonReader *json);
Span json_name(JsonReader *json);

/* A whole number from 0 up. A vast one reads as a lesser one that is still beyond any file. */
uint64_t json_count(JsonReader *json);

void json_skip(JsonReader *json);

/* Whether a string that json_string gave spells this UTF-8 text. */
bool json_spells(Span string, const char *text);
