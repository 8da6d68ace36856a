/* The page: its markup, with the style, the data and the script in its head. */
#include "render/page/page.h"
#include "render/page/page_markup.h"
#include "render/page/page_script.h"
#include "render/page/page_style.h"

/* No name reaches the page except as base64, so none can be taken for markup. */
struct base64 {
    prof_sink *sink;
    uint32_t bits;
    unsigned bit_count;
};

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static bool write_base64(void *user, const void *data, size_t size)
{
    struct base64 *base64 = user;
    uint8_t *out = sink_reserve(base64->sink, size + size / 3 + 2);
    if (!out)
        return false;
    uint32_t bits = base64->bits;
    unsigned count = base64->bit_count;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | ((const uint8_t *)data)[i];
        for (count += 8; count >= 6; count -= 6)
            *out++ = base64_digits[bits >> (count - 6) & 63];
    }
    *base64 = (struct base64){base64->sink, bits, count};
    sink_commit(base64->sink, out);
    return true;
}

static void write_packed_data(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct base64 base64 = {.sink = sink};
    /* In a job of its own, so that progress is reported for the page alone. */
    struct job job;
    job_fork(&job, sink->job);
    job.threads = sink->job->threads;
    prof_sink data;
    if (sink_open(&data, &job, prof_output_callback(write_base64, &base64), PACK_GZIP, false))
        page_write_data(&data, profile, options);
    sink_close(&data);
    job_join(sink->job, &job);
    /* Browsers need no padding. */
    if (base64.bit_count)
        sink_write(sink, &base64_digits[base64.bits << (6 - base64.bit_count) & 63], 1);
}

static prof_status html_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    const unsigned char *head_end = memmem(page_markup, sizeof page_markup, "</head>", strlen("</head>"));
    size_t head_length = (size_t)(head_end - page_markup);
    sink_write(sink, page_markup, head_length);
    sink_text(sink, span_of("<style>\n"));
    sink_write(sink, page_style, sizeof page_style);
    sink_text(sink, span_of("</style>\n<script type=\"module\">\n"));
    sink_write(sink, page_script, sizeof page_script);
    sink_text(sink, span_of("</script>\n<script type=\"text/plain\" id=\"data\">"));
    write_packed_data(sink, profile, options);
    sink_text(sink, span_of("</script>\n"));
    sink_write(sink, head_end, sizeof page_markup - head_length);
    return job_status(sink->job);
}

const prof_format format_html = {
    .name = "html",
    .description = "flame graph, as one web page",
    .suffixes = "html,htm",
    .labels = LABEL_POOL "," LABEL_BASE "," FINDING_LABELS,
    .holds = PROF_HOLDS_KINDS | PROF_HOLDS_TIMES | PROF_HOLDS_NEGATIVES | PROF_HOLDS_FRAME_TYPES |
             PROF_HOLDS_TRUNCATION | PROF_HOLDS_FILES | PROF_HOLDS_LABELS | PROF_HOLDS_TRACKS,
    .flags = PROF_FORMAT_FOR_PEOPLE | PROF_FORMAT_TITLED | PROF_FORMAT_REVERSES,
    .write = html_write,
};
