/* Linked in with --wrap, so that an IVF comes early, and is cheap to build often. */
#include "table/index/calibrate.h"
#include "table/index/lists.h"

enum { FEWEST_ROWS = 128, MOST_SAMPLES = 4 };

__typeof__(lists_are_worthwhile) __wrap_lists_are_worthwhile;
__typeof__(calibrate) __wrap_calibrate, __real_calibrate;

bool __wrap_lists_are_worthwhile(int dim, size_t rows) {
    (void)dim;
    return rows >= FEWEST_ROWS;
}

bool __wrap_calibrate(Index *index, size_t samples, Progress *progress, Error *error) {
    return __real_calibrate(index, MIN(samples, MOST_SAMPLES), progress, error);
}
