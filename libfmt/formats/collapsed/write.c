/*
 * Lines are sorted without being built. Frames that read the same share a name, and stacks of names are
 * walked as a tree with siblings in order, so each line is its parent's text plus at most 16 names.
 * A comparison has two counts on each line: the base's, then the new one.
 */
#include <stdlib.h>

#include "formats/collapsed/collapsed.h"
#include "io/unpack.h"
#include "model/operations.h"
#include "model/stack_map.h"

struct writer {
    struct job *job;
    const prof_profile *profile;
    bool annotate;
    unsigned scale;

    prof_profile *text;  /* its strings are the names; its stacks hold strings in place of frames */
    uint32_t *names;     /* by the profile's frame: its name plus 1, or 0 */
    uint32_t *stacks;    /* by the profile's stack: the stack of names plus 1 */
    VEC(int64_t) values; /* by stack of names */
    /* A token is a name as it stands in a line: name * 2 before the count's space, and one more before a ';'.
     */
    uint32_t *ranks; /* by token */
    bool *is_prefix; /* by name: its first token starts another, so the count's digits can decide the order */
    bool has_prefixes;
    byte_vec buffers[2];

    VEC(int64_t) base_values; /* like `values`; empty unless this is a comparison */
    int64_t sums[SIDES];
    int64_t scaled_base; /* what the base adds up to if it is scaled */
    bool scales, has_written;
    int64_t base_seen, base_written;
};

static prof_id name_of(struct writer *writer, prof_id id)
{
    char buffer[FRAME_NAME_SIZE];
    const prof_frame *frame = &writer->profile->frames.items[id];
    byte_vec *name = &writer->buffers[0];
    name->count = 0;
    bytes_add(writer->job, name, model_frame_name(writer->profile, frame, buffer));
    uint8_t *bytes = name->items;
    for (size_t i = 0, length = name->count; i < length; i++)
        if (bytes[i] == ';' || bytes[i] == '\n' || bytes[i] == '\r' || !bytes[i])
            bytes[i] = bytes[i] == ';' ? '|' : ' ';
    if (writer->annotate && collapsed_type_letters[frame->type])
        bytes_printf(writer->job, name, "_[%c]", collapsed_type_letters[frame->type]);
    return model_string(writer->text, span_of_bytes(name));
}

/*
 * A line that starts with "# " would be read as a comment, and an empty stack as no stack at all. Readers
 * drop a byte order mark, so it must not hide either.
 */
static prof_id as_root(struct writer *writer, prof_id name, bool alone)
{
    struct span text = model_text(writer->text, name);
    while (span_skip(&text, BYTE_ORDER_MARK))
        name = NO_ID;
    if (alone && !span_trim(text).length)
        return model_cstring(writer->text, NO_STACK_NAME);
    if (!span_starts(text, "# ") && !(alone && span_is(text, "#")))
        return name == NO_ID ? model_string(writer->text, text) : name;
    byte_vec *escaped = &writer->buffers[0];
    escaped->count = 0;
    bytes_add(writer->job, escaped, span_of("#_"));
    bytes_add(writer->job, escaped, span_from(text, MIN(text.length, 2)));
    return model_string(writer->text, span_of_bytes(escaped));
}

static void name_stacks(struct writer *writer, const uint8_t *used)
{
    const struct stacks *stacks = &writer->profile->stacks;
    struct stack_map map = {&writer->text->job, stacks, &writer->text->stacks, writer->names, writer->stacks};
    stack_map_begin(&map);
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count && job_ok(map.job); stack++) {
        if (!used[stack])
            continue;
        size_t length;
        const prof_id *frames = stack_run(stacks, stack, &length);
        for (size_t i = 0; i < length; i++)
            if (!writer->names[frames[i]])
                writer->names[frames[i]] = name_of(writer, frames[i]) + 1;
        struct hashed_run *run = stack_map_add(&map, stack);
        if (stack_parent(stacks, stack) < STACK_ROOTS)
            run->frames[0] = as_root(writer, run->frames[0], length == 1);
    }
    stack_map_end(&map);
    prof_id none = as_root(writer, 0, true);
    writer->stacks[STACK_EMPTY] = writer->stacks[STACK_EMPTY_TRUNCATED] =
        stacks_add(map.job, map.to, &none, 1, false) + 1;
}

static bool sum_by_text(struct writer *writer, struct weight weight)
{
    const struct stacks *stacks = &writer->profile->stacks;
    const struct row *rows = weight.kind->rows.items;
    uint8_t *used = mem_new(writer->job, stacks->nodes.count, 1);
    if (!used)
        return false;
    for (size_t i = 0; i < weight.kind->rows.count; i++)
        used[rows[i].stack] = true;
    stacks_mark_parents(stacks, used);
    name_stacks(writer, used);
    mem_free(used);
    job_join(writer->job, &writer->text->job);
    size_t count = writer->text->stacks.nodes.count;
    prof_id base_key = diff_key(writer->profile);
    if (!job_ok(writer->job) || !vec_extend(writer->job, &writer->values, count) ||
        !vec_extend(writer->job, &writer->base_values, base_key == NO_ID ? 0 : count))
        return false;
    for (size_t i = 0; i < weight.kind->rows.count; i++) {
        enum side side = diff_side(writer->profile, base_key, &rows[i]);
        int64_t value = side == BASE ? -rows[i].values[weight.role] : rows[i].values[weight.role];
        (side == BASE ? writer->base_values.items
                      : writer->values.items)[writer->stacks[rows[i].stack] - 1] += value;
        writer->sums[side] += value;
    }
    return true;
}

static int64_t base_value_of(const struct writer *writer, prof_id stack)
{
    return writer->base_values.count ? writer->base_values.items[stack] : 0;
}

/* Rounds the running sum, not each line, so that the lines below any frame add up to within 1. */
static int64_t next_base_value(struct writer *writer, prof_id stack)
{
    if (!writer->scales)
        return base_value_of(writer, stack);
    int64_t before = writer->base_written;
    writer->base_seen += writer->base_values.items[stack];
    long double scaled = (long double)writer->base_seen * writer->scaled_base / writer->sums[BASE] + 0.5L;
    writer->base_written = scaled < writer->scaled_base ? (int64_t)scaled : writer->scaled_base;
    return writer->base_written - before;
}

/* Only counts that are all positive have shares. */
static bool can_scale(const struct writer *writer)
{
    for (size_t i = 0; i < writer->base_values.count; i++)
        if (writer->base_values.items[i] < 0 || writer->values.items[i] < 0)
            return false;
    return writer->sums[BASE] > 0 && writer->sums[NEW] > 0;
}

/* There is room for it. */
static void add_count(const struct writer *writer, int64_t count, byte_vec *text)
{
    text->count += text_decimal((char *)text->items + text->count, count, writer->scale);
}

static int token_byte(struct span name, uint32_t token, size_t at)
{
    return at < name.length ? (uint8_t)name.text[at] : at > name.length ? -1 : token & 1 ? ';' : ' ';
}

static int compare_names(const void *first, const void *second, void *text)
{
    return span_compare(model_text(text, *(const uint32_t *)first / 2),
                        model_text(text, *(const uint32_t *)second / 2));
}

static int compare_tokens(const void *first, const void *second, void *text)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    struct span x = model_text(text, a / 2), y = model_text(text, b / 2);
    size_t common = MIN(x.length, y.length);
    int order = memcmp(x.text, y.text, common);
    order = order ? order : token_byte(x, a, common) - token_byte(y, b, common);
    return order ? order : COMPARE(x.length, y.length);
}

/* A name's two tokens lie side by side unless another name goes on from it with a byte below ';'. */
static void sort_tokens(prof_profile *text, uint32_t *tokens, size_t count)
{
    for (uint32_t name = 0; name < count / 2; name++)
        tokens[name] = name * 2;
    qsort_r(tokens, count / 2, sizeof *tokens, compare_names, text);
    for (size_t i = count; i-- > 0;)
        tokens[i] = tokens[i / 2] + i % 2;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct span stem = model_text(text, tokens[first] / 2);
        for (end += 2; end < count; end += 2) {
            struct span name = model_text(text, tokens[end] / 2);
            if (!span_has_prefix(name, stem) || (uint8_t)name.text[stem.length] > ';')
                break;
        }
        if (end - first > 2)
            qsort_r(tokens + first, end - first, sizeof *tokens, compare_tokens, text);
    }
}

static bool rank_tokens(struct writer *writer)
{
    size_t count = writer->text->strings.count * 2;
    uint32_t *sorted = mem_new(writer->job, count, sizeof *sorted);
    writer->ranks = mem_new(writer->job, count, sizeof *writer->ranks);
    writer->is_prefix = mem_new(writer->job, count / 2, sizeof *writer->is_prefix);
    if (job_ok(writer->job)) {
        sort_tokens(writer->text, sorted, count);
        for (uint32_t rank = 0; rank < count; rank++) {
            struct span name = model_text(writer->text, sorted[rank] / 2);
            struct span next = model_text(writer->text, rank + 1 < count ? sorted[rank + 1] / 2 : 0);
            bool is_prefix = !(sorted[rank] & 1) && next.length > name.length &&
                             next.text[name.length] == ' ' && memcmp(name.text, next.text, name.length) == 0;
            writer->ranks[sorted[rank]] = rank;
            writer->is_prefix[sorted[rank] / 2] |= is_prefix;
            writer->has_prefixes |= is_prefix;
        }
    }
    mem_free(sorted);
    return job_ok(writer->job);
}

/* Writes the names that a visit adds, each with the byte that follows it. */
static void add_run_text(struct writer *writer, struct stack_visit visit, int64_t base_value, byte_vec *text)
{
    size_t length;
    const prof_id *run = stack_run(&writer->text->stacks, visit.stack, &length);
    for (size_t i = 0; i < length; i++) {
        struct span name = model_text(writer->text, run[i]);
        if (!vec_reserve(writer->job, text, name.length + 1 + SIDES * DECIMAL_SIZE))
            return;
        memcpy(text->items + text->count, name.text, name.length);
        text->count += name.length;
        text->items[text->count++] = visit.ends && i + 1 == length ? ' ' : ';';
    }
    if (visit.ends && writer->base_values.count) {
        add_count(writer, base_value, text);
        text->items[text->count++] = ' ';
    }
    if (visit.ends)
        add_count(writer, writer->values.items[visit.stack], text);
}

static int compare_visits(struct writer *writer, struct stack_visit a, struct stack_visit b)
{
    writer->buffers[0].count = writer->buffers[1].count = 0;
    add_run_text(writer, a, base_value_of(writer, a.stack), &writer->buffers[0]);
    add_run_text(writer, b, base_value_of(writer, b.stack), &writer->buffers[1]);
    return span_compare(span_of_bytes(&writer->buffers[0]), span_of_bytes(&writer->buffers[1]));
}

/* Moves each line whose count takes part in its order past those that belong before it. */
static void order_by_counts(struct stack_visit *siblings, size_t count, void *user)
{
    const struct writer *writer = user;
    for (size_t i = count, length; i-- > 0;) {
        struct stack_visit visit = siblings[i];
        const prof_id *run = stack_run(&writer->text->stacks, visit.stack, &length);
        if (!visit.ends || !writer->is_prefix[run[length - 1]])
            continue;
        size_t low = i + 1;
        for (size_t high = count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (compare_visits(user, siblings[middle], visit) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        memmove(siblings + i, siblings + i + 1, (low - i - 1) * sizeof visit);
        siblings[low - 1] = visit;
    }
}

static void look_ahead(const struct writer *writer, const struct stack_visit *next, size_t left)
{
    visits_look_ahead(&writer->text->stacks, next, left);
    if (left <= 4)
        return;
    size_t length;
    prefetch(&writer->values.items[next[4].stack]);
    const prof_id *run = stack_run(&writer->text->stacks, next[2].stack, &length);
    for (size_t i = 0; i < length; i++)
        prefetch_all(model_text(writer->text, run[i]).text, 128);
}

/* A first name can start like a zip file or compressed data. An empty line before it keeps the file text. */
static void write_line(struct writer *writer, prof_sink *sink, struct span line)
{
    if (!writer->has_written && unpack_decoder_for_head(line))
        sink_write(sink, "\n", 1);
    writer->has_written = true;
    sink_write(sink, line.text, line.length);
}

static void write_lines(struct writer *writer, prof_sink *sink)
{
    struct job *job = writer->job;
    const struct stacks *stacks = &writer->text->stacks;
    uint8_t *wanted = mem_new(job, stacks->nodes.count, 1);
    visit_vec visits = {0};
    VEC(size_t) starts = {0}; /* by level: where its text begins in the line */
    for (size_t stack = 0; wanted && stack < stacks->nodes.count; stack++)
        wanted[stack] = writer->values.items[stack] || base_value_of(writer, (prof_id)stack);
    if (wanted && vec_extend(job, &starts, 1))
        stacks_walk(job, stacks, wanted,
                    &(struct visit_order){writer->text->strings.count, writer->ranks,
                                          writer->has_prefixes ? order_by_counts : NULL, writer},
                    &visits);

    byte_vec *line = &writer->buffers[0];
    for (size_t i = 0; i < visits.count && job_ok(job); i++) {
        struct stack_visit visit = visits.items[i];
        look_ahead(writer, visits.items + i, visits.count - i);
        starts.count = (stack_depth(stacks, visit.stack) - 1) / RUN_LENGTH + 1;
        line->count = starts.items[starts.count - 1];
        int64_t base_value = visit.ends ? next_base_value(writer, visit.stack) : 0;
        add_run_text(writer, visit, base_value, line);
        if (!visit.ends)
            vec_push(job, &starts, line->count);
        else if ((base_value || writer->values.items[visit.stack]) && vec_push(job, line, '\n'))
            write_line(writer, sink, span_of_bytes(line));
    }
    vec_free(&starts);
    vec_free(&visits);
    mem_free(wanted);
}

/* Most tools take a comment for a stack, so it is there only where a later merge could count the file twice.
 */
static void write_origins(prof_sink *sink, const prof_profile *profile)
{
    for (size_t i = 0; i < profile->facts.count && profile->header.written_among_inputs; i++) {
        const struct fact *fact = &profile->facts.items[i];
        if (fact->type == FACT_ORIGIN || fact->type == FACT_LENGTH || fact->type == FACT_FILTERED ||
            fact->type == FACT_MERGED)
            sink_printf(sink, "# %s\n", model_text(profile, fact->mark).text);
    }
}

prof_status collapsed_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct job *job = sink->job;
    struct weight weight = weight_to_write(sink, profile);
    struct writer writer = {
        .job = job,
        .profile = profile,
        .annotate = options->annotate,
        .scale = weight_column(weight)->scale,
        .text = model_new(job, INTAKE_EVERYTHING),
        .names = mem_new(job, profile->frames.count, sizeof *writer.names),
        .stacks = mem_new(job, profile->stacks.nodes.count, sizeof *writer.stacks),
    };
    if (job_ok(job) && sum_by_text(&writer, weight) && rank_tokens(&writer)) {
        writer.scales = !options->no_scale && can_scale(&writer);
        double ratio = work_ratio(profile, weight.kind, options);
        writer.scaled_base =
            ratio ? (int64_t)MIN((double)writer.sums[BASE] * ratio + 0.5, 9e18) : writer.sums[NEW];
        write_lines(&writer, sink);
        write_origins(sink, profile);
    }
    prof_profile_free(writer.text);
    mem_free(writer.names);
    mem_free(writer.stacks);
    mem_free(writer.ranks);
    mem_free(writer.is_prefix);
    vec_free(&writer.values);
    vec_free(&writer.base_values);
    vec_free(&writer.buffers[0]);
    vec_free(&writer.buffers[1]);
    return job_status(job);
}
