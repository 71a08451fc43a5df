/* A stamp for a table that sqlite-vec wrote, and may still be writing through other connections.
 *
 * sqlite-vec leaves no mark of a write, so the stamp is a hash of all the shadow tables. Every
 * connection that sees the same rows then shares their codes, whatever else in the file changes.
 * This connection cannot write the table, so it hashes again only after another has committed. */
#pragma once

#include "table/store/shadows.h"

/* Only the owner need be set. */
typedef struct {
    const Owner *owner;
    sqlite3_stmt *version_query;
    int64_t version; /* PRAGMA data_version, when the stamp was found */
    int64_t stamp;
} Fingerprint;

/* The stamp if that is known without reading the table; otherwise, or on failure, 0. */
int64_t fingerprint_if_known(Fingerprint *fingerprint, Error *error);

/* 0 on failure. */
int64_t fingerprint_find(Fingerprint *fingerprint, Error *error);

void fingerprint_free(Fingerprint *fingerprint);
