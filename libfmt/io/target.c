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
#include "core/text.h"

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

static bool open_path(struct target *target)
{
    const char *path = target->output.name;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    char resolved[PATH_MAX];
    int descriptor = -1;
    if (exists && !S_ISREG(old.st_mode)) {
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        /* A link stays a link, and a private file stays private. */
        if (exists && realpath(path, resolved))
            path = resolved;
        if (bytes_printf(target->job, &target->path, "%s", path))
            descriptor = create_beside(target, path, exists ? old.st_mode & 0777 : 0666);
    }
    target->output.descriptor = descriptor;
    target->owns_descriptor = descriptor >= 0;
    return descriptor >= 0 || job_fail_errno(target->job, "create");
}

bool target_open(struct target *target, struct job *job, prof_output output, bool replace)
{
    *target = (struct target){.job = job, .output = output, .replace = replace};
    return output.medium != PROF_PATH || open_path(target);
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
                 errno == EINTR)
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
    if (!target->replace) {
        if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
            return true;
        /* Network file systems lack that flag. */
        if (errno == EEXIST || access(path, F_OK) == 0)
            return job_fail(target->job, PROF_ERR_EXISTS, "exists already; use -f to replace it");
    }
    return rename(temporary, path) == 0 || job_fail_errno(target->job, "create");
}

void target_close(struct target *target)
{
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
