/* A stamp is a random number that is replaced whenever the thing that bears it changes. Unlike a
 * counter, it cannot come back with other contents after a rollback. */
#pragma once

#include "base/common.h"

/* Positive and odd. */
int64_t fresh_stamp(void);
