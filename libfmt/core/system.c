#include "core/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "core/text.h"

/* Reads the start of the file ROOT FOLDER/NAME. A file that cannot be read gives "". */
static void read_setting(const char *root, struct span folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%.*s/%s", root, (int)folder.length, folder.text, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    text[MAX(length, 0)] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

/* Version 2 of cgroups has "QUOTA PERIOD" in one file. Without a quota, that is "max"; in version 1, -1. */
static unsigned quota_of_group(const char *mount, struct span group, bool version_2)
{
    char text[64], *rest;
    read_setting(mount, group, version_2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text);
    long long quota = strtoll(text, &rest, 10);
    if (quota <= 0)
        return UINT_MAX;
    if (!version_2)
        read_setting(mount, group, "cpu.cfs_period_us", rest = text, sizeof text);
    long long period = strtoll(rest, NULL, 10);
    return period > 0 ? (unsigned)MIN((quota - 1) / period + 1, UINT_MAX) : UINT_MAX;
}

/* The quotas of a group's parents hold too. A container may see its own group as the root. */
static unsigned least_quota(const char *root, struct span group, bool version_2)
{
    char mount[PATH_MAX];
    snprintf(mount, sizeof mount, "%s/sys/fs/cgroup%s", root, version_2 ? "" : "/cpu");
    unsigned least = UINT_MAX;
    group.length -= span_ends(group, "/");
    for (const char *end = group.text + group.length; end; end = memrchr(group.text, '/', group.length)) {
        group.length = (size_t)(end - group.text);
        unsigned quota = quota_of_group(mount, group, version_2);
        least = MIN(least, quota);
    }
    return least;
}

unsigned system_cpu_quota(const char *root)
{
    char lines[4096], *rest;
    read_setting(root, span_of("/proc/self"), "cgroup", lines, sizeof lines);
    unsigned least = UINT_MAX;
    /* Each line is "NUMBER:CONTROLLERS:GROUP", and version 2 lists no controllers. */
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || (*controllers && !list_has(controllers, span_of("cpu"))))
            continue;
        unsigned quota = least_quota(root, span_of(line), !*controllers);
        least = MIN(least, quota);
    }
    return least;
}

unsigned system_cpus(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        unsigned quota = system_cpu_quota("");
        return MIN((unsigned)CPU_COUNT(&allowed), quota);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(online, 1);
}

unsigned system_threads_that_fit(unsigned wanted)
{
    /* glibc reserves 64 MiB for each thread's heap, and a job can have threads that read and that write. */
    enum { ROOM_FOR_A_THREAD = 256 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        wanted = (unsigned)MIN(wanted, limit.rlim_cur / ROOM_FOR_A_THREAD);
    return MAX(wanted, 1);
}

uint64_t system_random(void)
{
    uint64_t number;
    return getentropy(&number, sizeof number) == 0 ? number : (uint64_t)time(NULL) * (uint64_t)getpid();
}

int system_rename_to_new(const char *from, const char *to)
{
#ifdef __APPLE__
    int result = renamex_np(from, to, RENAME_EXCL);
#else
    /* musl has no wrapper for this call. */
    enum { NO_REPLACE = 1 };
    int result = (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, NO_REPLACE);
#endif
    if (result == 0 || errno == EEXIST)
        return result;
    /* Network file systems lack that flag. */
    if (access(to, F_OK) != 0)
        return rename(from, to);
    errno = EEXIST;
    return -1;
}

void *system_map(void *old, size_t old_length, size_t length)
{
#if SYSTEM_MAPS_BLOCKS
    /* Only whole huge pages get aligned, so that much is mapped and the rest given back. */
    size_t whole = (length + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *block = old_length ? mremap(old, old_length, whole, MREMAP_MAYMOVE)
                             : mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    if (whole > length)
        munmap(block + length, whole - length);
    if (!old_length)
        madvise(block, length, MADV_HUGEPAGE);
    return block;
#else
    return NULL;
#endif
}

void system_provide_pages(void *block, size_t length)
{
#if SYSTEM_MAPS_BLOCKS
    /* Older headers lack the name, and kernels before 5.14 refuse it, which does no harm. */
    enum { POPULATE_WRITE = 23 };
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, length + into_page, POPULATE_WRITE);
#endif
}

void system_drop_pages(void *block, size_t length)
{
    madvise(block, length, MADV_DONTNEED);
}

void system_unmap(void *block, size_t length)
{
    munmap(block, length);
}
