#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double POLL_SECONDS = 0.025, DRAW_SECONDS = 0.2, QUIET_SECONDS = 2;
static const char FULL[] = "====================";

static _Atomic ProgressMode default_mode = PROGRESS_AUTO;

ProgressMode progress_default_mode(void) {
    return default_mode;
}

void progress_set_default_mode(ProgressMode mode) {
    default_mode = mode;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw(Progress *progress, double now) {
    int width = sizeof FULL - 1;
    double done = MIN(MAX(progress->fraction, 0), 1);
    char left[24] = "";
    if (done > 0.001 && done < 1) {
        long seconds = (long)((now - progress->started) * (1 - done) / done + 0.5);
        snprintf(left, sizeof left, "%ld:%02ld left", seconds / 60 % 100000, seconds % 60);
    }
    fprintf(stderr, "\r%s [%-*.*s] %3d%% %s %-12s", progress->label, width, (int)(done * width),
            FULL, (int)(done * 100), progress->detail, left);
    progress->drawn = now;
}

static bool wants_bar(const Progress *progress, double now) {
    if (progress->mode != PROGRESS_AUTO) return progress->mode == PROGRESS_ON;
    return now - progress->started >= QUIET_SECONDS && isatty(STDERR_FILENO);
}

bool progress_poll(Progress *progress, Error *error) {
    if (!progress) return true;
    double now = clock_seconds();
    if (progress->started == 0) progress->started = progress->polled = now;
    if (now - progress->drawn >= DRAW_SECONDS && wants_bar(progress, now)) draw(progress, now);
    if (now - progress->polled < POLL_SECONDS) return true;
    progress->polled = now;
    if (!progress->interrupted || !progress->interrupted(progress->host)) return true;
    return fail(error, ERROR_INTERRUPT, "interrupted");
}

bool progress_advance(Progress *progress, double fraction, Error *error) {
    if (progress) progress->fraction = fraction;
    return progress_poll(progress, error);
}

void progress_finish(Progress *progress) {
    if (!progress || progress->drawn == 0) return;
    draw(progress, clock_seconds());
    fputc('\n', stderr);
    progress->drawn = 0;
}
