#include "model/copy.h"

#include "model/stack_map.h"

bool copy_begin(struct copy *copy, const prof_profile *from, prof_profile *to)
{
    struct job *job = &to->job;
    *copy = (struct copy){
        .from = from,
        .to = to,
        .strings = mem_new(job, from->strings.count, sizeof(uint32_t)),
        .mappings = mem_new(job, from->mappings.count, sizeof(uint32_t)),
        .functions = mem_new(job, from->functions.count, sizeof(uint32_t)),
        .frames = mem_new(job, from->frames.count, sizeof(uint32_t)),
        .stacks = mem_new(job, from->stacks.nodes.count, sizeof(uint32_t)),
        .label_sets = mem_new(job, from->label_sets.count, sizeof(uint32_t)),
    };
    if (!job_ok(job))
        return false;
    copy->strings[0] = copy->mappings[0] = copy->functions[0] = 1;
    copy->stacks[STACK_EMPTY] = STACK_EMPTY + 1;
    copy->stacks[STACK_EMPTY_TRUNCATED] = model_stack(to, NULL, 0, true) + 1;
    return true;
}

void copy_end(struct copy *copy)
{
    uint32_t *maps[] = {copy->strings, copy->mappings, copy->functions,
                        copy->frames,  copy->stacks,   copy->label_sets};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        mem_free(maps[i]);
    vec_free(&copy->path);
    vec_free(&copy->labels);
}

ALWAYS_INLINE prof_id known_string(struct copy *copy, prof_id string)
{
    return copy->strings[string] ? copy->strings[string] - 1 : copy_string(copy, string);
}

prof_id copy_string(struct copy *copy, prof_id string)
{
    if (!copy->strings[string])
        copy->strings[string] = model_string(copy->to, model_text(copy->from, string)) + 1;
    return copy->strings[string] - 1;
}

prof_id copy_mapping(struct copy *copy, prof_id mapping)
{
    if (!copy->mappings[mapping]) {
        prof_mapping item = copy->from->mappings.items[mapping];
        item.file = copy_string(copy, item.file);
        item.build_id = copy_string(copy, item.build_id);
        copy->mappings[mapping] = model_mapping(copy->to, item) + 1;
    }
    return copy->mappings[mapping] - 1;
}

ALWAYS_INLINE prof_function translate_function(struct copy *copy, prof_function function)
{
    function.name = known_string(copy, function.name);
    function.system_name = known_string(copy, function.system_name);
    function.signature = known_string(copy, function.signature);
    function.file = known_string(copy, function.file);
    function.library = known_string(copy, function.library);
    return function;
}

prof_id copy_function(struct copy *copy, prof_id function)
{
    if (!copy->functions[function])
        copy->functions[function] =
            model_function(copy->to, translate_function(copy, copy->from->functions.items[function])) + 1;
    return copy->functions[function] - 1;
}

ALWAYS_INLINE prof_frame translate_frame(struct copy *copy, prof_frame frame)
{
    frame.function = copy_function(copy, frame.function);
    frame.mapping = frame.mapping ? copy_mapping(copy, frame.mapping) : 0;
    return frame;
}

prof_id copy_frame(struct copy *copy, prof_id frame)
{
    if (!copy->frames[frame])
        copy->frames[frame] =
            model_frame(copy->to, translate_frame(copy, copy->from->frames.items[frame])) + 1;
    return copy->frames[frame] - 1;
}

prof_id copy_stack(struct copy *copy, prof_id stack)
{
    const struct stacks *from = &copy->from->stacks;
    for (prof_id at = stack; !copy->stacks[at]; at = stack_parent(from, at)) {
        if (!vec_push(&copy->to->job, &copy->path, at)) {
            copy->path.count = 0;
            return STACK_EMPTY;
        }
    }
    while (copy->path.count) {
        prof_id at = copy->path.items[--copy->path.count], run[RUN_LENGTH];
        size_t length;
        const prof_id *old = stack_run(from, at, &length);
        for (size_t i = 0; i < length; i++)
            run[i] = copy->frames[old[i]] ? copy->frames[old[i]] - 1 : copy_frame(copy, old[i]);
        copy->stacks[at] = stacks_add_run(&copy->to->job, &copy->to->stacks,
                                          copy->stacks[stack_parent(from, at)] - 1, run, length) +
                           1;
    }
    return copy->stacks[stack] - 1;
}

static void copy_some_functions(struct copy *copy, const prof_id *functions, size_t count)
{
    const prof_function *from = copy->from->functions.items;
    struct span names[LOOKUP_BATCH];
    prof_id ids[LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++)
        names[i] = model_text(copy->from, from[functions[i]].name);
    model_strings(copy->to, names, count, ids);
    const id_vec *likely = &copy->to->first_functions;
    for (size_t i = 0; i < count; i++) {
        copy->strings[from[functions[i]].name] = ids[i] + 1;
        if (ids[i] < likely->count)
            prefetch(&copy->to->functions.items[likely->items[ids[i]]]);
    }
    for (size_t i = 0; i < count; i++)
        copy_function(copy, functions[i]);
}

/* Copies the next few frames that have no copy yet, and returns the id after them. */
static prof_id copy_some_frames(struct copy *copy, prof_id next)
{
    const prof_frame *from = copy->from->frames.items;
    prof_id ids[LOOKUP_BATCH], functions[LOOKUP_BATCH];
    size_t count = 0, function_count = 0;
    for (; next < copy->from->frames.count && count < LOOKUP_BATCH; next++) {
        if (copy->frames[next])
            continue;
        ids[count++] = next;
        if (!copy->functions[from[next].function])
            functions[function_count++] = from[next].function;
    }
    copy_some_functions(copy, functions, function_count);
    prof_frame frames[LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++)
        frames[i] = translate_frame(copy, from[ids[i]]);
    model_expect_frames(copy->to, frames, count);
    for (size_t i = 0; i < count; i++)
        copy->frames[ids[i]] = model_frame(copy->to, frames[i]) + 1;
    return next;
}

void copy_all_stacks(struct copy *copy)
{
    const prof_profile *from = copy->from;
    prof_profile *to = copy->to;
    for (prof_id next = 1; next < from->frames.count;)
        next = copy_some_frames(copy, next);
    stack_map_all(&(struct stack_map){&to->job, &from->stacks, &to->stacks, copy->frames, copy->stacks});
}

prof_id copy_labels(struct copy *copy, prof_id set)
{
    if (!copy->label_sets[set]) {
        struct job *job = &copy->to->job;
        size_t count;
        const prof_label *labels = model_label_set(copy->from, set, &count);
        prof_label source = {.key = copy->source ? model_cstring(copy->to, LABEL_SOURCE) : 0,
                             .text = copy->source};
        copy->labels.count = 0;
        for (size_t i = 0; i < count; i++) {
            prof_label label = labels[i];
            label.key = copy_string(copy, label.key);
            label.text = copy_string(copy, label.text);
            label.unit = copy_string(copy, label.unit);
            source.text = label.key == source.key ? 0 : source.text;
            vec_push(job, &copy->labels, label);
        }
        if (source.text)
            vec_push(job, &copy->labels, source);
        copy->label_sets[set] = model_labels(copy->to, copy->labels.items, copy->labels.count) + 1;
    }
    return copy->label_sets[set] - 1;
}

void copy_header(struct copy *copy)
{
    const prof_profile *from = copy->from;
    struct header *header = &copy->to->header;
    *header = from->header;
    prof_id *strings[] = {&header->producer,    &header->skipped,       &header->period_type,
                          &header->period_unit, &header->drop_frames,   &header->keep_frames,
                          &header->doc_url,     &header->default_column};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = copy_string(copy, *strings[i]);
    copy->to->format = from->format;
    copy_notes_and_mappings(copy);
}

void copy_notes_and_mappings(struct copy *copy)
{
    const prof_profile *from = copy->from;
    for (size_t i = 0; i < from->comments.count; i++)
        model_comment(copy->to, model_text(from, from->comments.items[i]));
    for (size_t i = 0; i < from->facts.count; i++) {
        const struct fact *fact = &from->facts.items[i];
        model_add_fact(copy->to, fact->type, model_text(from, fact->kind), model_text(from, fact->subject),
                       fact->values[0], fact->values[1]);
    }
    for (prof_id mapping = 1; mapping < from->mappings.count; mapping++)
        copy_mapping(copy, mapping);
}

void copy_tracks(struct copy *copy, prof_id source, struct time_window window)
{
    for (size_t t = 0; (copy->to->intake.holds & PROF_HOLDS_TRACKS) && t < copy->from->tracks.count; t++) {
        const struct track *track = &copy->from->tracks.items[t];
        prof_id name = copy_string(copy, track->name), own_source = copy_string(copy, track->source);
        bool always = span_is(model_text(copy->from, track->name), TRACK_CPUS);
        for (size_t i = 0; i < track->points.count; i++) {
            struct track_point point = track->points.items[i];
            struct timed_sample part = {.time = point.time, .length = point.length};
            if (always || sample_cut(&part, window))
                model_add_point(copy->to, name, own_source ? own_source : source,
                                (struct track_point){part.time, part.length, point.value,
                                                     copy_string(copy, point.cause)});
        }
    }
}

struct kind *copy_kind(struct copy *copy, const struct kind *from)
{
    struct kind *kind = model_bare_kind(copy->to, model_text(copy->from, from->name));
    if (!kind)
        return NULL;
    kind->period = from->period;
    kind->mixed_rates = from->mixed_rates;
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        struct column *column = &kind->columns[role];
        *column = from->columns[role];
        column->name = copy_string(copy, column->name);
        column->unit = copy_string(copy, column->unit);
        column->sum = column->magnitude = 0;
    }
    return kind;
}

static bool place_row(struct copy *copy, const struct row *row, const struct sample_edits *edits,
                      prof_sample *placed)
{
    if (edits->place)
        return edits->place(edits->user, row, &placed->stack, &placed->labels);
    placed->stack = copy_stack(copy, row->stack);
    placed->labels = copy_labels(copy, row->labels);
    return true;
}

/* An overflow gives INT64_MIN, which the model reports. */
static void scale_values(const int64_t *values, const int64_t *factors, int64_t *scaled)
{
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        if (__builtin_mul_overflow(values[role], factors[role] ? factors[role] : 1, &scaled[role]))
            scaled[role] = INT64_MIN;
}

/* Rows are in no order of their stacks, so this fetches the stacks of those to come. */
static void expect_rows(const struct copy *copy, const struct row *next, bool with_frames)
{
    prefetch(&copy->stacks[next[16].stack]);
    if (!with_frames)
        return;
    prefetch(&copy->from->stacks.nodes.items[next[16].stack]);
    prof_id known = copy->stacks[next[8].stack], sooner = copy->stacks[next[4].stack];
    if (known)
        prefetch(&copy->to->stacks.nodes.items[known - 1]);
    else
        stack_prefetch_run(&copy->from->stacks, next[8].stack);
    if (sooner)
        stack_prefetch_run(&copy->to->stacks, sooner - 1);
}

static void copy_rows(struct copy *copy, const struct kind *from, struct kind *to,
                      const struct sample_edits *edits)
{
    struct sample_batch batch = {0};
    for (size_t i = 0; i < from->rows.count && job_ok(&copy->to->job); i++) {
        prof_sample sample = {0};
        if (from->rows.count - i > 16)
            expect_rows(copy, from->rows.items + i, edits->place);
        scale_values(from->rows.items[i].values, edits->factors, sample.values);
        if (place_row(copy, &from->rows.items[i], edits, &sample))
            model_add_later(copy->to, &batch, to, sample);
    }
    model_add_waiting(copy->to, &batch);
}

static void copy_timed(struct copy *copy, const struct kind *from, struct kind *to,
                       const struct sample_edits *edits)
{
    struct job *job = &copy->to->job;
    uint32_t *rows = mem_new(job, from->rows.count, sizeof *rows); /* 0 until placed; 1 if dropped */
    for (struct times_reader reader = times_begin(&from->times); job_ok(job) && times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        prof_sample placed;
        if (edits->window && !sample_cut(&sample, *edits->window))
            continue;
        if (!rows[sample.row])
            rows[sample.row] = 2 + (place_row(copy, &from->rows.items[sample.row], edits, &placed)
                                        ? model_row(copy->to, to, placed.stack, placed.labels)
                                        : NO_ID);
        sample.row = rows[sample.row] - 2;
        sample.time = saturating_add(sample.time, edits->time_shift);
        scale_values(sample.values, edits->factors, sample.values);
        model_add_to_row(copy->to, to, sample);
    }
    mem_free(rows);
}

bool copy_samples(struct copy *copy, const struct kind *from, struct kind *to, struct sample_edits edits)
{
    bool keeps_times = !to->untimed && (copy->to->intake.holds & PROF_HOLDS_TIMES);
    (from->times.count && (keeps_times || edits.window) ? copy_timed : copy_rows)(copy, from, to, &edits);
    return job_ok(&copy->to->job);
}
