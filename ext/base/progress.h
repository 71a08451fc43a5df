/* A long job's contact with the outside: a bar on stderr, and the host's wish to stop.
 * Only the thread that the host called may use it. Every function accepts NULL, for no contact. */
#pragma once

#include "base/common.h"
#include "base/error.h"

typedef enum { PROGRESS_AUTO, PROGRESS_OFF, PROGRESS_ON } ProgressMode;

typedef struct {
    ProgressMode mode; /* auto: only on a terminal, after two seconds */
    const char *label;
    bool (*interrupted)(void *host);
    void *host;

    /* The job keeps these up to date, and the next poll shows them. */
    double fraction;
    char detail[64];

    double started, polled, drawn;
} Progress;

/* The `progress` setting of the process: the mode of every job that leaves its own at auto. */
ProgressMode progress_default_mode(void);
void progress_set_default_mode(ProgressMode mode);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

/* Redraws the bar and fails on an interrupt. It is cheap, as it acts only every so often; a job
 * should call it at least every 50 ms. */
bool progress_poll(Progress *progress, Error *error);

/* For loops whose steps are too short even to read the clock. */
static inline bool progress_poll_every(size_t steps, size_t step, Progress *progress,
                                       Error *error) {
    return step % steps || progress_poll(progress, error);
}

/* Sets the fraction done, and polls. */
bool progress_advance(Progress *progress, double fraction, Error *error);

/* Ends the bar's line, if one was drawn. */
void progress_finish(Progress *progress);
