/* What must hold for the events of any input: the cursor, the tables, the cut and the archive all agree. */
#include <stdlib.h>

#include "core/index.h"
#include "fuzz.h"

enum { MOST_PARTS = 24, DEEPEST = 5, MOST_VALUES = 20000 };

/* A hash of the values that the public calls give, which see more of a constant than a table shows. */
struct walk {
    prof_events *events;
    uint64_t hash, values, count;
};

static void mix(struct walk *walk, const void *bytes, size_t length)
{
    walk->hash = XXH3_64bits_withSeed(bytes, length, walk->hash);
}

static void walk_value(struct walk *walk, const prof_value *value, unsigned depth)
{
    prof_value parts[MOST_PARTS];
    size_t length;
    mix(walk, &value->sort, sizeof value->sort);
    mix(walk, value->type->name, strlen(value->type->name));
    if (value->sort < PROF_SORT_STRUCT) {
        const char *text = prof_value_text(walk->events, value, &length);
        require(utf8_is_valid((struct span){text, length}) && !text[length], "a value's text is not UTF-8");
        mix(walk, text, length);
        return;
    }
    mix(walk, &value->count, sizeof value->count);
    size_t count = depth < DEEPEST ? prof_value_parts(walk->events, value, parts, MOST_PARTS) : 0;
    for (size_t i = 0; i < count && ++walk->values < MOST_VALUES; i++)
        walk_value(walk, &parts[i], depth + 1);
}

struct outcome {
    prof_status status;
    prof_error error;
    prof_buffer bytes;
    uint64_t hash, count;
};

static struct outcome walk_events(prof_context *context, prof_input input, const prof_options *options)
{
    struct outcome outcome = {0};
    struct walk walk = {0};
    outcome.status = prof_events_open(context, &input, 1, options, &walk.events, &outcome.error);
    for (prof_value event; walk.events && prof_events_next(walk.events, &event); walk.count++)
        walk_value(&walk, &event, 0);
    if (walk.events)
        outcome.status = prof_events_close(walk.events, &outcome.error);
    outcome.hash = walk.hash;
    outcome.count = walk.count;
    return outcome;
}

/* A table refuses several types, which is not the fault of a byte. */
static void check_outcome(const struct outcome *outcome)
{
    if (outcome->status == PROF_ERR_USAGE)
        check_message(NULL, outcome->error.message);
    else if (outcome->status != PROF_OK)
        check_refusal(outcome->status, &outcome->error);
    require(outcome->status == PROF_OK || !outcome->bytes.data, "an output is left after a failure");
}

static struct outcome write_events(prof_context *context, prof_input input, prof_options options,
                                   const char *format)
{
    struct outcome outcome = {0};
    prof_events_written written = {.size = sizeof written};
    options.format = format;
    outcome.status = prof_convert_events(context, &input, 1, prof_output_memory(&outcome.bytes), &options,
                                         &written, &outcome.error);
    outcome.count = written.events;
    check_outcome(&outcome);
    return outcome;
}

/* A copy is smaller than its original, so the same values can be past the ratio limit for it. */
static bool was_read(const struct outcome *outcome, const char *what)
{
    require(outcome->status == PROF_OK || outcome->status == PROF_ERR_LIMIT, "%s cannot be read: %s", what,
            outcome->error.message);
    return outcome->status == PROF_OK;
}

static prof_input input_of(const struct outcome *outcome)
{
    return prof_input_memory(outcome->bytes.data, outcome->bytes.length);
}

static uint64_t hash_of_samples(prof_context *context, prof_input input)
{
    prof_options options = {.size = sizeof options, .format = "collapsed", .lines = true};
    prof_buffer text = {0};
    prof_status status = prof_convert(context, &input, 1, prof_output_memory(&text), &options, NULL, NULL);
    uint64_t hash = status == PROF_OK ? XXH3_64bits(text.data, text.length) : 0;
    free(text.data);
    return hash;
}

static void check_copies(prof_context *context, prof_input input, prof_options options,
                         const struct outcome *original)
{
    const prof_options whole = {.size = sizeof whole, .events = "all", .keep_secrets = true, .strict = true};
    /* A blanked number reads as 0, and filters let a cut keep more than they let the cursor give. */
    bool is_exact = options.keep_secrets && !options.from && !options.where;
    /* A cut of our own JFR also keeps the events about its samples, which the cursor may not have looked at.
     */
    bool keeps_more = strcmp(options.events, "all") != 0 &&
                      span_has((struct span){input.data, input.length}, "profformat.");
    is_exact &= !keeps_more;
    options.depth = options.lines = 0;
    struct outcome cut = write_events(context, input, options, "jfr"), archive = {0};
    if (cut.status != PROF_OK) {
        require(keeps_more || cut.status == PROF_ERR_LIMIT || !original->count, "no cut: %s",
                cut.error.message);
        return;
    }
    struct outcome of_cut = walk_events(context, input_of(&cut), &whole);
    /* Two cuts of one chunk are refused when read together. */
    if (!strstr(of_cut.error.message, "count twice") && was_read(&of_cut, "a cut")) {
        require(of_cut.count == cut.count || !is_exact, "a cut lacks events that were said to be written");
        require(!is_exact || of_cut.hash == original->hash, "a cut has other values");
        archive = write_events(context, input, options, "pfz");
    }
    require(archive.status == PROF_OK || archive.status == PROF_ERR_LIMIT, "no archive: %s",
            archive.error.message);
    if (archive.bytes.data) {
        struct outcome of_archive = walk_events(context, input_of(&archive), &whole);
        if (was_read(&of_archive, "an archive"))
            require(of_archive.hash == of_cut.hash, "an archive has other values than the cut");
        uint64_t samples = hash_of_samples(context, input_of(&cut)),
                 again = hash_of_samples(context, input_of(&archive));
        require(!samples || !again || samples == again, "an archive has other samples than the cut");
    }
    free(cut.bytes.data);
    free(archive.bytes.data);
}

void check_events(prof_context *context, struct span file, struct control control)
{
    static const char *const on_main[] = {"thread=main.*", NULL}, *const by_path[] = {"box.size=2.*", NULL};
    static const prof_options presets[] = {
        {.events = "all", .keep_secrets = true},
        {.events = "all"},
        {.events = "Order", .keep_secrets = true, .lines = true, .depth = 3, .width = 60},
        {.events = "ExecutionSample"},
        {.events = "*,-Active*", .keep_secrets = true},
        {.events = "all", .from = "500ms", .to = "-100ms"},
        {.events = "all", .from = "1050ms"},
        {.events = "all", .where = on_main},
        {.events = "shop.*", .where = by_path},
    };
    static const char *const tables[EVENT_TABLES] = {"jsonl", "csv", "top"};
    prof_options options = presets[control.preset < COUNT_OF(presets) ? control.preset : 0];
    options.size = sizeof options;
    options.salvage = control.flags & CONTROL_SALVAGE;
    options.strict = control.flags & CONTROL_STRICT;
    prof_input input = prof_input_memory(file.text, file.length);
    struct outcome original = walk_events(context, input, &options);
    check_outcome(&original);
    const char *format = tables[control.writer % COUNT_OF(tables)];
    struct outcome table = write_events(context, input, options, format);
    require(!table.bytes.length || utf8_is_valid((struct span){table.bytes.data, table.bytes.length}),
            "%s is not UTF-8", format);
    if (original.status == PROF_OK && table.status == PROF_OK && format == tables[0]) {
        uint64_t lines = 0;
        for (size_t i = 0; i < table.bytes.length; i++)
            lines += ((const char *)table.bytes.data)[i] == '\n';
        require(lines == original.count, "JSON Lines has %llu lines for %llu events",
                (unsigned long long)lines, (unsigned long long)original.count);
    }
    free(table.bytes.data);
    if (original.status == PROF_OK)
        check_copies(context, input, options, &original);
}
