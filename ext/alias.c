/* Python's sqlite3 cannot name an entry point before 3.12. Its binding loads the library through a
 * link called vecsimfiles, from which SQLite derives this name. */
#include "vecsim.h"

__attribute__((visibility("default"))) int
sqlite3_vecsimfiles_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
    return sqlite3_vecsim_files_init(db, message, api);
}
