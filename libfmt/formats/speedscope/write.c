/*
 * Sampled profiles of one weight: in the order of time if the samples have times, and otherwise summed by
 * stack. The viewer merges frames only by index, so each function gets one.
 */
#include <stdio.h>
#include <stdlib.h>

#include "formats/speedscope/speedscope.h"
#include "io/json_write.h"
#include "model/units.h"

struct shared_frame {
    struct span name;
    prof_id file;
    int64_t line;
};

struct sample {
    prof_id thread, stack; /* a string; one of the writer's stacks */
    int64_t time, weight;
};

struct writer {
    struct json_writer json;
    struct job *job;
    const prof_profile *profile;
    const struct column *column;
    struct unit unit;
    TABLE(struct shared_frame) frames;
    struct arena names;
    id_vec frame_indexes; /* by the model's frame, plus 1 */
    struct stacks stacks; /* of indexes into `frames` */
    VEC(struct sample) samples;
    id_vec path;
    byte_vec text;
};

struct frame_key {
    const struct shared_frame *frames;
    struct shared_frame wanted;
};

static bool is_frame(const void *argument, uint32_t index)
{
    const struct frame_key *key = argument;
    const struct shared_frame *frame = &key->frames[index];
    return frame->file == key->wanted.file && frame->line == key->wanted.line &&
           span_equal(frame->name, key->wanted.name);
}

static uint32_t share_frame(struct writer *writer, struct shared_frame frame)
{
    struct job *job = writer->job;
    uint32_t hash =
        hash_bytes(frame.name.text, frame.name.length, job->seed + ((uint64_t)frame.line << 32) + frame.file);
    uint32_t index =
        index_find(&writer->frames.index, hash, is_frame, &(struct frame_key){writer->frames.items, frame});
    return index != NO_ID ? index : table_add_text(job, &writer->frames, &frame, hash, &writer->names);
}

static uint32_t frame_index(struct writer *writer, prof_id frame)
{
    uint32_t *known = &writer->frame_indexes.items[frame];
    if (!*known) {
        const prof_profile *profile = writer->profile;
        const prof_function *function = &profile->functions.items[profile->frames.items[frame].function];
        char buffer[FRAME_NAME_SIZE];
        struct span name = model_frame_name(profile, &profile->frames.items[frame], buffer);
        *known = share_frame(writer, (struct shared_frame){name, function->file, function->start_line}) + 1;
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
    if (!path->count)
        vec_push(writer->job, path,
                 share_frame(writer, (struct shared_frame){.name = span_of(NO_STACK_NAME)}));
    return stacks_add(writer->job, &writer->stacks, path->items, path->count, false);
}

static int by_thread_time_and_stack(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
           : a->time != b->time   ? COMPARE(a->time, b->time)
                                  : COMPARE(a->stack, b->stack);
}

static void sum_equal_neighbours(struct writer *writer)
{
    struct sample *samples = writer->samples.items;
    size_t kept = 0;
    for (size_t i = 0; i < writer->samples.count; i++) {
        if (kept && samples[kept - 1].thread == samples[i].thread &&
            samples[kept - 1].stack == samples[i].stack)
            samples[kept - 1].weight += samples[i].weight;
        else
            samples[kept++] = samples[i];
    }
    writer->samples.count = kept;
}

static void gather(struct writer *writer, struct weight weight, bool by_thread)
{
    const prof_profile *profile = writer->profile;
    prof_id key = by_thread ? model_find_string(profile, span_of(LABEL_THREAD)) : NO_ID;
    prof_id *stacks = mem_new(writer->job, profile->stacks.nodes.count, sizeof *stacks);
    struct sample_reader reader = samples_begin(weight.kind);
    for (prof_sample from; job_ok(writer->job) && samples_next(&reader, &from);) {
        if (!from.values[weight.role])
            continue;
        if (!stacks[from.stack])
            stacks[from.stack] = translate_stack(writer, from.stack);
        const prof_label *thread = model_find_label(profile, from.labels, key);
        vec_push(writer->job, &writer->samples,
                 (struct sample){thread ? thread->text : 0, stacks[from.stack], from.time,
                                 from.values[weight.role] * writer->unit.size});
    }
    mem_free(stacks);
    if (vec_reserve(writer->job, &writer->samples, 1))
        qsort(writer->samples.items, writer->samples.count, sizeof(struct sample), by_thread_time_and_stack);
    sum_equal_neighbours(writer);
}

static void write_frames(struct writer *writer)
{
    struct json_writer *json = &writer->json;
    json_open_array(json, "frames");
    for (size_t i = 0; i < writer->frames.count; i++) {
        const struct shared_frame *frame = &writer->frames.items[i];
        json_break_line(json);
        json_open_object(json, NULL);
        json_put_string(json, "name", frame->name);
        if (frame->file)
            json_put_string(json, "file", model_text(writer->profile, frame->file));
        if (frame->line > 0)
            json_put_integer(json, "line", frame->line);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Stacks are nearly all of a file, so each is formatted as a whole. */
static void write_stack(struct writer *writer, prof_id stack)
{
    id_vec *path = &writer->path;
    if (!stack_get_frames(writer->job, &writer->stacks, stack, path) ||
        !vec_reserve(writer->job, &writer->text, (path->count + 1) * DECIMAL_SIZE))
        return;
    char *start = (char *)writer->text.items, *out = start;
    for (size_t i = 0; i < path->count; i++) {
        *out++ = i ? ',' : '[';
        out += text_decimal(out, path->items[i], 0);
    }
    *out++ = ']';
    json_break_line(&writer->json);
    json_put_literal(&writer->json, NULL, (struct span){start, (size_t)(out - start)});
}

/* Writes the samples from `first` on that are of one thread, and returns how many. */
static size_t write_profile(struct writer *writer, size_t first)
{
    static const char *const units[] = {
        [UNIT_OTHER] = "none", [UNIT_TIME] = "nanoseconds", [UNIT_SIZE] = "bytes"};
    struct json_writer *json = &writer->json;
    const struct sample *samples = writer->samples.items + first;
    size_t count = 0;
    int64_t sum = 0;
    for (; first + count < writer->samples.count && samples[count].thread == samples->thread; count++)
        sum += samples[count].weight;
    json_break_line(json);
    json_open_object(json, NULL);
    json_put_string(json, "type", span_of("sampled"));
    json_put_string(
        json, "name",
        model_text(writer->profile, count && samples->thread ? samples->thread : writer->column->name));
    json_put_string(json, "unit", span_of(units[writer->unit.dimension]));
    json_put_integer(json, "startValue", 0);
    json_put_decimal(json, "endValue", sum, writer->column->scale);
    json_open_array(json, "samples");
    for (size_t i = 0; i < count && job_ok(writer->job); i++)
        write_stack(writer, samples[i].stack);
    json_close_array(json);
    json_break_line(json);
    json_open_array(json, "weights");
    for (size_t i = 0; i < count; i++)
        json_put_decimal(json, NULL, samples[i].weight, writer->column->scale);
    json_close_array(json);
    json_close_object(json);
    return count;
}

/* The file has no times, so what clock they were by is no fact about it. */
static void write_marks(struct writer *writer)
{
    const prof_profile *profile = writer->profile;
    json_break_line(&writer->json);
    json_open_array(&writer->json, SPEEDSCOPE_MARKS);
    for (size_t i = 0; i < profile->facts.count; i++)
        if (profile->facts.items[i].type != FACT_CLOCK)
            json_put_string(&writer->json, NULL, model_text(profile, profile->facts.items[i].mark));
    json_close_array(&writer->json);
}

static void write_file(struct writer *writer)
{
    struct json_writer *json = &writer->json;
    char exporter[64];
    snprintf(exporter, sizeof exporter, SPEEDSCOPE_EXPORTER "%s", prof_version());
    json_open_object(json, NULL);
    json_put_string(json, "$schema", span_of(SPEEDSCOPE_SCHEMA));
    json_put_string(json, "exporter", span_of(exporter));
    json_put_string(json, "name", model_text(writer->profile, writer->column->name));
    write_marks(writer);
    json_break_line(json);
    json_open_object(json, "shared");
    write_frames(writer);
    json_close_object(json);
    json_break_line(json);
    json_open_array(json, "profiles");
    size_t done = 0;
    do
        done += write_profile(writer, done);
    while (done < writer->samples.count);
    json_close_array(json);
    json_close_object(json);
}

prof_status speedscope_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight weight = weight_to_write(sink, profile);
    struct writer writer = {.json = json_writer_on(sink, JSON_COMPACT),
                            .job = job,
                            .profile = profile,
                            .column = weight_column(weight)};
    writer.unit = unit_parse(model_text(profile, writer.column->unit));
    if (writer.column->magnitude > INT64_MAX / writer.unit.size)
        job_fail(job, PROF_ERR_OVERFLOW,
                 "the sum of the weights does not fit in 64 bits as nanoseconds or bytes");
    else if (stacks_init(job, &writer.stacks) &&
             vec_extend(job, &writer.frame_indexes, profile->frames.count))
        gather(&writer, weight,
               list_has(options->labels, span_of(LABEL_THREAD)) || list_has(options->labels, span_of("all")));
    if (job_ok(job))
        write_file(&writer);
    arena_free(&writer.names);
    vec_free(&writer.text);
    table_free(&writer.frames);
    vec_free(&writer.frame_indexes);
    stacks_free(&writer.stacks);
    vec_free(&writer.samples);
    vec_free(&writer.path);
    return job_status(job);
}
