/* async-profiler's flame graph. Its data is one JavaScript call on each line, for each frame in preorder. */
#include <inttypes.h>

#include "formats/common/java.h"
#include "formats/common/tree.h"

/* Stacks that are turned over share nothing, so a small page could stand for any number of frames. */
enum { TYPES = 8, MOST_TURNED_FRAMES = 1 << 28 };

/* Type numbers have changed, but each type has kept its colour. */
static const struct {
    const char *colour;
    prof_frame_type type;
} palette[TYPES] = {
    {"[0xb2e1b2,", PROF_FRAME_INTERPRETED}, {"[0x50e150,", PROF_FRAME_JIT},
    {"[0x50cccc,", PROF_FRAME_INLINED},     {"[0xe15a5a,", PROF_FRAME_NATIVE},
    {"[0xc8c83c,", PROF_FRAME_CPP},         {"[0xe17d00,", PROF_FRAME_KERNEL},
    {"[0xcce880,", PROF_FRAME_C1},          {"[0x50bebe,", PROF_FRAME_INLINED},
};

struct reader {
    prof_profile *profile;
    struct job *job;
    struct tree tree;
    prof_id title, units;
    bool reversed, inverted, compares, in_pool, ended;
    prof_frame_type types[TYPES];
    size_t type_count;
    id_vec names;
    byte_vec name, literal; /* the pool's last name; the last string that was parsed */
    int64_t level, width;   /* of the last frame */
};

/* Takes a string in single quotes into `literal`. */
static bool take_literal(struct reader *reader, struct span *text)
{
    reader->literal.count = 0;
    if (!span_skip(text, "'"))
        return false;
    while (text->length && !span_starts(*text, "'")) {
        size_t escape = span_starts(*text, "\\\\") || span_starts(*text, "\\'");
        vec_push(reader->job, &reader->literal, (uint8_t)text->text[escape]);
        *text = span_from(*text, escape + 1);
    }
    return span_skip(text, "'");
}

/* Past the first name, one character gives the length of the prefix shared with the name before. */
static bool take_name(struct reader *reader, struct span line)
{
    if (!take_literal(reader, &line))
        return false;
    struct span text = span_of_bytes(&reader->literal);
    if (reader->names.count) {
        if (!text.length || (uint8_t)text.text[0] < ' ')
            return false;
        reader->name.count = MIN(reader->name.count, (size_t)((uint8_t)text.text[0] - ' '));
        text = span_from(text, 1);
    }
    bytes_add(reader->job, &reader->name, text);
    return vec_push(reader->job, &reader->names, model_string(reader->profile, span_of_bytes(&reader->name)));
}

static bool add_node(struct reader *reader, prof_id name, int64_t type)
{
    prof_frame frame = {.type = type < TYPES ? (uint16_t)reader->types[type] : PROF_FRAME_UNKNOWN};
    struct tree_node node = {.values = {reader->width}};
    if (reader->level) {
        uint32_t flags = java_flags(model_text(reader->profile, name), frame.type);
        frame.function = model_function(reader->profile, (prof_function){.name = name, .flags = flags});
        node.frame = model_frame(reader->profile, frame);
    }
    return tree_add_at(&reader->tree, (size_t)reader->level, node) != NO_ID;
}

/*
 * Version 2 has f(level, left, width, type, 'name'). Later ones have f(key, level, left, width); u(key,
 * width) for a child; and n(key, width) for a sibling. There a width that is left out is the one before.
 */
static bool take_call(struct reader *reader, char function, struct span text)
{
    int64_t numbers[8] = {0};
    size_t count = 0;
    do {
        size_t digits = 0;
        while (digits < text.length && is_digit(text.text[digits]))
            digits++;
        if (!digits)
            break;
        if (count == COUNT_OF(numbers) || !span_to_count((struct span){text.text, digits}, &numbers[count++]))
            return false;
        text = span_from(text, digits);
    } while (span_skip(&text, ","));

    if (!reader->names.count) {
        reader->level = numbers[0];
        reader->width = numbers[2];
        return count == 4 && take_literal(reader, &text) && span_ends(text, ")") &&
               add_node(reader, model_string(reader->profile, span_of_bytes(&reader->literal)), numbers[3]);
    }
    int64_t width = numbers[function == 'f' ? 3 : 1];
    size_t name = (size_t)numbers[0] / TYPES;
    reader->width = width ? width : reader->width;
    reader->level = function == 'f' ? numbers[1] : reader->level + (function == 'u');
    return span_starts(text, ")") && (function != 'f' || count >= 3) && name < reader->names.count &&
           add_node(reader, reader->names.items[name], numbers[0] % TYPES);
}

static void take_setting(struct reader *reader, struct span line)
{
    struct span value;
    if (span_skip(&line, "<h1>") && span_take(&line, '<', &value)) {
        reader->title = model_string(reader->profile, value);
    } else if (span_starts(line, "[0x") && reader->type_count < TYPES) {
        for (size_t i = 0; i < TYPES; i++)
            if (span_starts(line, palette[i].colour))
                reader->types[reader->type_count] = palette[i].type;
        reader->type_count++;
    } else if (span_skip(&line, "let ") || span_skip(&line, "var ") || span_skip(&line, "const ")) {
        reader->reversed |= span_starts(line, "reverse =") && span_ends(line, "true;");
        reader->inverted |= span_starts(line, "inverted =") && span_ends(line, "true;");
        reader->compares |= span_starts(line, "maxdiff =") && !span_has(line, "-");
        reader->in_pool = span_is(line, "cpool = [");
        if (span_starts(line, "units =") && span_take(&line, '\'', &value) && span_take(&line, '\'', &value))
            reader->units = model_string(reader->profile, span_after_last(value, '/'));
    }
}

static bool take_line(struct reader *reader, struct span line)
{
    /* Another page after this one would go unread. */
    if (!line.length || reader->ended)
        return !span_starts(line, "<!DOCTYPE");
    if (reader->in_pool) {
        reader->in_pool = !span_starts(line, "]");
        return !reader->in_pool || take_name(reader, line);
    }
    if (line.length > 2 && line.text[0] && strchr("fun", line.text[0]) && line.text[1] == '(' &&
        is_digit(line.text[2]))
        return take_call(reader, line.text[0], span_from(line, 2));
    if (!reader->tree.nodes.count) {
        take_setting(reader, line);
        return true;
    }
    reader->ended =
        span_starts(line, "search(") || span_starts(line, "render(") || span_starts(line, "</script");
    return reader->ended || span_starts(line, "d=");
}

/* Only a page that states its units shows whether its widths are counts or totals. */
static struct kind *choose_kind(struct reader *reader, prof_column_role *role)
{
    static const struct {
        const char *title, *kind, *unit;
    } kinds[] = {{"CPU profile", "cpu", "ns"},
                 {"Wall clock profile", "wall", "ns"},
                 {"Allocation profile", "alloc", "bytes"},
                 {"Lock profile", "lock", "ns"},
                 {NULL, "time", "ns"},
                 {NULL, "space", "bytes"}};
    prof_profile *profile = reader->profile;
    struct span units = model_text(profile, reader->units);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool titled = kinds[i].title && span_is(model_text(profile, reader->title), kinds[i].title);
        *role = span_is(units, kinds[i].unit) ? PROF_TOTAL : PROF_COUNT;
        if (*role == PROF_TOTAL ? kinds[i].title && !titled : !titled || !span_is(units, "samples"))
            continue;
        struct kind *kind = model_bare_kind(profile, span_of(kinds[i].kind));
        if (kind)
            model_usual_column(profile, kind, *role,
                               *role == PROF_COUNT    ? NULL
                               : span_is(units, "ns") ? "nanoseconds"
                                                      : "bytes");
        return kind;
    }
    *role = PROF_COUNT;
    return model_unnamed_kind(profile);
}

static bool is_thread_frame(const prof_profile *profile, prof_id frame)
{
    struct span name =
        model_text(profile, profile->functions.items[profile->frames.items[frame].function].name);
    return span_starts(name, "[") && span_has(name, "tid=");
}

/* A thread's frame stays at the root of a reversed graph. */
static void turn_over(struct reader *reader)
{
    prof_profile *profile = reader->profile;
    uint64_t frames = 0;
    for (size_t i = 0; i < reader->tree.nodes.count; i++)
        frames += reader->tree.nodes.items[i].values[0]
                      ? stack_depth(&profile->stacks, reader->tree.nodes.items[i].stack)
                      : 0;
    if (frames > MOST_TURNED_FRAMES)
        job_fail(reader->job, PROF_ERR_LIMIT, "a reversed graph has more than %d frames in its stacks",
                 MOST_TURNED_FRAMES);
    id_vec path = {0};
    for (size_t i = 0; i < reader->tree.nodes.count && job_ok(reader->job); i++) {
        struct tree_node *node = &reader->tree.nodes.items[i];
        if (!node->values[0] || !stack_get_frames(reader->job, &profile->stacks, node->stack, &path))
            continue;
        size_t kept = path.count && is_thread_frame(profile, path.items[0]);
        reverse_ids(path.items + kept, path.count - kept);
        node->stack = model_stack(profile, path.items, path.count, false);
    }
    vec_free(&path);
}

static void add_samples(struct reader *reader)
{
    int64_t excess[TREE_VALUES] = {0};
    tree_subtract_children(&reader->tree, excess);
    if (excess[0])
        job_fail(reader->job, PROF_ERR_CORRUPT, "a frame is narrower than the frames that it calls");
    if (!tree_resolve(&reader->tree))
        return;
    if (reader->reversed || reader->inverted)
        turn_over(reader);
    if (reader->inverted)
        job_warn(reader->job,
                 "the page hangs from the top, so its stacks were taken as reversed and turned back; if "
                 "it was made with the converter's option inverted, use `reverse`");
    if (reader->compares)
        model_report_loss(reader->profile, "the page is a comparison, and only its newer profile was read");
    prof_column_role role;
    struct kind *kind = choose_kind(reader, &role);
    if (kind)
        tree_add_samples(&reader->tree, 0, kind, role);
}

static prof_status read_page(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {.profile = profile, .job = job, .tree.profile = profile};
    check_line_ends(source);
    for (struct span line; job_ok(job) && source_line(source, &line);)
        if (!take_line(&reader, span_trim(line)))
            job_fail_line(job, source->ended ? PROF_ERR_TRUNCATED : PROF_ERR_CORRUPT, source->line,
                          "'%.*s' does not fit the flame graph's data", SPAN_ARGS(line));
    if (!reader.ended)
        job_fail_line(job, PROF_ERR_TRUNCATED, source->line, "the page is cut short");
    if (job_met_damage(job) && options->salvage && reader.tree.nodes.count) {
        job_recover(job);
        model_report_loss(profile,
                          "the frames from line %" PRIu64
                          " on are lost, and their samples count for their callers",
                          source->line);
    }
    if (job_ok(job))
        add_samples(&reader);
    profile->header.producer = model_cstring(profile, "async-profiler");
    tree_free(&reader.tree);
    vec_free(&reader.names);
    vec_free(&reader.name);
    vec_free(&reader.literal);
    return job_status(job);
}

static unsigned probe_page(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    if (!span_starts(span_trim(text), "<"))
        return 0;
    return span_has(text, "function f(key, level,") || span_has(text, "function f(level,") ? BID_STRUCTURE
                                                                                           : 0;
}

const prof_format format_async_profiler_html = {
    .name = "async-profiler-html",
    .description = "async-profiler's flame graph page",
    .flags = PROF_FORMAT_CONVERTED,
    .probe = probe_page,
    .read = read_page,
};
