/* vecsim, for C programs that link it in. Register it before opening a connection:
 *
 *     sqlite3_auto_extension((void (*)(void))sqlite3_vecsim_init);
 *
 * or add it to one connection, with sqlite3_vecsim_init(db, NULL, NULL). */
#ifndef VECSIM_H
#define VECSIM_H

#include <sqlite3.h>

#define VECSIM_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds vecsim's functions and tables to a connection. It gives SQL no access to files. */
int sqlite3_vecsim_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

/* The same, and vec_import_file, with which SQL can read any file that the process can. */
int sqlite3_vecsim_files_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

/* vecsim with the module vec0 and the functions of sqlite-vec, whose entry point has this name. */
int sqlite3_vec_init(sqlite3 *db, char **message, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
