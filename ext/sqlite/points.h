/* The JSON that vec_project and vec_cluster give, and vec_points reads:
 *
 *     [{"key": 7, "x": 0.25, "y": 0.5, "cluster": 3}, ...]
 *
 * The cluster is null for a row that fits none.
 * A key keeps its SQL type. JSON has no blobs, so one is written as {"blob": "<hex digits>"}. */
#pragma once

#include "kernel/forces.h"
#include "sqlite/host.h"

/* Adds a key to a list of them, each as JSON and ending in a NUL. */
bool points_add_key(Buffer *keys, sqlite3_value *key, Error *error);

/* Writes the array, with one object for each of one or more keys. Either array may be NULL. */
bool points_write(Buffer *json, const Buffer *keys, const Point *points, const uint32_t *clusters,
                  Progress *progress, Error *error);
