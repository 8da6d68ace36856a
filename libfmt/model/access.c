/* The public calls that walk a profile. */
#include "model/model.h"

#define ITEM(table, id) ((table).items[(id) < (table).count ? (id) : 0])

void prof_get_info(const prof_profile *profile, prof_info *info)
{
    const struct header *header = &profile->header;
    prof_info all = {
        .size = info->size,
        .producer = model_text(profile, header->producer).text,
        .format = profile->format,
        .skipped = model_text(profile, header->skipped).text,
        .start = header->start,
        .end = header->end,
        .duration = header->duration,
        .inputs = header->inputs,
        .kinds = profile->kinds.count,
        .comments = profile->comments.count,
        .strings = profile->strings.count,
        .mappings = profile->mappings.count,
        .functions = profile->functions.count,
        .frames = profile->frames.count,
        .stacks = profile->stacks.nodes.count,
        .label_sets = profile->label_sets.count,
        .other_events = header->other_events,
    };
    memcpy(info, &all, MIN(all.size, sizeof all));
}

const char *prof_get_comment(const prof_profile *profile, size_t index)
{
    return index < profile->comments.count ? model_text(profile, profile->comments.items[index]).text : NULL;
}

const char *prof_get_string(const prof_profile *profile, prof_id string, size_t *length)
{
    struct span text = ITEM(profile->strings, string);
    if (length)
        *length = text.length;
    return text.text;
}

prof_mapping prof_get_mapping(const prof_profile *profile, prof_id mapping)
{
    return ITEM(profile->mappings, mapping);
}

prof_function prof_get_function(const prof_profile *profile, prof_id function)
{
    return ITEM(profile->functions, function);
}

prof_frame prof_get_frame(const prof_profile *profile, prof_id frame)
{
    return ITEM(profile->frames, frame);
}

const char *prof_get_frame_name(const prof_profile *profile, prof_id frame, char buffer[PROF_FRAME_NAME_SIZE])
{
    return model_frame_name(profile, &ITEM(profile->frames, frame), buffer).text;
}

size_t prof_get_stack(const prof_profile *profile, prof_id stack, prof_id *frames, size_t capacity)
{
    size_t depth = ITEM(profile->stacks.nodes, stack).depth;
    if (depth && depth <= capacity)
        stack_copy_frames(&profile->stacks, stack, frames);
    return depth;
}

bool prof_is_truncated(const prof_profile *profile, prof_id stack)
{
    return ITEM(profile->stacks.nodes, stack).truncated;
}

size_t prof_get_labels(const prof_profile *profile, prof_id set, prof_label *labels, size_t capacity)
{
    struct label_set found = ITEM(profile->label_sets, set);
    if (found.count && found.count <= capacity)
        memcpy(labels, profile->labels.items + found.first, found.count * sizeof *labels);
    return found.count;
}

bool prof_get_kind(const prof_profile *profile, size_t index, prof_kind *kind)
{
    if (index >= profile->kinds.count)
        return false;
    const struct kind *found = profile->kinds.items[index];
    *kind = (prof_kind){.name = model_text(profile, found->name).text,
                        .period = found->period,
                        .rows = found->rows.count,
                        .timed_samples = found->times.count};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *column = &found->columns[role];
        if (column->present)
            kind->columns[role] =
                (prof_column){model_text(profile, column->name).text, model_text(profile, column->unit).text,
                              column->scale, column->sum};
    }
    return true;
}

size_t prof_get_rows(const prof_profile *profile, size_t kind, size_t first, size_t capacity, prof_id *stacks,
                     prof_id *labels, int64_t *counts, int64_t *totals)
{
    if (kind >= profile->kinds.count || first >= profile->kinds.items[kind]->rows.count)
        return 0;
    const struct row *rows = profile->kinds.items[kind]->rows.items + first;
    size_t count = MIN(capacity, profile->kinds.items[kind]->rows.count - first);
    for (size_t i = 0; i < count; i++) {
        if (stacks)
            stacks[i] = rows[i].stack;
        if (labels)
            labels[i] = rows[i].labels;
        if (counts)
            counts[i] = rows[i].values[PROF_COUNT];
        if (totals)
            totals[i] = rows[i].values[PROF_TOTAL];
    }
    return count;
}

size_t prof_get_timed_samples(const prof_profile *profile, size_t kind, size_t capacity, uint32_t *rows,
                              int64_t *times, int64_t *lengths, int64_t *counts, int64_t *totals)
{
    if (kind >= profile->kinds.count)
        return 0;
    struct times_reader reader = times_begin(&profile->kinds.items[kind]->times);
    size_t count = 0;
    for (; count < capacity && times_next(&reader); count++) {
        if (rows)
            rows[count] = reader.sample.row;
        if (times)
            times[count] = reader.sample.time;
        if (lengths)
            lengths[count] = reader.sample.length;
        if (counts)
            counts[count] = reader.sample.values[PROF_COUNT];
        if (totals)
            totals[count] = reader.sample.values[PROF_TOTAL];
    }
    return count;
}

size_t prof_get_stacks(const prof_profile *profile, const prof_id *stacks, size_t count, size_t *ends,
                       prof_id *frames, size_t capacity)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += ITEM(profile->stacks.nodes, stacks[i]).depth;
        if (ends)
            ends[i] = total;
    }
    for (size_t i = 0; total && total <= capacity && i < count; i++)
        frames += prof_get_stack(profile, stacks[i], frames, SIZE_MAX);
    return total;
}

size_t prof_get_strings(const prof_profile *profile, size_t *ends, char *bytes, size_t capacity)
{
    size_t total = 0;
    for (size_t i = 0; i < profile->strings.count; i++) {
        total += profile->strings.items[i].length;
        if (ends)
            ends[i] = total;
    }
    for (size_t i = 0; total && total <= capacity && i < profile->strings.count; i++)
        bytes = mempcpy(bytes, profile->strings.items[i].text, profile->strings.items[i].length);
    return total;
}

static size_t copy_items(void *to, size_t capacity, const void *items, size_t count, size_t size,
                         size_t first)
{
    size_t copied = first < count ? MIN(capacity, count - first) : 0;
    if (copied)
        memcpy(to, (const char *)items + first * size, copied * size);
    return copied;
}

size_t prof_get_frames(const prof_profile *profile, prof_id first, size_t capacity, prof_frame *frames)
{
    return copy_items(frames, capacity, profile->frames.items, profile->frames.count, sizeof *frames, first);
}

size_t prof_get_functions(const prof_profile *profile, prof_id first, size_t capacity,
                          prof_function *functions)
{
    return copy_items(functions, capacity, profile->functions.items, profile->functions.count,
                      sizeof *functions, first);
}

void prof_each_sample(const prof_profile *profile, size_t kind, prof_sample_fn *visit, void *user)
{
    if (kind >= profile->kinds.count)
        return;
    struct sample_reader reader = samples_begin(profile->kinds.items[kind]);
    for (prof_sample sample; samples_next(&reader, &sample);)
        if (!visit(user, &sample))
            return;
}
