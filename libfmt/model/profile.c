/* A profile's life, and its strings, functions and frames. */
#include <inttypes.h>
#include <stdio.h>

#include "core/context.h"
#include "model/model.h"

prof_profile *model_new(struct job *job, struct intake intake)
{
    prof_profile *profile = mem_new(job, 1, sizeof *profile);
    if (!profile)
        return NULL;
    context_hold(job->context);
    job_init(&profile->job, job->context, job->name);
    profile->job.threads = job->threads;
    profile->job.background = job->background;
    profile->intake = intake;
    profile->format = "";
    profile->header.inputs = 1;
    if (vec_push(job, &profile->strings, span_of("")) && vec_extend(job, &profile->mappings, 1) &&
        vec_extend(job, &profile->functions, 1) && vec_extend(job, &profile->frames, 1) &&
        vec_extend(job, &profile->label_sets, 1) && vec_reserve(job, &profile->labels, 1) &&
        stacks_init(job, &profile->stacks))
        return profile;
    prof_profile_free(profile);
    return NULL;
}

void model_clear(prof_profile *profile)
{
    profile->strings.count = profile->mappings.count = profile->functions.count = profile->frames.count = 1;
    profile->label_sets.count = 1;
    profile->labels.count = 0;
    stacks_clear(&profile->stacks);
    arena_free(&profile->text);
}

void model_set_intake(prof_profile *profile, struct intake intake)
{
    profile->intake = intake;
    profile->label_fates.count = 0;
}

void model_seal(prof_profile *profile)
{
    model_set_intake(profile, INTAKE_EVERYTHING);
    profile->job.name = NULL;
    profile->job.background = false;
}

void prof_profile_free(prof_profile *profile)
{
    if (!profile)
        return;
    while (profile->kinds.count)
        model_remove_kind(profile, profile->kinds.items[profile->kinds.count - 1]);
    vec_free(&profile->kinds);
    table_free(&profile->comments);
    table_free(&profile->facts);
    for (size_t i = 0; i < profile->tracks.count; i++)
        vec_free(&profile->tracks.items[i].points);
    table_free(&profile->tracks);
    table_free(&profile->strings);
    table_free(&profile->mappings);
    table_free(&profile->functions);
    table_free(&profile->frames);
    table_free(&profile->label_sets);
    vec_free(&profile->labels);
    stacks_free(&profile->stacks);
    arena_free(&profile->text);
    for (size_t i = 0; i < NAME_SCOPES; i++)
        vec_free(&profile->stable_names[i]);
    for (size_t i = 0; i < COUNT_OF(profile->buffers); i++)
        vec_free(&profile->buffers[i]);
    vec_free(&profile->first_functions);
    vec_free(&profile->first_frames);
    vec_free(&profile->rule_characters);
    vec_free(&profile->label_fates);
    matcher_free(&profile->matcher);
    mem_free(profile->job.warnings);
    prof_context *context = profile->job.context;
    mem_free(profile);
    context_release(context);
}

static uint32_t hash_text(const prof_profile *profile, struct span text)
{
    return hash_bytes(text.text, text.length, profile->job.seed);
}

ALWAYS_INLINE prof_id find_string(const prof_profile *profile, struct span text, uint32_t hash)
{
    return table_find_text(&profile->strings, text, hash);
}

prof_id model_find_string(const prof_profile *profile, struct span text)
{
    return text.length ? find_string(profile, text, hash_text(profile, text)) : 0;
}

static prof_id append_string(prof_profile *profile, struct span text)
{
    struct job *job = &profile->job;
    if (!job_within(job, PROF_LIMIT_STRING, text.length) ||
        !(text.text = arena_copy(job, &profile->text, text.text, text.length)) ||
        !vec_push(job, &profile->strings, text))
        return 0;
    return (prof_id)profile->strings.count - 1;
}

static prof_id intern_string(prof_profile *profile, struct span text, uint32_t hash)
{
    prof_id string = find_string(profile, text, hash);
    byte_vec repaired = {0};
    if (string == NO_ID && !utf8_is_valid(text)) {
        model_repair_text(profile, text, &repaired);
        text = span_of_bytes(&repaired);
        hash = hash_text(profile, text);
        string = job_ok(&profile->job) ? find_string(profile, text, hash) : 0;
    }
    if (string == NO_ID && (string = append_string(profile, text)))
        index_add(&profile->job, &profile->strings.index, hash, string);
    if (repaired.items)
        vec_free(&repaired);
    return string;
}

prof_id model_string(prof_profile *profile, struct span text)
{
    return !text.length       ? 0
           : profile->scratch ? append_string(profile, text)
                              : intern_string(profile, text, hash_text(profile, text));
}

void model_strings(prof_profile *profile, const struct span *texts, size_t count, prof_id *ids)
{
    const struct index *index = &profile->strings.index;
    uint32_t hashes[LOOKUP_BATCH];
    for (size_t i = 0; i < count; i++)
        index_prefetch(index, hashes[i] = hash_text(profile, texts[i]));
    for (size_t i = 0; i < count && index_is_large(index); i++)
        prefetch(&profile->strings.items[index_guess(index, hashes[i])]);
    for (size_t i = 0; i < count && index_is_large(index); i++)
        prefetch_all(profile->strings.items[index_guess(index, hashes[i])].text, 128);
    for (size_t i = 0; i < count; i++)
        ids[i] = texts[i].length ? intern_string(profile, texts[i], hashes[i]) : 0;
}

static prof_id id_or_zero(uint32_t id)
{
    return id == NO_ID ? 0 : id;
}

#define APPEND(profile, table, item)                                                                         \
    (vec_push(&(profile)->job, table, item) ? (prof_id)(table)->count - 1 : 0)
#define INTERN(profile, table, item)                                                                         \
    ((profile)->scratch ? APPEND(profile, table, item)                                                       \
                        : id_or_zero(table_intern(&(profile)->job, table, &(item), sizeof(item))))

prof_id model_mapping(prof_profile *profile, prof_mapping mapping)
{
    mapping.reserved = 0;
    return INTERN(profile, &profile->mappings, mapping);
}

/*
 * Most names have one function, and most functions one frame. So the first item of each owner is noted by
 * that owner, and only the others are hashed. Returns where to note it; NULL if there is no such place.
 */
ALWAYS_INLINE prof_id *first_of(prof_profile *profile, id_vec *firsts, prof_id owner)
{
    return !profile->scratch && (owner < firsts->count || vec_extend(&profile->job, firsts, owner + 256))
               ? &firsts->items[owner]
               : NULL;
}

#define INTERN_OWNED(profile, table, item, first)                                                            \
    ((first) && !*(first) ? (*(first) = APPEND(profile, table, item))                                        \
     : (first) && memcmp(&(table)->items[*(first)], &(item), sizeof(item)) == 0                              \
         ? *(first)                                                                                          \
         : INTERN(profile, table, item))

prof_id model_function(prof_profile *profile, prof_function function)
{
    uint32_t holds = profile->intake.holds;
    if (!(holds & PROF_HOLDS_ADDRESSES)) {
        function.name = function.name ? function.name : function.system_name;
        function.system_name = 0;
    }
    if (!(holds & PROF_HOLDS_LINES))
        function.library = 0, function.start_line = 0;
    if (!(holds & (PROF_HOLDS_LINES | PROF_HOLDS_FILES)))
        function.file = 0;
    if (!(holds & PROF_HOLDS_SIGNATURES))
        function.signature = 0;
    if (profile->intake.stable_names) {
        enum name_scope scope = function.flags & PROF_FUNCTION_DOTTED ? NAME_CLASS : NAME_FRAME;
        prof_id name = model_stable_name(profile, function.name, scope);
        if (function.system_name == function.name)
            function.system_name = name;
        function.name = name;
        function.library = model_stable_name(profile, function.library, NAME_FRAME);
    }
    if (!(holds & PROF_HOLDS_FUNCTION_FLAGS))
        function.flags = 0;
    prof_id *first = first_of(profile, &profile->first_functions, function.name);
    return INTERN_OWNED(profile, &profile->functions, function, first);
}

struct span model_frame_name(const prof_profile *profile, const prof_frame *frame,
                             char buffer[FRAME_NAME_SIZE])
{
    const prof_function *function = &profile->functions.items[frame->function];
    prof_id name = function->name ? function->name : function->system_name;
    if (name || (frame->function && !frame->address))
        return model_text(profile, name);
    const prof_mapping *mapping = &profile->mappings.items[frame->mapping];
    const char *path = model_text(profile, mapping->file).text, *slash = strrchr(path, '/');
    size_t length = text_printable(span_of(slash ? slash + 1 : path), buffer, FRAME_NAME_SIZE - 24);
    if (!frame->address)
        return span_of(length ? buffer : "unknown");
    /* An offset in the file holds from run to run; an address does not. */
    bool in_file = length && frame->address >= mapping->start;
    snprintf(buffer + length, 24, "%s0x%" PRIx64, length ? "+" : "",
             in_file ? frame->address - mapping->start + mapping->file_offset : frame->address);
    return span_of(buffer);
}

static prof_id function_for_address(prof_profile *profile, prof_frame frame)
{
    char buffer[FRAME_NAME_SIZE];
    prof_id name = model_string(profile, model_frame_name(profile, &frame, buffer));
    return model_function(profile, (prof_function){.name = name});
}

prof_id model_frame(prof_profile *profile, prof_frame frame)
{
    uint32_t holds = profile->intake.holds;
    if (!(holds & PROF_HOLDS_ADDRESSES)) {
        if (!frame.function || (frame.address && !profile->functions.items[frame.function].name))
            frame.function = function_for_address(profile, frame);
        frame.address = frame.mapping = frame.flags = 0;
    }
    if (!(holds & PROF_HOLDS_LINES))
        frame.line = frame.column = 0;
    if (!(holds & PROF_HOLDS_BYTECODE_INDEXES))
        frame.bytecode_index = 0;
    if (!(holds & PROF_HOLDS_FRAME_TYPES))
        frame.type = PROF_FRAME_UNKNOWN;
    prof_id *first = first_of(profile, &profile->first_frames, frame.function);
    return INTERN_OWNED(profile, &profile->frames, frame, first);
}

void model_expect_frames(const prof_profile *profile, const prof_frame *frames, size_t count)
{
    uint32_t hashes[LOOKUP_BATCH];
    if (profile->frames.count < 4096)
        return;
    for (size_t i = 0; i < count; i++)
        if (frames[i].function < profile->first_frames.count)
            prefetch(&profile->frames.items[profile->first_frames.items[frames[i].function]]);
    table_expect(&profile->job, &profile->frames.index, TABLE_PROBE(&profile->frames, frames, sizeof *frames),
                 sizeof *frames, count, hashes);
}

prof_id model_named_frame(prof_profile *profile, struct span name, prof_frame_type type)
{
    prof_id function = model_function(profile, (prof_function){.name = model_string(profile, name)});
    return model_frame(profile, (prof_frame){.function = function, .type = (uint16_t)type});
}

prof_id model_stack(prof_profile *profile, const prof_id *frames, size_t depth, bool truncated)
{
    return stacks_add(&profile->job, &profile->stacks, frames, depth,
                      truncated && (profile->intake.holds & PROF_HOLDS_TRUNCATION));
}

bool model_may_spell_out(struct job *job, const prof_profile *profile, size_t depth)
{
    uint8_t *counted = mem_new(job, profile->stacks.nodes.count, 1);
    uint64_t frames = 0;
    for (size_t k = 0; counted && k < profile->kinds.count; k++) {
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++) {
            prof_id stack = profile->kinds.items[k]->rows.items[i].stack;
            frames += counted[stack] ? 0 : MIN(stack_depth(&profile->stacks, stack), depth);
            counted[stack] = true;
        }
    }
    mem_free(counted);
    return job_ok(job) && job_within(job, PROF_LIMIT_FRAMES, frames);
}

void model_comment(prof_profile *profile, struct span text)
{
    if (model_take_mark(profile, text))
        return;
    prof_id comment = model_string(profile, text);
    (void)table_intern(&profile->job, &profile->comments, &comment, sizeof comment);
}

void model_report_loss(prof_profile *profile, const char *format, ...)
{
    char message[sizeof profile->job.error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job_warn(&profile->job, "%s", message);
    model_comment(profile, span_of(message));
}
