/* Exact scans for many queries in one pass over the codes.
 *
 * A single scan is bound by memory. Here each tile of rows is unpacked once, stays in the nearest
 * cache, and is screened for every query of a group (kernel/tiles.h). The rows that pass join each
 * query's own Scan, which ends as any other does. */
#pragma once

#include "base/parallel.h"
#include "codes/scan.h"

typedef ARRAY(const Chunk *) ChunkList;

enum { QUERIES_PER_GROUP = 256 }; /* enough to make unpacking cheap */

/* The scans have one metric and dimension, and no `only`. The chunks have their fine planes. Some
 * scans may end up abandoned. */
bool scan_tiled(Scan *scans, size_t count, const ChunkList *chunks, int threads, Progress *progress,
                Error *error);
