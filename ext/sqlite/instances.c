/* An extension calls SQLite through one global table of functions, so a second copy of SQLite would
 * have its objects handed to the first one's code. It gets another instance of this library
 * instead, loaded from a nameless duplicate of its file, with globals of its own. That instance
 * does the same for a third copy. */
#include "sqlite/instances.h"

#if defined(SQLITE_CORE) || defined(_WIN32)

static EntryPoint *find_entry(const char *name) {
    (void)name;
    return NULL;
}

#else

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

static char own_path[PATH_MAX];
static void *next_instance;

/* At load, while a relative path still means what it did. A duplicate's own path does not resolve.
 */
__attribute__((constructor)) static void note_own_path(void) {
    Dl_info self;
    if (dladdr(own_path, &self) && !realpath(self.dli_fname, own_path))
        snprintf(own_path, sizeof own_path, "%s", self.dli_fname);
}

static FILE *open_nameless(void) {
#ifdef MFD_CLOEXEC /* Linux often forbids running code from /tmp */
    return fdopen(memfd_create("vecsim", MFD_CLOEXEC), "wb");
#else
    return tmpfile();
#endif
}

static bool copy_library(FILE *to) {
    FILE *from = fopen(own_path, "rb");
    if (!from) return false;
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, from)) > 0;) fwrite(block, 1, size, to);
    bool whole = !ferror(from) && fflush(to) == 0 && !ferror(to);
    fclose(from);
    return whole;
}

/* The duplicate stays open, because the loader tells libraries apart by their paths. */
static void load_next_instance(void) {
    FILE *duplicate = open_nameless();
    if (!duplicate) return;
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(duplicate));
    if (copy_library(duplicate)) next_instance = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!next_instance) fclose(duplicate);
}

static EntryPoint *find_entry(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_next_instance);
    return next_instance ? (EntryPoint *)dlsym(next_instance, name) : NULL;
}

#endif

bool instance_adopt(const sqlite3_api_routines *api) {
#ifdef SQLITE_CORE /* the linker has chosen the copy */
    (void)api;
    return true;
#else
    /* Once it is set, other threads read it without atomics, so it must not be written again. */
    const sqlite3_api_routines *first = __atomic_load_n(&sqlite3_api, __ATOMIC_ACQUIRE);
    return (!first && __atomic_compare_exchange_n(&sqlite3_api, &first, api, false,
                                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) ||
           first == api;
#endif
}

int instance_enter(const char *name, sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    EntryPoint *entry = find_entry(name);
    if (entry) return entry(db, message, api);
    *message = api->mprintf("vecsim is in use by another copy of SQLite in this process; "
                            "copy the library to a second folder and load that");
    return SQLITE_ERROR;
}
