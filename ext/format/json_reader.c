#include "format/json_reader.h"

#include "format/decimal.h"
#include "text/utf8.h"

static bool accept(JsonReader *json, char mark) {
    Span *rest = &json->rest;
    rest->at = skip_blanks(rest->at, rest->end);
    bool found = !json->broken && rest->at < rest->end && *rest->at == mark;
    rest->at += found;
    return found;
}

static bool expect(JsonReader *json, char mark) {
    json->broken = !accept(json, mark);
    return !json->broken;
}

bool json_enter(JsonReader *json, char opening) {
    return expect(json, opening) && !accept(json, opening == '{' ? '}' : ']');
}

bool json_more(JsonReader *json, char closing) {
    return !accept(json, closing) && expect(json, ',');
}

Span json_string(JsonReader *json) {
    Span *rest = &json->rest;
    if (!expect(json, '"')) return (Span){rest->at, rest->at};
    Span string = {rest->at, rest->at};
    for (; string.end < rest->end && *string.end != '"'; string.end++)
        string.end += *string.end == '\\' && string.end + 1 < rest->end;
    rest->at = string.end;
    expect(json, '"');
    return string;
}

Span json_name(JsonReader *json) {
    Span name = json_string(json);
    expect(json, ':');
    return name;
}

uint64_t json_count(JsonReader *json) {
    uint64_t count;
    json->broken |= !decimal_read_count(&json->rest, &count);
    return count;
}

/* It counts brackets instead of recursing, so that no depth of them can overflow the stack. */
void json_skip(JsonReader *json) {
    Span *rest = &json->rest;
    for (size_t depth = 0; rest->at < rest->end && !json->broken;) {
        char next = *rest->at;
        bool closes = next == '}' || next == ']';
        if (!depth && (closes || next == ',')) return;
        depth = depth + (next == '{' || next == '[') - closes;
        if (next == '"')
            json_string(json);
        else
            rest->at++;
    }
}

/* Takes \uXXXX from the start of the string, or gives 0. */
static uint32_t take_code_unit(Span *string) {
    if (span_length(*string) < 6 || memcmp(string->at, "\\u", 2) != 0) return 0;
    char digits[5] = {0};
    memcpy(digits, string->at + 2, 4);
    string->at += 6;
    return (uint32_t)strtoul(digits, NULL, 16) & 0xFFFF;
}

/* Writes the character that the string's first escape stands for, and returns where it ends. */
static char *take_escape(Span *string, char *out) {
    static const char LETTERS[] = "bfnrt", CONTROLS[] = "\b\f\n\r\t";
    if (span_length(*string) >= 6 && string->at[1] == 'u') {
        uint32_t code = take_code_unit(string);
        if (code >> 10 == 0xD800 >> 10)
            code = 0x10000 + ((code & 0x3FF) << 10 | (take_code_unit(string) & 0x3FF));
        return utf8_put(out, code);
    }
    const char *letter = memchr(LETTERS, string->at[1], sizeof LETTERS - 1);
    *out = *(letter ? CONTROLS + (letter - LETTERS) : string->at + 1);
    string->at += 2;
    return out + 1;
}

bool json_spells(Span string, const char *text) {
    while (string.at < string.end) {
        char bytes[4] = {*string.at}, *end = bytes + 1;
        if (*bytes == '\\' && span_length(string) > 1)
            end = take_escape(&string, bytes);
        else
            string.at++;
        for (const char *byte = bytes; byte < end; byte++, text++)
            if (!*text || *text != *byte) return false;
    }
    return !*text;
}
