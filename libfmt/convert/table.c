#include "convert/table.h"

#include <strings.h>

#include "build_config.h"
#include "core/context.h"

enum { PROBE_SIZE = 64 << 10 };

/* BUILT_IN_FORMATS comes from the `formats` lists in the build files. */
#define FORMAT(name) extern const prof_format format_##name;
BUILT_IN_FORMATS
#undef FORMAT

#define FORMAT(name) &format_##name,
static const prof_format *const built_in[] = {BUILT_IN_FORMATS};

bool formats_add_built_in(struct job *job)
{
    prof_context *context = job->context;
    context->built_in_formats = mem_new(job, COUNT_OF(built_in), sizeof(prof_format));
    for (size_t i = 0; context->built_in_formats && i < COUNT_OF(built_in); i++) {
        context->built_in_formats[i] = *built_in[i];
        context->built_in_formats[i].size = sizeof(prof_format);
    }
    return job_ok(job);
}

const prof_format *prof_context_format(const prof_context *context, size_t index)
{
    if (index < COUNT_OF(built_in))
        return &context->built_in_formats[index];
    index -= COUNT_OF(built_in);
    return index < context->added_formats.count ? context->added_formats.items[index] : NULL;
}

prof_status prof_context_add_format(prof_context *context, const prof_format *format, prof_error *error)
{
    struct job job;
    job_init(&job, context, NULL);
    prof_format *copy = mem_new(&job, 1, sizeof *copy);
    if (copy && job_take_struct(&job, copy, sizeof *copy, format) &&
        (!copy->name || (!copy->read && !copy->write && !copy->refusal)))
        job_fail(&job, PROF_ERR_USAGE, "a format needs a name, and a way to read or write");
    if (!job_ok(&job) || !vec_push(&job, &context->added_formats, copy))
        mem_free(copy);
    return job_finish(&job, error);
}

const prof_format *format_detect(prof_source *source)
{
    struct span head = source_peek(source, PROBE_SIZE + 1);
    const prof_format *best = NULL, *format;
    unsigned best_bid = 1;
    for (size_t i = 0; head.length && (format = prof_context_format(source->job->context, i)); i++) {
        /* No built-in format outbids a magic number, and looking for a structure takes time. */
        if (!format->probe || (!format->read && !format->refusal) ||
            (best_bid >= BID_MAGIC && i < COUNT_OF(built_in)))
            continue;
        unsigned bid = format->probe((const uint8_t *)head.text, MIN(head.length, PROBE_SIZE),
                                     head.length <= PROBE_SIZE);
        if (bid >= best_bid) {
            best = format;
            best_bid = bid;
        }
    }
    return best;
}

/* Whether the name is the suffix, or ends with a dot and it. */
static bool has_suffix(struct span name, struct span suffix)
{
    size_t stem = name.length - suffix.length;
    return name.length >= suffix.length && strncasecmp(name.text + stem, suffix.text, suffix.length) == 0 &&
           (!stem || name.text[stem - 1] == '.');
}

const prof_format *format_by_name(const prof_context *context, const char *name, enum packing *packing)
{
    struct span bare = span_of(name);
    *packing = has_suffix(bare, span_of("gz"))    ? PACK_GZIP
               : has_suffix(bare, span_of("zst")) ? PACK_ZSTD
                                                  : PACK_NONE;
    bare.length -= MIN(bare.length, *packing == PACK_GZIP ? 3u : *packing == PACK_ZSTD ? 4u : 0u);
    const prof_format *best = NULL, *format;
    size_t longest = 0;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        const char *suffixes = format->suffixes;
        size_t length = span_is(bare, format->name) ? SIZE_MAX : 0;
        for (struct span suffix; list_next(&suffixes, &suffix);)
            if (has_suffix(bare, suffix))
                length = MAX(length, suffix.length);
        if (length && length >= longest) {
            best = format;
            longest = length;
        }
    }
    return best;
}

const prof_format *prof_context_find_format(const prof_context *context, const char *name)
{
    enum packing packing;
    return format_by_name(context, name, &packing);
}

void format_list(const prof_context *context, bool written, char *list, size_t size)
{
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if ((written ? format->write != NULL : format->read != NULL) && format->description)
            list_append(list, size, span_of(format->name));
}

void prof_source_warn(prof_source *source, const char *message)
{
    job_warn(source->job, "%s", message);
}

void prof_sink_warn(prof_sink *sink, const char *message)
{
    job_warn(sink->job, "%s", message);
}
