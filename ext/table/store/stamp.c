#include "table/store/stamp.h"

#include "base/random.h"
#include "sqlite/host.h"

/* The clock keeps a forked process from repeating its parent's random numbers. */
int64_t fresh_stamp(void) {
    uint64_t bits;
    sqlite3_randomness(sizeof bits, &bits);
    return (int64_t)((bits ^ random_mix((uint64_t)(clock_seconds() * 1e9))) >> 1 | 1);
}
