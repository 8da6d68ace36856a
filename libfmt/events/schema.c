#include "events/schema.h"

static const struct {
    const char *type, *parts[3];
    enum struct_role role;
} roles[] = {
    {"jdk.types.ThreadGroup", {"name"}, AS_NAME},
    {"java.lang.Class", {"name"}, AS_CLASS},
    {"jdk.types.Method", {"type", "name", "descriptor"}, AS_METHOD},
    {"java.lang.Thread", {"javaName", "osName", "javaThreadId"}, AS_THREAD},
    {"jdk.types.StackFrame", {"method", "lineNumber"}, AS_FRAME},
    {"jdk.types.StackTrace", {"frames"}, AS_STACK},
};

struct builder {
    struct schemas *schemas;
    struct chunk_reader *jfr;
    struct schema *schema;
};

static const char *keep_text(const struct builder *builder, struct span text)
{
    struct job *job = builder->jfr->job;
    byte_vec *repaired = &builder->schemas->repaired;
    repaired->count = 0;
    if (!text.length || !job_ok(job) || !reader_revisit(builder->jfr, text.length))
        return "";
    if (!span_is_ascii(text) && utf8_repair(job, repaired, text))
        text = span_of_bytes(repaired);
    const char *copy = arena_copy(job, &builder->schemas->text, text.text, text.length);
    return copy ? copy : "";
}

static const char *keep_annotation(const struct builder *builder, struct jfr_annotations annotations,
                                   const char *name)
{
    return keep_text(builder, chunk_annotation(builder->jfr->chunk, annotations, name));
}

static prof_sort sort_of(const struct jfr_field *field, const struct jfr_type *type)
{
    if (type->encoding == JFR_CHAR || type->encoding == JFR_STRING)
        return PROF_SORT_TEXT;
    if (type->encoding > JFR_STRING)
        return PROF_SORT_STRUCT;
    if (type->encoding >= JFR_BOOLEAN)
        return type->encoding == JFR_BOOLEAN ? PROF_SORT_BOOLEAN : PROF_SORT_REAL;
    if (field->unit >= JFR_TICKS && field->unit <= JFR_TIME_IN_MILLISECONDS)
        return field->unit <= JFR_SECONDS ? PROF_SORT_DURATION : PROF_SORT_TIME;
    return field->is_unsigned && type->encoding == JFR_LONG ? PROF_SORT_UNSIGNED : PROF_SORT_INTEGER;
}

static const char *unit_of(const struct jfr_field *field, prof_sort sort)
{
    switch (field->unit) {
    case JFR_BYTES:
        return field->per_second ? "bytes/s" : "bytes";
    case JFR_BITS:
        return field->per_second ? "bits/s" : "bits";
    case JFR_FRACTION:
        return "fraction";
    case JFR_ADDRESS:
        return "address";
    default:
        return sort == PROF_SORT_DURATION || sort == PROF_SORT_TIME ? "nanoseconds"
               : field->per_second                                  ? "hertz"
                                                                    : "";
    }
}

static prof_field describe_field(const struct builder *builder, const struct jfr_field *field)
{
    const struct jfr_type *type = type_wraps_value(field->type) ? field->type->fields[0].type : field->type;
    prof_sort sort = sort_of(field, type);
    return (prof_field){.name = keep_text(builder, field->name),
                        .label = keep_annotation(builder, field->annotations, "jdk.jfr.Label"),
                        .description = keep_annotation(builder, field->annotations, "jdk.jfr.Description"),
                        .unit = unit_of(field, sort),
                        .type = &builder->schema->types[type->index].public,
                        .sort = sort,
                        .is_array = field->array};
}

static void describe_type(const struct builder *builder, const struct jfr_type *from)
{
    struct event_type *type = &builder->schema->types[from->index];
    prof_field *fields = builder->schema->fields + from->first_field;
    type->public = (prof_type){
        keep_text(builder, from->name), keep_annotation(builder, from->annotations, "jdk.jfr.Label"),
        keep_annotation(builder, from->annotations, "jdk.jfr.Description"), fields, from->field_count};
    for (size_t i = 0; i < from->field_count; i++)
        fields[i] = describe_field(builder, &from->fields[i]);
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (!span_is(from->name, roles[i].type))
            continue;
        type->role = roles[i].role;
        for (size_t part = 0; part < COUNT_OF(type->parts); part++)
            type->parts[part] = roles[i].parts[part] ? field_named(from, roles[i].parts[part]) : NO_FIELD;
    }
}

static bool same_fields(const prof_type *a, const prof_type *b)
{
    bool same = a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++)
        same = strcmp(a->fields[i].name, b->fields[i].name) == 0 && a->fields[i].sort == b->fields[i].sort &&
               a->fields[i].is_array == b->fields[i].is_array;
    return same;
}

static uint32_t counter_for(struct job *job, struct schemas *schemas, const prof_type *type)
{
    struct span name = span_of(type->name);
    uint32_t hash = hash_bytes(name.text, name.length, job->seed);
    uint32_t found = table_find_text(&schemas->counters, name, hash);
    if (found == NO_ID || !same_fields(schemas->counters.items[found].type, type))
        vec_push(job, &schemas->chosen, type);
    if (found == NO_ID)
        found = table_add_text(job, &schemas->counters, &(struct type_counter){name}, hash, NULL);
    if (found != NO_ID)
        schemas->counters.items[found].type = type;
    return found;
}

static size_t field_of_sort(const struct jfr_type *from, const prof_type *type, const char *name,
                            prof_sort sort)
{
    size_t index = field_named(from, name);
    return index != NO_FIELD && type->fields[index].sort == sort && !type->fields[index].is_array ? index
                                                                                                  : NO_FIELD;
}

static void adopt_event_type(const struct builder *builder, const struct jfr_type *from,
                             const struct type_choice *choice)
{
    struct job *job = builder->jfr->job;
    struct event_type *type = &builder->schema->types[from->index];
    type->counter = counter_for(job, builder->schemas, &type->public) + 1;
    type->is_secret = choice_is_secret(job, choice, from->name, NULL);
    type->describes_recording = type_describes_recording(from->name);
    type->start_field = field_of_sort(from, &type->public, "startTime", PROF_SORT_TIME);
    type->duration_field = field_of_sort(from, &type->public, "duration", PROF_SORT_DURATION);
    for (size_t i = 0; i < from->field_count && reader_revisit(builder->jfr, from->name.length); i++)
        type->secret_fields += builder->schema->secret_fields[from->first_field + i] =
            choice_is_secret(job, choice, from->name, &from->fields[i].name);
}

const struct schema *schema_of(struct schemas *schemas, struct loaded_chunk *loaded,
                               struct type_choice *choice)
{
    const struct chunk *chunk = &loaded->chunk;
    struct job *job = loaded->jfr.job;
    struct schema key = {XXH3_128bits_withSeed(chunk->metadata.items, chunk->metadata.count, job->seed)};
    uint32_t index = table_intern(job, &schemas->known, &key, sizeof key.metadata_hash);
    if (index == NO_ID)
        return NULL;
    struct schema *schema = &schemas->known.items[index];
    struct builder builder = {schemas, &loaded->jfr, schema};
    if (!schema->types) {
        schema->types = mem_new(job, chunk->types.count + 1, sizeof *schema->types);
        schema->fields = mem_new(job, chunk->fields.count, sizeof *schema->fields);
        schema->secret_fields = mem_new(job, chunk->fields.count, sizeof *schema->secret_fields);
        for (size_t i = 0; i <= chunk->types.count && job_ok(job); i++) {
            const struct jfr_type *type =
                i < chunk->types.count ? &chunk->types.items[i] : &chunk->unknown_type;
            describe_type(&builder, type);
            if (type->is_event)
                choice_note(choice, type->name);
        }
    }
    /* Some recorders do not mark all their event types as such. */
    for (size_t i = 0; i < chunk->types.count && job_ok(job); i++) {
        const struct jfr_type *type = &chunk->types.items[i];
        if (schema->types[i].counter || !loaded->chosen.items[i] ||
            !(type->is_event || loaded->counts.items[i]))
            continue;
        choice_note(choice, type->name);
        adopt_event_type(&builder, type, choice);
    }
    return job_ok(job) ? schema : NULL;
}

void schemas_free(struct schemas *schemas)
{
    for (size_t i = 0; i < schemas->known.count; i++) {
        mem_free(schemas->known.items[i].types);
        mem_free(schemas->known.items[i].fields);
        mem_free(schemas->known.items[i].secret_fields);
    }
    table_free(&schemas->known);
    table_free(&schemas->counters);
    vec_free(&schemas->chosen);
    arena_free(&schemas->text);
    vec_free(&schemas->repaired);
}
