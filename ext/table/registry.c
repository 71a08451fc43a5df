/* There is one list for the process, not one for each connection, because loading the extension
 * again replaces the module and the functions but leaves the connected tables as they are. */
#include "table/registry.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The newest comes first: after a change of schema, an expired statement can keep an older object
 * with the same name alive. */
static Table *tables;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

/* A child process must not inherit the mutex locked. */
static void hold_across_forks(void) {
#ifndef _WIN32
    pthread_atfork(lock, unlock, unlock);
#endif
}

void registry_add(Table *table) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_across_forks);
    lock();
    table->next_registered = tables;
    tables = table;
    unlock();
}

void registry_remove(Table *table) {
    lock();
    Table **link = &tables;
    while (*link && *link != table) link = &(*link)->next_registered;
    if (*link) *link = table->next_registered;
    unlock();
}

static bool is_named(const Table *table, sqlite3 *db, const char *schema, const char *name) {
    return table->owner.db == db && sqlite3_stricmp(table->owner.schema, schema) == 0 &&
           sqlite3_stricmp(table->owner.name, name) == 0;
}

Table *registry_find(sqlite3 *db, const char *schema, const char *name, Error *error) {
    /* SQLite connects to a virtual table when a statement first names it. */
    sqlite3_finalize(host_prepare(db, error, "SELECT 1 FROM \"%w\".\"%w\"", schema, name));
    if (failed(error)) return NULL;
    lock();
    Table *table = tables;
    while (table && !is_named(table, db, schema, name)) table = table->next_registered;
    unlock();
    return table;
}
