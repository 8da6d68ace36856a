/* libzip is loaded only when it is needed: with what it links, it would double every program's start-up. */
#include "io/unzip.h"

#include <dlfcn.h>
#include <errno.h>
#include <zip.h>

/* clang-format off */
#define ZIP_CALLS(EACH) \
    EACH(zip_discard) EACH(zip_error_code_zip) EACH(zip_error_fini) EACH(zip_error_init) \
    EACH(zip_error_strerror) EACH(zip_fclose) EACH(zip_file_get_error) EACH(zip_fopen_index) \
    EACH(zip_fread) EACH(zip_get_error) EACH(zip_get_name) EACH(zip_get_num_entries) \
    EACH(zip_open_from_source) EACH(zip_source_buffer_create) EACH(zip_source_free)
/* clang-format on */

struct unzip {
    zip_t *archive;
    zip_file_t *file;
    void *library;
#define POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    ZIP_CALLS(POINTER)
};

static bool load_library(struct job *job, struct unzip *unzip)
{
    /* Debian and Ubuntu long gave it another number than its makers do. */
    static const char *const names[] = {"libzip.so.5", "libzip.so.4"};
    for (size_t i = 0; i < COUNT_OF(names) && !unzip->library; i++)
        unzip->library = dlopen(names[i], RTLD_LAZY | RTLD_NODELETE);
#define FIND(name) &&(unzip->name = (__typeof__(name) *)dlsym(unzip->library, #name))
    return (unzip->library ZIP_CALLS(FIND)) ||
           job_fail(job, errno == ENOMEM ? PROF_ERR_MEMORY : PROF_ERR_UNSUPPORTED,
                    "zip files need libzip, which cannot be loaded; install it, or unpack the file first");
}

static size_t fail_zip(prof_source *from, struct unzip *unzip, zip_error_t *error)
{
    int code = unzip->zip_error_code_zip(error);
    if (code == ZIP_ER_MEMORY || errno == ENOMEM)
        return job_fail_memory(from->job);
    if (code == ZIP_ER_NOZIP)
        return job_fail(from->job, PROF_ERR_TRUNCATED, "the zip data is cut short: it has no directory");
    if (code == ZIP_ER_NOPASSWD || code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP)
        return job_fail(from->job, PROF_ERR_UNSUPPORTED,
                        "this zip archive is encrypted or packed in an unusual way; unpack it first");
    return job_fail(from->job, PROF_ERR_CORRUPT, "the zip data is damaged: %s",
                    unzip->zip_error_strerror(error));
}

/* A zip file is read from its end, so the packed bytes are held whole. */
static bool open_archive(prof_source *from, struct unzip *unzip)
{
    struct span packed = source_peek_all(from);
    if (!job_ok(from->job))
        return false;
    zip_error_t error;
    unzip->zip_error_init(&error);
    zip_source_t *bytes = unzip->zip_source_buffer_create(packed.text, packed.length, 0, &error);
    unzip->archive = bytes ? unzip->zip_open_from_source(bytes, ZIP_RDONLY, &error) : NULL;
    if (!unzip->archive) {
        unzip->zip_source_free(bytes);
        fail_zip(from, unzip, &error);
    }
    unzip->zip_error_fini(&error);
    source_consume(from, packed.length);
    return unzip->archive;
}

static bool open_only_file(prof_source *from, struct unzip *unzip)
{
    size_t files = 0;
    zip_uint64_t chosen = 0;
    for (zip_int64_t i = unzip->zip_get_num_entries(unzip->archive, 0); i-- > 0;) {
        const char *name = unzip->zip_get_name(unzip->archive, (zip_uint64_t)i, ZIP_FL_ENC_RAW);
        if (name && !span_ends(span_of(name), "/") && !span_starts(span_of(name), "__MACOSX/")) {
            chosen = (zip_uint64_t)i;
            files++;
        }
    }
    if (files != 1)
        return job_fail(from->job, PROF_ERR_UNSUPPORTED,
                        "this zip archive holds %zu files, not one; unpack it and name the directory", files);
    unzip->file = unzip->zip_fopen_index(unzip->archive, chosen, 0);
    return unzip->file || fail_zip(from, unzip, unzip->zip_get_error(unzip->archive));
}

size_t unzip_decode(prof_source *from, void *state, uint8_t *out, size_t size)
{
    struct unzip **held = state;
    if (!*held && !(*held = mem_new(from->job, 1, sizeof **held)))
        return 0;
    struct unzip *unzip = *held;
    errno = 0; /* libzip reports some failed allocations as damage */
    if (!unzip->file &&
        !(load_library(from->job, unzip) && open_archive(from, unzip) && open_only_file(from, unzip)))
        return 0;
    zip_int64_t length = unzip->zip_fread(unzip->file, out, size);
    return length < 0 ? fail_zip(from, unzip, unzip->zip_file_get_error(unzip->file)) : (size_t)length;
}

void unzip_release(void *state)
{
    struct unzip *unzip = *(struct unzip **)state;
    if (!unzip)
        return;
    if (unzip->file)
        unzip->zip_fclose(unzip->file);
    if (unzip->archive)
        unzip->zip_discard(unzip->archive);
    if (unzip->library)
        dlclose(unzip->library);
    mem_free(unzip);
}
