/* Sampled profiles of one weight. The viewer merges frames only by index, so each function gets one. */
#include <stdlib.h>

#include "formats/speedscope/speedscope.h"
#include "io/json_string.h"
#include "model/units.h"

struct shared_frame {
    prof_id name, file; /* a string of the writer's `names`; one of the profile */
    int64_t line;
};

struct sample {
    prof_id thread, stack; /* a string; one of the writer's stacks */
    int64_t weight;
};

struct writer {
    prof_sink *sink;
    struct job *job;
    const prof_profile *profile;
    prof_profile *names; /* of frames, since one without a symbol has none in the profile */
    const struct column *column;
    struct unit unit;
    TABLE(struct shared_frame) frames;
    id_vec frame_indexes; /* by the model's frame, plus 1 */
    struct stacks stacks; /* of indexes into `frames` */
    TABLE(struct sample) samples;
    id_vec path;
};

static void put(struct writer *writer, const char *text)
{
    sink_text(writer->sink, span_of(text));
}

static void put_decimal(struct writer *writer, int64_t value, unsigned scale)
{
    char digits[DECIMAL_SIZE];
    sink_write(writer->sink, digits, text_decimal(digits, value, scale));
}

static uint32_t frame_index(struct writer *writer, prof_id frame)
{
    uint32_t *known = &writer->frame_indexes.items[frame];
    if (!*known) {
        const prof_profile *profile = writer->profile;
        const prof_function *function = &profile->functions.items[profile->frames.items[frame].function];
        char buffer[FRAME_NAME_SIZE];
        struct span name = model_frame_name(profile, &profile->frames.items[frame], buffer);
        struct shared_frame shared = {model_string(writer->names, name), function->file,
                                      function->start_line};
        *known = table_intern(writer->job, &writer->frames, &shared, sizeof shared) + 1;
    }
    return *known - 1;
}

static prof_id translate_stack(struct writer *writer, prof_id stack)
{
    id_vec *path = &writer->path;
    if (!stack_get_frames(writer->job, &writer->profile->stacks, stack, path))
        return STACK_EMPTY;
    for (size_t i = 0; i < path->count; i++)
        path->items[i] = frame_index(writer, path->items[i]);
    /* The viewer would take an empty stack for idle time. */
    if (!path->count) {
        struct shared_frame none = {.name = model_cstring(writer->names, NO_STACK_NAME)};
        vec_push(writer->job, path, table_intern(writer->job, &writer->frames, &none, sizeof none));
    }
    return stacks_add(writer->job, &writer->stacks, path->items, path->count, false);
}

static int by_thread_and_stack(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->stack, b->stack);
}

static void gather(struct writer *writer, struct weight weight, bool by_thread)
{
    const prof_profile *profile = writer->profile;
    prof_id key = by_thread ? model_find_string(profile, span_of(LABEL_THREAD)) : NO_ID;
    for (size_t i = 0; i < weight.kind->rows.count && job_ok(writer->job); i++) {
        const struct row *row = &weight.kind->rows.items[i];
        if (!row->values[weight.role])
            continue;
        const prof_label *thread = model_find_label(profile, row->labels, key);
        struct sample sample = {thread ? thread->text : 0, translate_stack(writer, row->stack), 0};
        uint32_t id = table_intern(writer->job, &writer->samples, &sample, offsetof(struct sample, weight));
        if (id != NO_ID)
            writer->samples.items[id].weight += row->values[weight.role] * writer->unit.size;
    }
    job_join(writer->job, &writer->names->job);
    if (vec_reserve(writer->job, &writer->samples, 1))
        qsort(writer->samples.items, writer->samples.count, sizeof(struct sample), by_thread_and_stack);
}

static void write_frames(struct writer *writer)
{
    for (size_t i = 0; i < writer->frames.count; i++) {
        const struct shared_frame *frame = &writer->frames.items[i];
        put(writer, i ? ",\n{\"name\":" : "\n{\"name\":");
        sink_json_string(writer->sink, model_text(writer->names, frame->name));
        if (frame->file) {
            put(writer, ",\"file\":");
            sink_json_string(writer->sink, model_text(writer->profile, frame->file));
        }
        if (frame->line > 0) {
            put(writer, ",\"line\":");
            put_decimal(writer, frame->line, 0);
        }
        put(writer, "}");
    }
}

static void write_stack(struct writer *writer, prof_id stack)
{
    id_vec *path = &writer->path;
    uint8_t *out = stack_get_frames(writer->job, &writer->stacks, stack, path)
                       ? sink_reserve(writer->sink, (path->count + 1) * DECIMAL_SIZE)
                       : NULL;
    if (!out)
        return;
    for (size_t i = 0; i < path->count; i++) {
        *out++ = i ? ',' : '[';
        out += text_decimal((char *)out, path->items[i], 0);
    }
    *out++ = ']';
    sink_commit(writer->sink, out);
}

/* Writes the samples from `first` on that are of one thread, and returns how many. */
static size_t write_part(struct writer *writer, size_t first)
{
    static const char *const units[] = {
        [UNIT_OTHER] = "none", [UNIT_TIME] = "nanoseconds", [UNIT_SIZE] = "bytes"};
    const struct sample *samples = writer->samples.items + first;
    size_t count = 0;
    int64_t sum = 0;
    for (; first + count < writer->samples.count && samples[count].thread == samples->thread; count++)
        sum += samples[count].weight;
    put(writer, first ? ",\n{\"type\":\"sampled\",\"name\":" : "\n{\"type\":\"sampled\",\"name\":");
    sink_json_string(
        writer->sink,
        model_text(writer->profile, count && samples->thread ? samples->thread : writer->column->name));
    sink_printf(writer->sink,
                ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":", units[writer->unit.dimension]);
    put_decimal(writer, sum, writer->column->scale);
    put(writer, ",\"samples\":[");
    for (size_t i = 0; i < count && job_ok(writer->job); i++) {
        put(writer, i ? ",\n" : "\n");
        write_stack(writer, samples[i].stack);
    }
    put(writer, "],\n\"weights\":[");
    for (size_t i = 0; i < count; i++) {
        put(writer, i ? "," : "");
        put_decimal(writer, samples[i].weight, writer->column->scale);
    }
    put(writer, "]}");
    return count;
}

static void write_file(struct writer *writer)
{
    sink_printf(writer->sink,
                "{\"$schema\":\"" SPEEDSCOPE_SCHEMA "\",\"exporter\":\"" SPEEDSCOPE_EXPORTER "%s\",\"name\":",
                prof_version());
    sink_json_string(writer->sink, model_text(writer->profile, writer->column->name));
    put(writer, ",\n\"shared\":{\"frames\":[");
    write_frames(writer);
    put(writer, "]},\n\"profiles\":[");
    size_t done = 0;
    do
        done += write_part(writer, done);
    while (done < writer->samples.count);
    put(writer, "]}\n");
}

prof_status speedscope_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight weight = weight_to_write(sink, profile);
    struct writer writer = {.sink = sink, .job = job, .profile = profile, .column = weight_column(weight)};
    writer.unit = unit_parse(model_text(profile, writer.column->unit));
    if (writer.column->magnitude > INT64_MAX / writer.unit.size)
        job_fail(job, PROF_ERR_OVERFLOW,
                 "the sum of the weights does not fit in 64 bits as nanoseconds or bytes");
    else if ((writer.names = model_new(job, INTAKE_EVERYTHING)) && stacks_init(job, &writer.stacks) &&
             vec_extend(job, &writer.frame_indexes, profile->frames.count))
        gather(&writer, weight,
               list_has(options->labels, span_of(LABEL_THREAD)) || list_has(options->labels, span_of("all")));
    if (job_ok(job))
        write_file(&writer);
    prof_profile_free(writer.names);
    table_free(&writer.frames);
    vec_free(&writer.frame_indexes);
    stacks_free(&writer.stacks);
    table_free(&writer.samples);
    vec_free(&writer.path);
    return job_status(job);
}
