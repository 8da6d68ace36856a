/* The targets: one for each reader in the format table, `events`, `detect` and `rules`. */
#include <stdlib.h>

#include "core/context.h"
#include "examples.h"
#include "fuzz.h"
#include "rules/rules.h"
#include "wrappers.h"

enum { MEMORY_LIMIT = 64 << 20, UNPACKED_LIMIT = 256 << 10, EXPANDED_LIMIT = 2000, PIECE_SIZE = 7 };

static prof_context *context;
static const prof_format *reader; /* NULL for the two other targets */
static bool fuzzing_rules, fuzzing_events;
static struct examples examples; /* to try rules on */
static const prof_format *writers[UINT8_MAX];
static size_t writer_count;

static const char *const on_main_thread[] = {"thread=main.*", NULL};
static const prof_options presets[] = {
    {0},
    {.names = PROF_NAMES_STABLE, .labels = "all", .annotate = true},
    {.names = PROF_NAMES_RAW, .no_times = true, .labels = "none", .no_class = true},
    {.lines = true, .bci = true, .simple = true, .thread_roots = true, .mark_truncated = true},
    {.dot = true, .no_hidden = true, .reverse = true, .skip = 1, .depth = 17, .roots = "pool,source"},
    {.min_width = 10, .weight = PROF_WEIGHT_COUNT},
    {.as_kind = "wall", .weight = PROF_WEIGHT_TOTAL},
    {.kinds = "alloc"},
    {.leak = true},
    {.from = "1", .to = "-1"},
    {.states = "runnable", .where = on_main_thread},
    {.exclude = ".*b", .focus = ".*a.*", .hide = ".*c"},
};

static prof_context *limited_context(void)
{
    prof_context *made = prof_context_new();
    require(made, "no context");
    made->seed = 1; /* so that an input takes the same path each time */
    prof_context_set_limit(made, PROF_LIMIT_MEMORY, MEMORY_LIMIT);
    prof_context_set_limit(made, PROF_LIMIT_UNPACKED, UNPACKED_LIMIT);
    prof_context_set_limit(made, PROF_LIMIT_EXPANDED, EXPANDED_LIMIT);
    prof_context_on_warning(made, check_message, NULL);
    return made;
}

bool harness_open(const char *target)
{
    context = limited_context();
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        if (format->write)
            writers[writer_count++] = format;
        if (format->read && strcmp(format->name, format_of_target(target)) == 0)
            reader = format;
    }
    fuzzing_rules = strcmp(target, "rules") == 0;
    fuzzing_events = strcmp(target, "events") == 0;
    if (fuzzing_rules)
        examples = examples_collect(context, 0);
    return reader || fuzzing_rules || strcmp(target, "detect") == 0;
}

static struct control take_control(struct span *input)
{
    struct control control = {0};
    size_t length = MIN(input->length, sizeof control);
    memcpy(&control, input->text, length);
    *input = span_from(*input, length);
    return control;
}

void harness_file(struct job *job, struct span input, byte_vec *file)
{
    struct control control = take_control(&input);
    bool loose = control.flags & CONTROL_LOOSE;
    if (loose && reader && loose_form_of(reader->name)) {
        loose_form_of(reader->name)->tighten(job, input, file);
    } else if (loose && !reader && !fuzzing_rules && input.length) {
        /* libarchive's LZ4 writer, which only tests use, crashes on an empty file. */
        prof_buffer plain = {(void *)input.text, input.length};
        prof_buffer wrapped = wrappers[control.preset % wrapper_count].wrap(plain);
        bytes_add(job, file, (struct span){wrapped.data, wrapped.length});
        free(wrapped.data);
    } else {
        bytes_add(job, file, input);
    }
}

/* A block of the exact size, where reading one byte too far shows. */
static void run_probes(struct span file)
{
    uint8_t *head = malloc(file.length);
    memcpy(head, file.text, file.length);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->probe && (!reader || format == reader))
            require(format->probe(head, file.length, true) <= 100 &&
                        format->probe(head, file.length, false) <= 100,
                    "%s bids more than 100", format->name);
    free(head);
}

static void run_conversion(prof_context *in, struct span file, struct control control, prof_options options)
{
    const char *writer = writers[control.writer % writer_count]->name;
    options.size = sizeof options;
    options.format = control.flags & CONTROL_NARROW ? writer : NULL;
    options.salvage = control.flags & CONTROL_SALVAGE;
    options.strict = control.flags & CONTROL_STRICT;
    struct pieces pieces = {{(void *)file.text, file.length}, PIECE_SIZE};
    prof_input whole = prof_input_memory(file.text, file.length);
    const prof_input inputs[] = {control.flags & CONTROL_PIECES ? pieces_input(&pieces) : whole, whole};
    prof_profile *profile;
    prof_error error;
    prof_status status =
        prof_read(in, inputs, control.flags & CONTROL_MERGE ? 2 : 1, &options, &profile, &error);
    if (status != PROF_OK) {
        require(!profile, "a profile is left after a failure");
        check_refusal(status, &error);
        return;
    }
    require(prof_validate(profile, &error) == PROF_OK, "%s", error.message);
    options.format = writer;
    check_writer(in, profile, &options);
    prof_profile_free(profile);
}

static void run_rules(struct span file, struct control control)
{
    prof_context *own = limited_context();
    prof_error error;
    if (prof_context_add_rules(own, prof_input_memory(file.text, file.length), &error) == PROF_OK) {
        prof_buffer example = examples.items[control.preset % examples.count].bytes;
        run_conversion(own, (struct span){example.data, example.length}, control,
                       (prof_options){.names = PROF_NAMES_STABLE, .no_idle = true, .roots = "pool"});
    } else {
        check_message(NULL, error.message);
    }
    /* What is left once the context's own parts are freed is a leak. */
    rules_free(own->rules);
    *own->rules = (struct rules){0};
    mem_free(own->built_in_formats);
    own->built_in_formats = NULL;
    require(!own->memory_used, "%zu bytes are not freed", (size_t)own->memory_used);
    prof_context_free(own);
}

void harness_run(struct span input, bool every_writer)
{
    struct job job;
    job_init(&job, context, NULL);
    /* The context keeps these after their first use, which would look like a leak. */
    rules_built_in_for_frames(&job);
    size_t memory_before = context->memory_used;
    byte_vec bytes = {0};
    harness_file(&job, input, &bytes);
    struct span file = span_of_bytes(&bytes);
    struct control control = take_control(&input);
    /* Most values of the byte ask for no options, which is the case that matters most. */
    prof_options options = presets[reader && control.preset < COUNT_OF(presets) ? control.preset : 0];
    options.input_format = reader ? reader->name : NULL;
    if (file.length && !fuzzing_rules)
        run_probes(file);
    for (size_t i = 0; i < (every_writer ? writer_count : 1); i++) {
        /* Threads would blur a fuzzer's coverage, so only a replay has them, with every other writer. */
        prof_context_set_threads(context, i % 2 ? 3 : 1);
        if (fuzzing_rules)
            run_rules(file, control);
        else if (!fuzzing_events)
            run_conversion(context, file, control, options);
        if (i < EVENT_TABLES && (fuzzing_events || (reader && strcmp(reader->name, "pfz-archive") == 0)))
            check_events(context, file, control);
        control.writer = (uint8_t)((control.writer + 1u) % writer_count);
    }
    vec_free(&bytes);
    require(context->memory_used == memory_before, "%zu bytes are not freed",
            context->memory_used - memory_before);
}
