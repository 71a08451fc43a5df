/* The shadow table %_codes(id, part): the rows that each chunk was sealed with, as checked blobs
 * laid out as in codes/chunk.h. The first part is at 2 * chunk, and the fine part, if any, after
 * it.
 *
 * The router is stored as the first part of chunk 0, with each list's spread as a float64 where a
 * rowid would be. */
#pragma once

#include "ivf/router.h"
#include "table/store/shadows.h"

enum { ROUTER_ID = 0 };

bool codes_define(Shadows *shadows, Defining how, Error *error);

/* Fills a chunk that has the right number of rows, its fine plane too if it has room for that. */
bool codes_read(Shadows *shadows, int64_t id, Chunk *chunk, Error *error);
bool codes_write(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error);
bool codes_remove(Shadows *shadows, int64_t id, Error *error);

/* Like codes_write, but for the same number of rows. It writes only the pages that differ. */
bool codes_overwrite(Shadows *shadows, int64_t id, const Chunk *chunk, Error *error);

/* These read and write the router's codes and spreads. */
bool codes_read_router(Shadows *shadows, Router *router, Error *error);
bool codes_write_router(Shadows *shadows, const Router *router, Error *error);
