/* The format, little-endian and without padding:
 *
 *   Header    see below
 *   offsets   float64 for each element of the result, which is added to it
 *   matrix    `from_dim` float32 for each element of the result
 *   a zero    one byte, so that the size is odd and the blob cannot pass for a vector */
#include "project/transform.h"

#include "base/checksum.h"
#include "kernel/kernel.h"

#define MAGIC "vecsim transform"
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION = 1 };

typedef struct {
    char magic[MAGIC_SIZE];
    uint32_t version;
    uint16_t from_dim, to_dim;
    uint64_t checksum; /* of all that follows it, seeded by the dimensions */
} Header;

_Static_assert(sizeof(Header) == 32 && MAX_TRANSFORM_DIM <= UINT16_MAX, "the header's layout");

static uint64_t total_size(const Header *header) {
    return sizeof *header +
           (uint64_t)header->to_dim * (sizeof(double) + header->from_dim * sizeof(float)) + 1;
}

static uint64_t body_checksum(const Header *header, const uint8_t *blob, size_t size) {
    uint64_t dims = (uint64_t)header->from_dim << 16 | header->to_dim;
    return checksum(blob + sizeof *header, size - sizeof *header, dims);
}

/* The offsets come from the rounded matrix, so that the origin still goes to zero. */
bool transform_write(Buffer *blob, Grid matrix, const double *origin, Error *error) {
    Header header = {
        .version = VERSION, .from_dim = (uint16_t)matrix.columns, .to_dim = (uint16_t)matrix.rows};
    memcpy(header.magic, MAGIC, MAGIC_SIZE);
    size_t size = (size_t)total_size(&header);
    uint8_t *bytes = buffer_extend(blob, size, error);
    if (!bytes) return false;
    uint8_t *offsets = bytes + sizeof header, *at = offsets + matrix.rows * sizeof(double);
    for (size_t i = 0; i < matrix.rows; i++) {
        double offset = 0;
        for (size_t j = 0; j < matrix.columns; j++, at += sizeof(float)) {
            float factor = (float)grid_row(matrix, i)[j];
            memcpy(at, &factor, sizeof factor);
            if (origin) offset -= factor * origin[j];
        }
        memcpy(offsets + i * sizeof offset, &offset, sizeof offset);
    }
    *at = 0;
    header.checksum = body_checksum(&header, bytes, size);
    memcpy(bytes, &header, sizeof header);
    return true;
}

bool transform_open(Transform *transform, const void *blob, size_t size, bool sound, Error *error) {
    Header header;
    if (size < MAGIC_SIZE || memcmp(blob, MAGIC, MAGIC_SIZE) != 0)
        return fail(error, ERROR_INPUT,
                    "the first argument must be a transform, from vec_pca or vec_align");
    if (size < sizeof header)
        return fail(error, ERROR_INPUT, "the transform is damaged: it has only %zu bytes", size);
    memcpy(&header, blob, sizeof header);
    if (header.version != VERSION)
        return fail(error, ERROR_INPUT,
                    "the transform has version %u, and this vecsim reads version %d",
                    header.version, VERSION);
    if (size != total_size(&header) || !header.from_dim || !header.to_dim)
        return fail(error, ERROR_INPUT,
                    "the transform is damaged: %zu bytes do not fit its dimensions, %d and %d",
                    size, header.from_dim, header.to_dim);
    if (!sound && header.checksum != body_checksum(&header, blob, size))
        return fail(error, ERROR_INPUT, "the transform is damaged: its checksum is wrong");
    const uint8_t *offsets = (const uint8_t *)blob + sizeof header;
    *transform = (Transform){header.from_dim, header.to_dim, offsets,
                             offsets + header.to_dim * sizeof(double)};
    return true;
}

void transform_apply(const Transform *transform, const float *vector, float *scratch, float *out) {
    size_t row_size = (size_t)transform->from_dim * sizeof(float);
    bool aligned = (uintptr_t)transform->matrix % _Alignof(float) == 0;
    for (size_t i = 0; i < (size_t)transform->to_dim; i++) {
        const void *row = transform->matrix + i * row_size;
        if (!aligned) row = memcpy(scratch, row, row_size);
        double offset;
        memcpy(&offset, transform->offsets + i * sizeof offset, sizeof offset);
        out[i] = (float)(kernels.measure->dot(row, vector, transform->from_dim) + offset);
    }
}
