/* The CPU quota that Linux's control groups give this process, as a container's limit does. */
#pragma once

/* The least quota of the process's groups and those above them, rounded up to whole cores. INT_MAX
 * if there is none, or it cannot be read. `root` goes before the paths /proc and /sys. */
int quota_cores(const char *root);
