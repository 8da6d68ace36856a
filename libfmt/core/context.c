#include "core/context.h"

#include "build_config.h"

#include "core/system.h"

const struct limit_row limit_table[LIMIT_COUNT] = {
    [PROF_LIMIT_MEMORY] = {"memory", "bytes of memory", 16ull << 30},
    [PROF_LIMIT_UNPACKED] = {"unpacked", "unpacked bytes", 256ull << 30},
    [PROF_LIMIT_RATIO] = {"ratio", "unpacked bytes for each packed byte", 1000},
    [PROF_LIMIT_NESTING] = {"nesting", "levels of nesting", 50000},
    [PROF_LIMIT_DEPTH] = {"depth", "frames in a stack", 65536},
    [PROF_LIMIT_STRING] = {"string", "bytes in a name", 1 << 20},
    [PROF_LIMIT_LINE] = {"line", "bytes in a line", 64 << 20},
    [PROF_LIMIT_EXPANDED] = {"expanded", "samples repeated one by one", 5000000},
    [PROF_LIMIT_FRAMES] = {"frames", "frames spelled out stack by stack", 500000000},
};

const char *prof_version(void)
{
    return PROF_VERSION;
}

const char *prof_features(void)
{
    return PROF_FEATURES;
}

void context_hold(prof_context *context)
{
    atomic_fetch_add(&context->holders, 1);
}

void context_release(prof_context *context)
{
    if (atomic_fetch_sub(&context->holders, 1) == 1)
        context->destroy(context);
}

void prof_context_set_threads(prof_context *context, unsigned threads)
{
    threads = threads ? threads : system_cpus();
    context->threads = system_threads_that_fit(MIN(threads, MAX_THREADS));
}

const char *prof_limit_name(prof_limit limit)
{
    return (unsigned)limit < LIMIT_COUNT ? limit_table[limit].name : NULL;
}

uint64_t prof_context_limit(const prof_context *context, prof_limit limit)
{
    return prof_limit_name(limit) ? context->limits[limit] : 0;
}

void prof_context_set_limit(prof_context *context, prof_limit limit, uint64_t value)
{
    if (prof_limit_name(limit))
        context->limits[limit] = value;
}

void prof_context_on_warning(prof_context *context, prof_warning_fn *callback, void *user)
{
    context->on_warning = callback;
    context->warning_user = user;
}

void prof_context_on_progress(prof_context *context, prof_progress_fn *callback, void *user)
{
    context->on_progress = callback;
    context->progress_user = user;
}
