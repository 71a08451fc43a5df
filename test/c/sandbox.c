/* Threads run under systemd's SystemCallFilter=~@resources, which kills a process that makes any of
 * these calls. The test puts that filter on itself. */
#include "base/parallel.h"

#include "check.h"

#ifdef __linux__

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FORBID(call)                                                                               \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

static bool forbid_resource_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        FORBID(sched_setaffinity),
        FORBID(sched_setattr),
        FORBID(sched_setparam),
        FORBID(sched_setscheduler),
        FORBID(setpriority),
        FORBID(set_mempolicy),
        FORBID(mbind),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/* The other workers are slower, so that the caller has to wait for them. */
static void count_items(void *count, size_t begin, size_t end, int worker) {
    usleep(worker ? 5000 : 500);
    *(atomic_size_t *)count += end - begin;
}

int main(void) {
    const char *emulator = getenv("VECSIM_EMULATOR"); /* qemu takes no filters */
    CHECK(forbid_resource_calls() || (emulator && *emulator), "no filter was installed");
    atomic_size_t count = 0;
    Error error = {0};
    Work work = {.count = 20, .threads = 4, .run = count_items, .context = &count};
    CHECK(parallel_run(work, &error) && count == 20, "%s", error.message);
    return 0;
}

#else

int main(void) {
    return 0;
}

#endif
