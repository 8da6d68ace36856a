#include "models.h"

#include <inttypes.h>

#include "model/units.h"

struct line {
    char *key;
    int64_t values[2];
};

struct teller {
    const prof_profile *profile;
    unsigned facets;
    FILE *out;
};

static void tell_span(const struct teller *teller, struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((uint8_t)text.text[i] < ' ' || text.text[i] == '\\')
            fprintf(teller->out, "\\%02x", text.text[i]);
        else
            putc_unlocked(text.text[i], teller->out);
}

/* These two leave out what is empty. */
static void tell_string(const struct teller *teller, const char *name, prof_id string)
{
    if (string)
        fprintf(teller->out, " %s=", name);
    tell_span(teller, model_text(teller->profile, string));
}

static void tell_number(const struct teller *teller, const char *name, int64_t number)
{
    if (number)
        fprintf(teller->out, " %s=%" PRId64, name, number);
}

static void tell_mapping(const struct teller *teller, prof_id id)
{
    const prof_mapping *mapping = &teller->profile->mappings.items[id];
    tell_string(teller, "binary", mapping->file);
    tell_string(teller, "build", mapping->build_id);
    tell_number(teller, "start", (int64_t)mapping->start);
    tell_number(teller, "limit", (int64_t)mapping->limit);
    tell_number(teller, "offset", (int64_t)mapping->file_offset);
    tell_number(teller, "has", mapping->flags);
}

static void tell_frame(const struct teller *teller, prof_id id)
{
    const prof_frame *frame = &teller->profile->frames.items[id];
    const prof_function *function = &teller->profile->functions.items[frame->function];
    unsigned facets = teller->facets;
    char buffer[FRAME_NAME_SIZE];
    tell_span(teller, model_frame_name(teller->profile, frame, buffer));
    if (facets & LINES)
        tell_number(teller, "line", frame->line);
    if (facets & FILES) {
        tell_string(teller, "file", function->file);
        tell_number(teller, "start_line", function->start_line);
        tell_number(teller, "column", frame->column);
    }
    if (facets & ADDRESSES) {
        tell_string(teller, "system_name", function->system_name);
        tell_number(teller, "address", (int64_t)frame->address);
        tell_number(teller, "flags", frame->flags);
        tell_mapping(teller, frame->mapping);
    }
    if ((facets & EVERY_BIT) || ((facets & JAVA) && (function->flags & PROF_FUNCTION_JAVA))) {
        tell_string(teller, "signature", function->signature);
        tell_number(teller, "bci", frame->bytecode_index);
        tell_number(teller, "type", frame->type);
        tell_number(teller, "function_flags", function->flags);
    }
    if (facets & EVERY_BIT)
        tell_string(teller, "library", function->library);
}

static void tell_labels(const struct teller *teller, prof_id set)
{
    size_t count;
    const prof_label *labels = model_label_set(teller->profile, set, &count);
    for (size_t i = 0; i < count; i++) {
        fputs(" |", teller->out);
        tell_string(teller, "key", labels[i].key);
        tell_string(teller, "text", labels[i].text);
        tell_number(teller, "number", labels[i].number);
        /* pprof takes the key for the unit of a number that has none. */
        tell_string(teller, "unit", labels[i].unit == labels[i].key ? 0 : labels[i].unit);
        if (teller->facets & EVERY_BIT)
            tell_number(teller, "origin", labels[i].origin);
    }
}

static char *key_of(struct teller teller, char **frame_texts, const prof_sample *sample, int64_t length)
{
    char *key;
    size_t size;
    prof_id frames[256];
    size_t depth = prof_get_stack(teller.profile, sample->stack, frames, COUNT_OF(frames));
    assert_true(depth <= COUNT_OF(frames));
    teller.out = open_memstream(&key, &size);
    if ((teller.facets & TRUNCATION) && prof_is_truncated(teller.profile, sample->stack))
        fputs("...;", teller.out);
    for (size_t i = 0; i < depth; i++) {
        fputs(i ? ";" : "", teller.out);
        fputs(frame_texts[frames[i]], teller.out);
    }
    fputs(depth ? "" : NO_STACK_NAME, teller.out);
    if (teller.facets & LABELS)
        tell_labels(&teller, sample->labels);
    if (teller.facets & TIMES)
        tell_number(&teller, "time", sample->time);
    if (teller.facets & LENGTHS)
        tell_number(&teller, "length", length);
    fclose(teller.out);
    return key;
}

/* What a column's values are multiplied by when they are told. */
static int64_t unit_factor(const struct teller *teller, const struct column *column)
{
    return teller->facets & UNITS ? 1 : unit_parse(model_text(teller->profile, column->unit)).size;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(((const struct line *)a)->key, ((const struct line *)b)->key);
}

/* Tells the roles from `first` to `last`, and frees the lines. Unless `in_order`, equal ones are summed. */
static void tell_lines(const struct teller *teller, const struct kind *kind, struct line *lines, size_t count,
                       int first, int last, bool in_order)
{
    if (!in_order)
        qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count; free(lines[i++].key)) {
        const int64_t *values = lines[i].values;
        if (!in_order && i + 1 < count && !compare_lines(&lines[i], &lines[i + 1])) {
            lines[i + 1].values[PROF_COUNT] += values[PROF_COUNT];
            lines[i + 1].values[PROF_TOTAL] += values[PROF_TOTAL];
        } else if (values[first] || values[last] || (teller->facets & EVERY_BIT)) {
            fprintf(teller->out, "  %s ->", lines[i].key);
            for (int role = first; role <= last; role++) {
                char value[DECIMAL_SIZE];
                text_decimal(value, values[role] * unit_factor(teller, &kind->columns[role]),
                             teller->facets & FRACTIONS ? kind->columns[role].scale : 0);
                fprintf(teller->out, " %s", value);
            }
            fputc('\n', teller->out);
        }
    }
}

static void tell_samples(const struct teller *teller, char **frame_texts, const struct kind *kind, int first,
                         int last)
{
    struct line *lines = calloc(kind->rows.count + kind->times.count + 1, sizeof *lines);
    bool timed = kind->times.count && (teller->facets & TIMES), exact = teller->facets & EVERY_BIT;
    size_t count = 0;
    for (; (exact || !timed) && count < kind->rows.count; count++) {
        struct row row = kind->rows.items[count];
        lines[count] = (struct line){key_of(*teller, frame_texts, &(prof_sample){row.stack, row.labels}, 0),
                                     {row.values[0], row.values[1]}};
    }
    tell_lines(teller, kind, lines, count, first, last, false);
    struct sample_reader reader = samples_begin(kind);
    count = 0;
    for (prof_sample sample; timed && samples_next(&reader, &sample);)
        lines[count++] = (struct line){key_of(*teller, frame_texts, &sample, samples_length(&reader)),
                                       {sample.values[0], sample.values[1]}};
    tell_lines(teller, kind, lines, count, first, last, exact);
    free(lines);
}

static void tell_kind(const struct teller *teller, const struct kind *kind)
{
    tell_string(teller, "kind", kind->name);
    if (teller->facets & RATES) {
        tell_number(teller, "period", kind->period * unit_factor(teller, &kind->columns[PROF_TOTAL]));
        tell_number(teller, "mixed_rates", kind->mixed_rates);
    }
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *column = &kind->columns[role];
        tell_string(teller, role == PROF_COUNT ? "count" : "total", column->name);
        if (unit_factor(teller, column) == 1)
            tell_string(teller, "unit", column->unit);
        else
            fputs(" unit=nanoseconds", teller->out);
        if (teller->facets & HEADER) {
            tell_number(teller, "scale", column->scale);
            tell_number(teller, "position", column->position);
        }
    }
    fputc('\n', teller->out);
}

static void tell_header(const struct teller *teller)
{
    const prof_profile *profile = teller->profile;
    const struct header *header = &profile->header;
    if (teller->facets & START) {
        tell_number(teller, "start", header->start);
        tell_number(teller, "duration", header->duration);
    }
    if (teller->facets & HEADER) {
        tell_number(teller, "end", header->end);
        tell_string(teller, "producer", header->producer);
        tell_string(teller, "period_type", header->period_type);
        tell_string(teller, "period_unit", header->period_unit);
        tell_number(teller, "period", header->period);
        tell_string(teller, "drop", header->drop_frames);
        tell_string(teller, "keep", header->keep_frames);
        tell_string(teller, "doc", header->doc_url);
        tell_string(teller, "default", header->default_column);
        tell_number(teller, "other_events", (int64_t)header->other_events);
        tell_number(teller, "inputs", header->inputs);
    }
    fputc('\n', teller->out);
    for (size_t i = 0; (teller->facets & COMMENTS) && i < profile->comments.count; i++) {
        tell_string(teller, "comment", profile->comments.items[i]);
        fputc('\n', teller->out);
    }
    for (prof_id id = 1; (teller->facets & ADDRESSES) && id < profile->mappings.count; id++) {
        tell_mapping(teller, id);
        fputc('\n', teller->out);
    }
}

static void tell_tracks(const struct teller *teller)
{
    for (size_t i = 0; (teller->facets & TRACKS) && i < teller->profile->tracks.count; i++) {
        const struct track *track = &teller->profile->tracks.items[i];
        for (size_t at = 0; at < track->points.count; at++) {
            tell_string(teller, "track", track->name);
            tell_string(teller, "source", track->source);
            tell_number(teller, "time", track->points.items[at].time);
            tell_number(teller, "length", track->points.items[at].length);
            tell_number(teller, "value", track->points.items[at].value);
            tell_string(teller, "cause", track->points.items[at].cause);
            fputc('\n', teller->out);
        }
    }
}

/* Leaves out origins, which a read can add, and mixed rates, which are told with their kind. */
static void tell_facts(const struct teller *teller)
{
    for (size_t i = 0; (teller->facets & FACTS) && i < teller->profile->facts.count; i++) {
        const struct fact *fact = &teller->profile->facts.items[i];
        if (fact->type == FACT_ORIGIN)
            continue;
        tell_number(teller, "fact", fact->type);
        tell_string(teller, "kind", fact->kind);
        tell_string(teller, "subject", fact->subject);
        tell_number(teller, "first", fact->values[0]);
        tell_number(teller, "second", fact->values[1]);
        fputc('\n', teller->out);
    }
}

static int compare_kinds(const void *a, const void *b, void *profile)
{
    return span_compare(model_text(profile, (*(struct kind *const *)a)->name),
                        model_text(profile, (*(struct kind *const *)b)->name));
}

const char *describe(const prof_profile *profile, unsigned facets)
{
    struct teller teller = {profile, facets};
    char *text, **frame_texts = own(calloc(profile->frames.count, sizeof *frame_texts));
    size_t length, count = profile->kinds.count, chosen;
    for (prof_id id = 1; id < profile->frames.count; id++) {
        teller.out = open_memstream(&text, &length);
        tell_frame(&teller, id);
        fclose(teller.out);
        frame_texts[id] = own(text);
    }
    teller.out = open_memstream(&text, &length);
    tell_header(&teller);
    tell_tracks(&teller);
    tell_facts(&teller);
    struct kind **kinds =
        memcpy(own(calloc(count, sizeof *kinds)), profile->kinds.items, count * sizeof *kinds);
    prof_column_role role;
    if (!(facets & KINDS)) {
        assert_int_equal(prof_choose_weight(profile, OPTIONS(.format = "collapsed"), &chosen, &role, NULL),
                         PROF_OK);
        tell_samples(&teller, frame_texts, kinds[chosen], (int)role, (int)role);
    } else if (!(facets & HEADER)) {
        qsort_r(kinds, count, sizeof *kinds, compare_kinds, (void *)profile);
    }
    for (size_t i = 0; (facets & KINDS) && i < count; i++) {
        if (!kinds[i]->columns[PROF_COUNT].magnitude && !kinds[i]->columns[PROF_TOTAL].magnitude &&
            !(facets & HEADER))
            continue;
        tell_kind(&teller, kinds[i]);
        tell_samples(&teller, frame_texts, kinds[i], PROF_COUNT, PROF_TOTAL);
    }
    fclose(teller.out);
    return own(text);
}

void assert_same_text(const char *expected, const char *actual, const char *what, uint64_t seed)
{
    size_t at = 0, line = 0;
    for (; expected[at] && expected[at] == actual[at]; at++)
        line = expected[at] == '\n' ? at + 1 : line;
    line = at > line + 200 ? at - 200 : line;
    if (expected[at] != actual[at])
        fail_msg("%s, seed %" PRIu64 ":\nexpected %.*s\n but got %.*s", what, seed,
                 (int)MIN(strcspn(expected + line, "\n"), 400), expected + line,
                 (int)MIN(strcspn(actual + line, "\n"), 400), actual + line);
}
