#include "io/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/index.h"
#include "core/system.h"
#include "core/text.h"
#include "io/descriptor.h"

enum { MOST_LINKS = 64 };

prof_output prof_output_path(const char *path)
{
    return (prof_output){.medium = PROF_PATH, .name = path};
}

prof_output prof_output_descriptor(int descriptor)
{
    return (prof_output){.medium = PROF_DESCRIPTOR,
                         .descriptor = descriptor,
                         .name = descriptor == STDOUT_FILENO ? "standard output" : "output"};
}

prof_output prof_output_memory(prof_buffer *buffer)
{
    return (prof_output){.medium = PROF_MEMORY, .buffer = buffer, .name = "output"};
}

prof_output prof_output_callback(prof_write_fn *write, void *user)
{
    return (prof_output){.medium = PROF_CALLBACK, .write = write, .user = user, .name = "output"};
}

/* The descriptor that a path such as /dev/stdout stands for, or -1. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    int64_t number;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (span_starts(span_of(path), folders[i]) &&
            span_to_integer(span_of(path + strlen(folders[i])), &number))
            return number >= 0 && number <= INT_MAX ? (int)number : -1;
    return strcmp(path, "/dev/stdout") == 0   ? STDOUT_FILENO
           : strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO
                                              : -1;
}

/* Follows links to a file, which need not exist, or to a descriptor's name. Sets errno if it cannot. */
static bool follow_links(const char *start, char path[PATH_MAX])
{
    /* stat goes first, since the system refuses loops, and links that others have left in /tmp. */
    struct stat status;
    if (stat(start, &status) != 0 && errno != ENOENT)
        return false;
    char link[PATH_MAX];
    size_t kept = 0;
    ssize_t length = snprintf(link, sizeof link, "%s", start);
    for (int steps = 0; steps < MOST_LINKS && kept + (size_t)length < PATH_MAX; steps++) {
        *(char *)mempcpy(path + kept, link, (size_t)length) = '\0';
        if (descriptor_named(path) >= 0 || (length = readlink(path, link, sizeof link)) <= 0)
            return true;
        const char *slash = strrchr(path, '/');
        kept = slash && link[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    }
    errno = ENAMETOOLONG;
    return false;
}

prof_output target_resolve(prof_output output)
{
    char path[PATH_MAX];
    if (output.medium == PROF_PATH && follow_links(output.name, path) &&
        (output.descriptor = descriptor_named(path)) >= 0)
        output.medium = PROF_DESCRIPTOR;
    return output;
}

static int create_beside(struct target *target, const char *path, mode_t mode)
{
    const char *slash = strrchr(path, '/');
    int directory_length = slash ? (int)(slash - path) + 1 : 0;
    for (uint32_t attempt = 0; attempt < 100; attempt++) {
        target->temporary.count = 0;
        if (!bytes_printf(target->job, &target->temporary, "%.*s.prof-%08" PRIx32 ".tmp", directory_length,
                          path, hash_bytes(path, strlen(path), target->job->seed + attempt)))
            break;
        int descriptor = open((char *)target->temporary.items, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0)
            return descriptor;
        if (errno != EEXIST)
            break;
    }
    target->temporary.count = 0;
    return -1;
}

/* Gives a new file the owner, group and mode of the one that it replaces, as far as we may. */
static void keep_access(int descriptor, const struct stat *old)
{
    mode_t mode = old->st_mode & 0777;
    /* Another group gets no more than everyone had. */
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0 && fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode);
}

static bool open_path(struct target *target)
{
    struct stat old;
    char path[PATH_MAX];
    int descriptor = -1;
    bool exists = stat(target->output.name, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        descriptor = open(target->output.name, O_WRONLY | O_CLOEXEC);
    } else if (follow_links(target->output.name, path) &&
               bytes_printf(target->job, &target->path, "%s", path)) {
        descriptor = create_beside(target, path, exists ? 0600 : 0666);
        target->replaces_a_file = exists && descriptor >= 0;
        if (target->replaces_a_file)
            keep_access(descriptor, &old);
    }
    target->output.descriptor = descriptor;
    target->owns_descriptor = descriptor >= 0;
    return descriptor >= 0 || job_fail_errno(target->job, "create");
}

bool target_open(struct target *target, struct job *job, prof_output output, bool replace)
{
    *target = (struct target){.job = job, .output = target_resolve(output), .replace = replace};
    return target->output.medium != PROF_PATH || open_path(target);
}

/* The caller frees this block, so it is not one of ours. */
static bool write_memory(struct target *target, const void *data, size_t length)
{
    prof_buffer *memory = &target->memory;
    if (!job_within(target->job, PROF_LIMIT_MEMORY, memory->length + length))
        return false;
    if (length > target->capacity - memory->length) {
        size_t capacity = MAX(memory->length + length, target->capacity * 2);
        void *grown = realloc(memory->data, capacity);
        if (!grown)
            return job_fail_memory(target->job);
        memory->data = grown;
        target->capacity = capacity;
    }
    memcpy((uint8_t *)memory->data + memory->length, data, length);
    memory->length += length;
    return true;
}

bool target_write(struct target *target, const void *data, size_t length)
{
    return target_write_in(target->job, target, data, length);
}

bool target_write_in(struct job *job, struct target *target, const void *data, size_t length)
{
    const prof_output *output = &target->output;
    for (size_t done = 0; done < length && job_ok(job);) {
        if (!job_progress(job, PROF_WRITING, target->written + done, 0))
            break;
        ssize_t step = (ssize_t)length;
        if (output->medium == PROF_MEMORY)
            write_memory(target, data, length);
        else if (output->medium == PROF_CALLBACK)
            step = output->write(output->user, data, length) ? step : -1;
        else if ((step = write(output->descriptor, (const uint8_t *)data + done, length - done)) < 0 &&
                 descriptor_wait(output->descriptor, POLLOUT))
            continue;
        if (step < 0)
            return job_fail_errno(job, "write");
        done += (size_t)step;
    }
    target->written += length;
    return job_ok(job);
}

static bool put_in_place(struct target *target)
{
    const char *temporary = (char *)target->temporary.items, *path = (char *)target->path.items;
    if ((target->replace ? rename(temporary, path) : system_rename_to_new(temporary, path)) == 0)
        return true;
    return errno == EEXIST && !target->replace
               ? job_fail(target->job, PROF_ERR_EXISTS, "exists already; use `replace` to replace it")
               : job_fail_errno(target->job, "create");
}

void target_close(struct target *target)
{
    /* Otherwise a crash could leave an empty file in the old one's place. Some file systems cannot sync. */
    if (target->replaces_a_file && job_ok(target->job) && fsync(target->output.descriptor) &&
        errno != EINVAL && errno != ENOTSUP)
        job_fail_errno(target->job, "write");
    if (target->owns_descriptor && close(target->output.descriptor))
        job_fail_errno(target->job, "write");
    if (target->temporary.count && !(job_ok(target->job) && put_in_place(target)))
        unlink((char *)target->temporary.items);
    if (target->output.medium == PROF_MEMORY && job_ok(target->job))
        *target->output.buffer = target->memory;
    else
        free(target->memory.data);
    vec_free(&target->path);
    vec_free(&target->temporary);
}
