#define _FILE_OFFSET_BITS 64 // NOLINT(bugprone-reserved-identifier): for 32-bit systems and mingw

#include "format/input.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_AHEAD = 1 << 16 };

/* Not ERROR_IO, which would make the host blame the database and roll the transaction back. */
static bool fail_system(const char *action, Error *error) {
    return fail(error, ERROR_INPUT, "cannot %s the file: %s", action, strerror(errno));
}

Input input_of_bytes(const void *bytes, size_t size) {
    const char *start = bytes;
    return (Input){.at = start, .end = start + size, .end_offset = size, .size = size};
}

bool input_open(Input *input, const char *path, Error *error) {
    *input = input_of_bytes("", 0);
    input->file = fopen(path, "rb");
    if (!input->file)
        return fail(error, ERROR_INPUT, "cannot open \"%.300s\": %s", path, strerror(errno));
    struct stat status;
    if (fstat(fileno(input->file), &status) != 0) return fail_system("examine", error);
    input->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : UINT64_MAX;
    return true;
}

void input_close(Input *input) {
    if (input->file) fclose(input->file);
    buffer_free(&input->buffer);
}

static bool read_more(Input *input, size_t size, Error *error) {
    Buffer *buffer = &input->buffer;
    buffer->size = input_available(input);
    if (buffer->size) memmove(buffer->bytes, input->at, buffer->size);
    if (!buffer_reserve(buffer, size, error)) return false;
    size_t added = fread(buffer->bytes + buffer->size, 1, size, input->file);
    input->at = (const char *)buffer->bytes;
    input->end = input->at + buffer->size + added;
    input->end_offset += added;
    return !ferror(input->file) || fail_system("read", error);
}

bool input_want(Input *input, size_t size, Error *error) {
    if (input_available(input) >= size) return true;
    return input->file && !failed(error) && read_more(input, MAX(size, READ_AHEAD), error) &&
           input_available(input) >= size;
}

bool fail_truncated(const char *format, uint64_t size, Error *error) {
    return fail(error, ERROR_INPUT, "the %s file is truncated: it ends at offset %" PRIu64, format,
                size);
}

bool input_need(Input *input, size_t size, const char *format, Error *error) {
    return input_want(input, size, error) || fail_truncated(format, input->end_offset, error);
}

bool input_skip(Input *input, uint64_t size, const char *format, Error *error) {
    uint64_t offset = input_offset(input);
    if (input->size != UINT64_MAX)
        return size <= input->size - offset ? input_seek(input, offset + size, error)
                                            : fail_truncated(format, input->size, error);
    while (size && input_need(input, 1, format, error)) {
        size_t step = (size_t)MIN(size, input_available(input));
        input->at += step;
        size -= step;
    }
    return !failed(error);
}

bool input_find(Input *input, char byte, size_t limit, size_t *distance, Error *error) {
    for (*distance = 0; *distance <= limit && input_want(input, *distance + 1, error);) {
        const char *found = memchr(input->at + *distance, byte, input_available(input) - *distance);
        *distance = (size_t)((found ? found : input->end) - input->at);
        if (found) break;
    }
    return !failed(error);
}

bool input_seek(Input *input, uint64_t offset, Error *error) {
    if (!input->file) {
        input->at = input->end - (input->size - offset);
        return true;
    }
    input->at = input->end;
    input->end_offset = offset;
    return fseeko(input->file, (off_t)offset, SEEK_SET) == 0 || fail_system("seek in", error);
}
