/* What the library asks of the operating system, where systems differ. See also portable.h. */
#ifndef CORE_SYSTEM_H
#define CORE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many CPUs the process can keep busy: those that it may run on, or fewer under a container's quota. */
unsigned system_cpus(void);
/* A container's CPU quota, rounded up, from /proc and /sys below `root`. UINT_MAX if there is none. */
unsigned system_cpu_quota(const char *root);
/* At most `wanted` and at least 1: as many threads as a limit on the address space leaves room for. */
unsigned system_threads_that_fit(unsigned wanted);

/* A number that no input can foresee. */
uint64_t system_random(void);

/* Like rename, but fails with EEXIST if `to` exists. */
int system_rename_to_new(const char *from, const char *to);

/* Only Linux can grow a mapping without copying it. Elsewhere malloc serves large blocks as well. */
#ifdef __linux__
#define SYSTEM_MAPS_BLOCKS 1
#else
#define SYSTEM_MAPS_BLOCKS 0
#endif
enum { HUGE_PAGE = 2 << 20 };

/* Maps zeroed memory, on huge pages if it can, or resizes `old` if `old_length` is not 0. NULL on failure. */
void *system_map(void *old, size_t old_length, size_t length);
/* Has the system provide all of a block's pages at once, where it can. */
void system_provide_pages(void *block, size_t length);
/* Gives back the memory of mapped pages whose bytes are of no more use. */
void system_drop_pages(void *block, size_t length);
void system_unmap(void *block, size_t length);

#endif
