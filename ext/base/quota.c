#include "base/quota.h"

#include "base/common.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 4096 };

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_SIZE];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_SIZE ? fopen(path, "re")
                                                                          : NULL;
}

/* The number at a position in a file's first line. It is 0 if it is missing, or follows a word. */
static long long read_number(const char *folder, const char *name, int position) {
    char line[64];
    FILE *file = open_in(folder, name);
    if (!file) return 0;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; rest && i <= position; i++) number = strtoll(rest, &rest, 10);
    return number;
}

/* Version 2 has "150000 100000" or "max 100000" in one file. Version 1 has two, and -1 for none. */
static int cores_of_group(const char *folder, bool version_2) {
    long long quota = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota <= 0) return INT_MAX;
    long long period = read_number(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    return period > 0 ? (int)MIN((quota - 1) / period + 1, INT_MAX) : INT_MAX;
}

/* A container may have its own group mounted as the top, while the group's path is still the
 * host's. The folders on that path do not exist then, and the walk ends at the right one. */
static int cores_up_from(const char *root, const char *group, bool version_2) {
    char folder[PATH_SIZE];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, version_2 ? "" : "/cpu");
    if ((size_t)top + strlen(group) >= sizeof folder) return INT_MAX;
    memcpy(folder + top, group, strlen(group) + 1);
    for (int least = INT_MAX;;) {
        int cores = cores_of_group(folder, version_2);
        least = MIN(least, cores);
        char *slash = strrchr(folder + top, '/');
        if (!slash) return least;
        *slash = '\0';
    }
}

static bool lists_cpu(const char *controllers) {
    for (const char *name = controllers; *name; name += strspn(name, ",")) {
        size_t length = strcspn(name, ",");
        if (length == 3 && memcmp(name, "cpu", length) == 0) return true;
        name += length;
    }
    return false;
}

/* The line is "number:controllers:group". That of version 2 names no controllers. */
static int cores_of_line(const char *root, char *line) {
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) return INT_MAX;
    *group++ = '\0';
    bool version_2 = !*controllers;
    return version_2 || lists_cpu(controllers) ? cores_up_from(root, group, version_2) : INT_MAX;
}

int quota_cores(const char *root) {
    int least = INT_MAX;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) return least;
    for (char line[PATH_SIZE]; fgets(line, sizeof line, groups);) {
        int cores = cores_of_line(root, line);
        least = MIN(least, cores);
    }
    fclose(groups);
    return least;
}
