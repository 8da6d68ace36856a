#include "formats/pprof/scan.h"

#include <stdio.h>

#include "formats/pprof/blocks.h"

/* A prefix of the last sample's stack: its first 16, 32, ... locations from the root. */
struct prefix {
    size_t hash;
    size_t length; /* of their varints, which end the encoded list */
};

struct scanner {
    struct scan *scan;
    struct job *job;
    uint64_t offset, last_sample_offset;
    bool has_time;

    byte_vec locations, values, labels; /* a sample's fields, where they come in pieces */
    byte_vec last_locations;
    VEC(struct prefix) prefixes;
    id_vec ids;
    VEC(size_t) lengths; /* by entry of `ids`: from its varint's start to the list's end */

    /* Runs wait to be looked up side by side. One without frames stands for its parent. */
    struct hashed_run runs[LOOKUP_BATCH];
    struct place {
        size_t level;  /* of its parent in `path` */
        size_t sample; /* where among the samples its id goes, or SIZE_MAX */
    } places[LOOKUP_BATCH];
    size_t run_count;
    id_vec path; /* the root, and the runs of the stack that was looked up last */
};

bool pprof_damage(struct scan *scan, uint64_t offset, const char *format, ...)
{
    if (scan->salvage) {
        scan->damaged++;
        return false;
    }
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return job_fail_at(scan->job, PROF_ERR_CORRUPT, offset, "%s; `salvage` converts the rest", cause);
}

bool pprof_fail_joined(struct scan *scan, uint64_t offset)
{
    return job_fail_at(scan->job, PROF_ERR_CORRUPT, offset,
                       "the file holds more than one profile; to merge profiles, name each file as an input");
}

static size_t common_suffix(struct span a, struct span b)
{
    size_t shared = 0, length = MIN(a.length, b.length);
    const char *a_end = a.text + a.length, *b_end = b.text + b.length;
    for (; shared + 8 <= length; shared += 8) {
        uint64_t differences = load_word(a_end - shared - 8) ^ load_word(b_end - shared - 8);
        if (differences)
            return shared + (size_t)__builtin_clzll(differences) / 8;
    }
    while (shared < length && *(a_end - shared - 1) == *(b_end - shared - 1))
        shared++;
    return shared;
}

/* Keeps the prefixes that these locations share with the last ones, and returns the longest. */
static struct prefix shared_prefix(struct scanner *scanner, struct span locations)
{
    size_t shared = common_suffix(span_of_bytes(&scanner->last_locations), locations);
    /* One more byte must agree, or a longer varint could end like the prefix's last. */
    while (scanner->prefixes.count && scanner->prefixes.items[scanner->prefixes.count - 1].length >= shared)
        scanner->prefixes.count--;
    scanner->last_locations.count = 0;
    bytes_add(scanner->job, &scanner->last_locations, locations);
    return scanner->prefixes.count ? scanner->prefixes.items[scanner->prefixes.count - 1]
                                   : (struct prefix){0};
}

static prof_id large_id(struct scanner *scanner, uint64_t id)
{
    return LARGE_ID | table_intern(scanner->job, &scanner->scan->large_ids, &id, sizeof id);
}

static void add_waiting_runs(struct scanner *scanner)
{
    struct scan *scan = scanner->scan;
    stacks_expect(&scan->stacks, scanner->runs, scanner->run_count);
    for (size_t i = 0; i < scanner->run_count && job_ok(scanner->job); i++) {
        struct hashed_run *run = &scanner->runs[i];
        prof_id *parent = &scanner->path.items[scanner->places[i].level], stack = run->parent = *parent;
        if (run->length)
            parent[1] = stack = stacks_add_hashed(scanner->job, &scan->stacks, run);
        if (scanner->places[i].sample != SIZE_MAX)
            memcpy(scan->samples.items + scanner->places[i].sample, &stack, sizeof stack);
    }
    scanner->run_count = 0;
}

/* Lists the ids that come before `prefix`, root first, and returns where they start. SIZE_MAX if malformed.
 */
static size_t take_ids(struct scanner *scanner, struct span locations, struct prefix prefix)
{
    struct job *job = scanner->job;
    size_t room = locations.length - prefix.length, first = room;
    if (!job_within(job, PROF_LIMIT_DEPTH, room / VARINT_SIZE) ||
        !vec_reserve(job, &scanner->ids, room + RUN_LENGTH) || !vec_reserve(job, &scanner->lengths, room))
        return SIZE_MAX;
    prof_id *ids = scanner->ids.items;
    size_t *lengths = scanner->lengths.items;
    struct cursor cursor = cursor_over(locations.text, locations.length);
    while (cursor_left(&cursor) > prefix.length) {
        lengths[--first] = cursor_left(&cursor);
        uint64_t id = cursor_mixed_varint(&cursor);
        ids[first] = id < LARGE_ID ? (prof_id)id : large_id(scanner, id);
    }
    return cursor.failed || cursor_left(&cursor) != prefix.length ? SIZE_MAX : first;
}

/* Has the stack's id put at `place` among the samples, in time. Returns false if the list is malformed. */
static bool scan_stack(struct scanner *scanner, struct span locations, size_t place)
{
    struct job *job = scanner->job;
    struct prefix prefix = shared_prefix(scanner, locations);
    size_t first = take_ids(scanner, locations, prefix), end = locations.length - prefix.length;
    if (first == SIZE_MAX ||
        !vec_extend(job, &scanner->path, scanner->prefixes.count + (end - first) / RUN_LENGTH + 2))
        return false;
    do {
        if (scanner->run_count == LOOKUP_BATCH)
            add_waiting_runs(scanner);
        struct hashed_run *run = &scanner->runs[scanner->run_count];
        run_fill(run, scanner->ids.items + first, MIN(end - first, RUN_LENGTH));
        run_hash(job, run, (uint32_t)prefix.hash);
        run->parent = STACK_EMPTY;
        first += run->length;
        scanner->places[scanner->run_count++] =
            (struct place){scanner->prefixes.count, first == end ? place : SIZE_MAX};
        if (run->length == RUN_LENGTH)
            vec_push(job, &scanner->prefixes,
                     prefix = (struct prefix){run->hash, scanner->lengths.items[first - 1]});
    } while (first < end && job_ok(job));
    return job_ok(job);
}

static struct record keep(struct scanner *scanner, struct span bytes)
{
    bytes.text = arena_copy(scanner->job, &scanner->scan->bytes, bytes.text, bytes.length);
    return (struct record){bytes, scanner->offset};
}

static uint32_t scan_labels(struct scanner *scanner, struct span labels)
{
    struct scan *scan = scanner->scan;
    uint32_t hash = hash_bytes(labels.text, labels.length, scanner->job->seed);
    uint32_t set = table_find_text(&scan->label_sets, labels, hash);
    if (set != NO_ID)
        return set;
    struct record record = {labels, scanner->offset};
    return table_add_text(scanner->job, &scan->label_sets, &record, hash, &scan->bytes);
}

/* Adds a piece to a list. The list stays where it is in the sample unless its pieces lie apart. */
ALWAYS_INLINE void join(struct job *job, struct span *list, byte_vec *buffer, struct span piece)
{
    if (!list->length) {
        *list = piece;
    } else if (!buffer->count && list->text + list->length == piece.text) {
        list->length += piece.length;
    } else {
        if (!buffer->count)
            bytes_add(job, buffer, *list);
        bytes_add(job, buffer, piece);
        *list = span_of_bytes(buffer);
    }
}

static bool scan_sample(struct scanner *scanner, struct cursor sample)
{
    struct job *job = scanner->job;
    struct span locations = {""}, values = {""}, labels = {""};
    scanner->locations.count = scanner->values.count = scanner->labels.count = 0;
    struct field field;
    for (const uint8_t *start = sample.at; field_next(&sample, &field); start = sample.at) {
        struct span whole = {(const char *)start, (size_t)(sample.at - start)},
                    varints = span_of_cursor(field.bytes);
        if (field.number > SAMPLE_LABEL)
            continue;
        if (field.number == SAMPLE_LABEL) {
            join(job, &labels, &scanner->labels, whole);
            continue;
        }
        if (field.type == WIRE_VARINT) {
            struct cursor after_tag = cursor_over(whole.text, whole.length);
            cursor_varint(&after_tag);
            varints = span_of_cursor(after_tag);
        } else if (field.type != WIRE_BYTES || (varints.length && sample.at[-1] >= 0x80)) {
            return false;
        }
        if (field.number == SAMPLE_LOCATIONS)
            join(job, &locations, &scanner->locations, varints);
        else
            join(job, &values, &scanner->values, varints);
    }
    byte_vec *samples = &scanner->scan->samples;
    if (sample.failed || !vec_reserve(job, samples, 4 * (size_t)VARINT_SIZE + values.length) ||
        !scan_stack(scanner, locations, samples->count))
        return false;
    uint8_t *out = samples->items + samples->count + sizeof(prof_id);
    out = put_varint(out, scanner->offset - scanner->last_sample_offset);
    out = put_varint(put_varint(out, scan_labels(scanner, labels)), values.length);
    samples->count = (size_t)((uint8_t *)mempcpy(out, values.text, values.length) - samples->items);
    scanner->last_sample_offset = scanner->offset;
    return true;
}

static void scan_field(struct scanner *scanner, struct field field, struct span whole)
{
    struct scan *scan = scanner->scan;
    if (field.number < PROFILE_SAMPLE || field.number > PROFILE_STRING) {
        if (field.number == PROFILE_TIME && scanner->has_time)
            pprof_fail_joined(scan, scanner->offset);
        scanner->has_time |= field.number == PROFILE_TIME && field.value;
        if (protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, field.number))
            bytes_add(scanner->job, &scan->header, whole);
    } else if (field.type != WIRE_BYTES) {
        pprof_damage(scan, scanner->offset, "field %u has the wrong type", field.number);
    } else if (field.number != PROFILE_SAMPLE) {
        vec_push(scanner->job, &scan->tables[field.number], keep(scanner, span_of_cursor(field.bytes)));
    } else if (!scan_sample(scanner, field.bytes)) {
        pprof_damage(scan, scanner->offset, "a sample is malformed");
    }
}

static void scan_block(void *user, struct job *job, struct span records, uint64_t offset)
{
    struct scanner *scanner = user;
    struct cursor cursor = cursor_over(records.text, records.length);
    const char *start = records.text;
    scanner->job = scanner->scan->job = job;
    for (struct field field; job_ok(job) && field_next(&cursor, &field); start = (const char *)cursor.at) {
        scanner->offset = offset + (uint64_t)(start - records.text);
        scan_field(scanner, field, (struct span){start, (size_t)((const char *)cursor.at - start)});
    }
}

bool pprof_scan(struct scan *scan, prof_source *source)
{
    struct scanner scanner = {.scan = scan, .job = scan->job};
    enum stream_end end =
        stacks_init(scan->job, &scan->stacks) ? pprof_each_block(source, scan_block, &scanner) : WHOLE;
    scanner.job = scan->job = source->job;
    scan->end = source_offset(source);
    if (end == NOT_A_FIELD)
        pprof_damage(scan, scan->end, "no pprof field starts here");
    else if (end == CUT_SHORT && scan->salvage)
        scan->damaged++;
    else if (end == CUT_SHORT)
        job_fail_at(scan->job, PROF_ERR_TRUNCATED, scan->end,
                    "the profile is cut short, in the record that starts here");
    if (job_ok(scan->job))
        add_waiting_runs(&scanner);
    vec_free(&scanner.path);
    vec_free(&scanner.locations);
    vec_free(&scanner.values);
    vec_free(&scanner.labels);
    vec_free(&scanner.last_locations);
    vec_free(&scanner.prefixes);
    vec_free(&scanner.ids);
    vec_free(&scanner.lengths);
    return job_ok(scan->job);
}

void pprof_scan_free(struct scan *scan)
{
    arena_free(&scan->bytes);
    for (size_t i = 0; i < COUNT_OF(scan->tables); i++)
        vec_free(&scan->tables[i]);
    vec_free(&scan->header);
    table_free(&scan->label_sets);
    stacks_free(&scan->stacks);
    table_free(&scan->large_ids);
    vec_free(&scan->samples);
}
