/* Makes the nth event of one kind fail. The program is linked with --wrap for malloc, calloc,
 * realloc, free, blocks_use_host and pthread_create; SQLite gets an allocator and a VFS that pass
 * calls on. */
#pragma once

#include "database.h"

typedef enum {
    FAULT_MALLOC,
    FAULT_SQLITE_MALLOC,
    FAULT_IO,        /* an open, read, write, truncation or sync */
    FAULT_FULL,      /* a write that extends a file */
    FAULT_PAGES,     /* a new page, past max_page_count */
    FAULT_INTERRUPT, /* a step of SQLite's virtual machine */
    FAULT_THREAD,
    FAULT_KINDS,
} FaultKind;

typedef struct {
    FaultKind kind;
    int64_t at;   /* the first event to fail, from 0 */
    bool lasting; /* whether all later ones fail too */
} Fault;

/* Call this before anything else in SQLite. */
void inject_install(void);

/* The second returns how many events there were. `db` may be NULL for faults of memory. */
void inject_begin(sqlite3 *db, Fault fault);
int64_t inject_end(sqlite3 *db);

/* Counts an event, and tells whether it must fail. */
bool inject_fails(FaultKind kind);

/* Bytes from libc and SQLite that are in use; and the most that were since this was last asked. */
int64_t memory_outstanding(void);
int64_t memory_peak(void);

void disk_install(void);
