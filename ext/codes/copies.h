/* Rows with equal vectors, such as the embedding of an empty text.
 *
 * No bound can tell such rows apart, so a search near them would have to rerank every one. The
 * cache therefore keeps them apart from a chunk's other rows, and a search treats them as one. */
#pragma once

#include "codes/chunk.h"

/* Marks the rows whose codes suggest that they are copies of one vector. False if they are too few
 * to matter. */
bool copies_suspect(const Chunk *chunk, bool *is_copy);

/* A new chunk in which the marked rows, of which there is at least one, have become its Copies. */
Chunk *copies_collapse(const Chunk *chunk, const bool *is_copy, uint64_t fingerprint, Error *error);
