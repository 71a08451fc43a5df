/* The CPU quota, read from imitations of /proc and /sys. */
#include "base/quota.h"

#include "base/common.h"
#include "check.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    int cores;
    const char *groups;      /* /proc/self/cgroup */
    const char *files[4][2]; /* under /sys/fs/cgroup, each with its text */
} Case;

static const Case CASES[] = {
    {INT_MAX, NULL, {{"cpu.max", "100000 100000\n"}}},
    {INT_MAX, "0::/\n", {{NULL}}},
    {INT_MAX, "0::/\n", {{"cpu.max", "max 100000\n"}}},
    {2, "0::/\n", {{"cpu.max", "200000 100000\n"}}},
    {2, "0::/", {{"cpu.max", "150000 100000"}}},
    {1, "0::/\n", {{"cpu.max", "1000 100000\n"}}},
    {3, "0::/a/b:c\n", {{"a/b:c/cpu.max", "30000 10000\n"}, {"a/cpu.max", "80000 10000\n"}}},
    {4, "0::/a/b\n", {{"a/b/cpu.max", "max 10000\n"}, {"a/cpu.max", "40000 10000\n"}}},
    {INT_MAX, "0::/a\n", {{"b/cpu.max", "10000 10000\n"}}},
    {5,
     "5:cpuset:/other\n4:cpuacct,cpu:/docker/7f\n0::/\n",
     {{"cpu/cpu.cfs_quota_us", "500000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}},
    {6,
     "4:cpu,cpuacct:/job\n",
     {{"cpu/cpu.cfs_quota_us", "-1\n"},
      {"cpu/cpu.cfs_period_us", "100000\n"},
      {"cpu/job/cpu.cfs_quota_us", "300000\n"},
      {"cpu/job/cpu.cfs_period_us", "50000\n"}}},
    {INT_MAX,
     "5:cpuset:/\n3:cpuacct:/\n",
     {{"cpu/cpu.cfs_quota_us", "100000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}},
    {INT_MAX, "4:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "100000\n"}}},
    {INT_MAX, "0::/\n", {{"cpu.max", ""}}},
    {INT_MAX, "0::/\n", {{"cpu.max", "100000 0\n"}}},
    {INT_MAX, "0::/\n", {{"cpu.max", "99999999999999999999999 1\n"}}},
    {1, "nonsense\n\n:\n0::/\n", {{"cpu.max", "100000 100000\n"}}},
};

static void write_file(const char *root, const char *folder, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s/%s", root, folder, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

int main(void) {
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Case *test = &CASES[i];
        char root[32];
        snprintf(root, sizeof root, "root%zu", i);
        if (test->groups) write_file(root, "proc/self", "cgroup", test->groups);
        for (size_t file = 0; file < COUNT_OF(test->files) && test->files[file][0]; file++)
            write_file(root, "sys/fs/cgroup", test->files[file][0], test->files[file][1]);
        int cores = quota_cores(root);
        CHECK(cores == test->cores, "case %zu gives %d, not %d", i, cores, test->cores);
    }
    return 0;
}
