#include "kernel/kernel.h"

#include "base/common.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(Type, family, set) extern const Type family##_##set;
#define POINT_AT(Type, family, set) &family##_##set,
#define KERNELS(set) ((Kernels){#set, KERNEL_FAMILIES(POINT_AT, set)})

KERNEL_FAMILIES(DECLARE, baseline)
KERNEL_FAMILIES(DECLARE, avx2)
KERNEL_FAMILIES(DECLARE, avx512)
KERNEL_FAMILIES(DECLARE, neon)

Kernels kernels;
static Error refusal;

/* Lists the sets that this CPU runs, best last. */
static int list_supported(Kernels sets[static 3]) {
    int count = 0;
    sets[count++] = KERNELS(baseline);
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        sets[count++] = KERNELS(avx2);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni"))
        sets[count++] = KERNELS(avx512);
#elif defined(__aarch64__)
    sets[count++] = KERNELS(neon);
#endif
    return count;
}

static void choose(void) {
    Kernels sets[3];
    int count = list_supported(sets);
    const char *wanted = getenv("VECSIM_KERNEL");
    if (!wanted || !*wanted) wanted = sets[count - 1].name;
    for (int i = 0; i < count; i++)
        if (strcmp(sets[i].name, wanted) == 0) kernels = sets[i];
    if (kernels.name) return;
    fail(&refusal, ERROR_INPUT, "VECSIM_KERNEL is \"%.40s\", but this CPU runs only: %s %s %s",
         wanted, sets[0].name, count > 1 ? sets[1].name : "", count > 2 ? sets[2].name : "");
}

bool kernels_choose(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return error_adopt(error, &refusal);
}
