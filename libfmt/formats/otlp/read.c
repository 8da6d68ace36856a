/* From a file to its messages: one bare, or the Collector's series, each after its length. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/otlp/reader.h"

bool otlp_fail(struct otlp_reader *reader, prof_status code, const char *format, ...)
{
    char cause[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return job_fail_at(reader->job, code,
                       reader->offset + (reader->start ? (size_t)(reader->at - reader->start) : 0), "%s",
                       cause);
}

bool otlp_next(struct otlp_reader *reader, struct cursor *message, uint32_t number, struct cursor *bytes)
{
    while (job_ok(reader->job) && cursor_left(message)) {
        struct field field;
        reader->at = message->at;
        if (!field_next(message, &field) || (field.number == number && field.type != WIRE_BYTES)) {
            cursor_fail(message);
            return otlp_fail(reader, PROF_ERR_CORRUPT, "a field is malformed, or cut short");
        }
        *bytes = field.bytes;
        if (field.number == number)
            return true;
    }
    return false;
}

void *otlp_unpack(struct otlp_reader *reader, struct unpacker *unpacker,
                  const ProtobufCMessageDescriptor *descriptor, struct span bytes)
{
    void *message = unpack_message(unpacker, descriptor, bytes);
    if (!message)
        otlp_fail(reader, PROF_ERR_CORRUPT, "a record (%s) is malformed", descriptor->short_name);
    return message;
}

void otlp_salvage(struct otlp_reader *reader)
{
    if (reader->options->salvage && job_status(reader->job) == PROF_ERR_CORRUPT) {
        job_recover(reader->job);
        reader->damaged++;
    }
}

static bool find_dictionary(struct otlp_reader *reader, struct cursor message, struct cursor *dictionary)
{
    struct cursor other;
    if (!otlp_next(reader, &message, DATA_DICTIONARY, dictionary))
        return otlp_fail(
            reader, PROF_ERR_UNSUPPORTED,
            "no dictionary: these are profiles of OTLP 1.6 or older, which are not read, or another "
            "signal, such as traces");
    if (otlp_next(reader, &message, DATA_DICTIONARY, &other))
        otlp_fail(reader, PROF_ERR_CORRUPT,
                  "the file holds more than one profile; to merge profiles, name each file as an input");
    return job_ok(reader->job);
}

void otlp_read_message(struct otlp_reader *reader, struct span bytes, enum layout layout)
{
    struct cursor message = cursor_over(bytes.text, bytes.length), dictionary = {0}, member = {0};
    if (!bytes.length || !find_dictionary(reader, message, &dictionary))
        return;
    struct cursor tables = dictionary;
    otlp_refuse_older(reader, message, otlp_next(reader, &tables, TABLE_STACKS, &member));
    otlp_read_dictionary(reader, dictionary);
    reader->layout = layout;
    if (layout == LAYOUT_UNKNOWN)
        otlp_find_layout(reader, message);
    while (otlp_next(reader, &message, DATA_RESOURCE, &member))
        otlp_read_resource(reader, member);
    otlp_free_dictionary(&reader->dictionary);
    reader->messages += job_ok(reader->job);
}

prof_status otlp_read_all(prof_profile *profile, const prof_options *options, enum layout assumed,
                          next_message_fn *read_next, void *user)
{
    struct job *job = &profile->job;
    struct otlp_reader reader = {.job = job,
                                 .profile = profile,
                                 .options = options,
                                 .assumed = assumed,
                                 .records = {{job}, {job}},
                                 .arrays = {job}};
    while (read_next(&reader, user) && job_ok(job))
        continue;
    /* A Collector that still runs, or was killed, leaves its last message unfinished. */
    bool unfinished = job_status(job) == PROF_ERR_TRUNCATED && !options->strict;
    if (reader.messages && (unfinished || (options->salvage && job_met_damage(job)))) {
        job_recover(job);
        model_report_loss(profile, "the message at byte %" PRIu64 " is %s, and all from there on is left out",
                          reader.offset, unfinished ? "unfinished" : "damaged");
    }
    if (job_ok(job) && reader.damaged)
        model_report_loss(profile, "damaged in %" PRIu64 " places, where samples are lost", reader.damaged);
    if (job_ok(job))
        otlp_settle_columns(&reader);
    arena_free(&reader.records[0].arena);
    arena_free(&reader.records[1].arena);
    arena_free(&reader.arrays.arena);
    table_free(&reader.columns);
    return job_status(job);
}

struct binary_file {
    prof_source *source;
    uint64_t unpacked;
};

static bool is_cut_short(struct span bytes)
{
    struct cursor message = cursor_over(bytes.text, bytes.length);
    for (struct field field; cursor_left(&message) && field_take_head(&message, &field);)
        if (field.type != WIRE_BYTES || field.number > DATA_DICTIONARY || !cursor_take(&message, field.value))
            return message.failed;
    return message.failed;
}

static bool read_bare(struct otlp_reader *reader, void *user)
{
    const struct binary_file *file = user;
    struct span bytes = source_peek_all(file->source);
    reader->start = reader->at = (const uint8_t *)bytes.text;
    if (is_cut_short(bytes))
        return job_fail_at(reader->job, PROF_ERR_TRUNCATED, bytes.length, "the profile is cut short");
    otlp_read_message(reader, bytes, LAYOUT_UNKNOWN);
    source_consume(file->source, bytes.length);
    return false;
}

/* The Collector compresses each message by itself. */
static void read_packed(struct otlp_reader *reader, struct binary_file *file, struct span packed)
{
    struct job *job = reader->job;
    prof_source *source = source_open(job, prof_input_memory(packed.text, packed.length), false);
    struct span bytes = source ? source_peek_all(source) : span_of("");
    file->unpacked += bytes.length;
    reader->start = NULL;
    if (span_starts(bytes, "{"))
        otlp_fail(
            reader, PROF_ERR_UNSUPPORTED,
            "JSON that is compressed message by message is not read; give the exporter `format: proto`");
    if (job_ok(job) && job_within(job, PROF_LIMIT_UNPACKED, file->unpacked) &&
        job_within(job, PROF_LIMIT_RATIO, file->unpacked / (reader->offset + packed.length + (64 << 10))))
        otlp_read_message(reader, bytes, LAYOUT_UNKNOWN);
    source_close(source);
}

static bool read_prefixed(struct otlp_reader *reader, void *user)
{
    struct binary_file *file = user;
    struct span bytes = source_peek(file->source, LENGTH_PREFIX_SIZE);
    struct cursor prefix = cursor_over(bytes.text, bytes.length);
    size_t size = LENGTH_PREFIX_SIZE + cursor_big_endian(&prefix, LENGTH_PREFIX_SIZE);
    reader->offset = source_offset(file->source);
    if (!bytes.length)
        return false;
    if (!otlp_has_length_prefix(bytes))
        return job_fail_at(reader->job, PROF_ERR_CORRUPT, reader->offset, "no message's length stands here");
    bytes = source_peek(file->source, size);
    if (bytes.length < size)
        return job_fail_at(reader->job, PROF_ERR_TRUNCATED, reader->offset, "the message here is cut short");
    reader->start = reader->at = (const uint8_t *)bytes.text;
    bytes = (struct span){bytes.text + LENGTH_PREFIX_SIZE, size - LENGTH_PREFIX_SIZE};
    if (span_starts(bytes, ZSTD_MAGIC_TEXT))
        read_packed(reader, file, bytes);
    else
        otlp_read_message(reader, bytes, LAYOUT_UNKNOWN);
    otlp_salvage(reader);
    source_consume(file->source, size);
    return true;
}

static prof_status read_binary(prof_source *source, prof_profile *profile, const prof_options *options,
                               enum layout assumed)
{
    return otlp_read_all(profile, options, assumed,
                         otlp_has_length_prefix(source_peek(source, 1)) ? read_prefixed : read_bare,
                         &(struct binary_file){source});
}

prof_status otlp_read(prof_source *source, prof_profile *profile, const prof_options *options)
{
    return read_binary(source, profile, options, options->input_format ? LAYOUT_CURRENT : LAYOUT_UNKNOWN);
}

prof_status otlp_read_old(prof_source *source, prof_profile *profile, const prof_options *options)
{
    return read_binary(source, profile, options, LAYOUT_OLD);
}
