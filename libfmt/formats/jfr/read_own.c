/* Reads the events that describe a recording that we wrote. */
#include "formats/jfr/decoder.h"
#include "formats/jfr/own.h"
#include "jfr/copy.h"

static prof_id string_named(struct chunk_decoder *decoder, const struct record *event, const char *field)
{
    return model_string(decoder->decoded->names,
                        record_text(&decoder->jfr, event, field_named(event->type, field)));
}

static void take_kind(struct chunk_decoder *decoder, const struct record *event)
{
    static const char *const fields[2][5] = {
        {"hasCount", "countName", "countUnit", "countScale", "countPosition"},
        {"hasTotal", "totalName", "totalUnit", "totalScale", "totalPosition"}};
    struct kind kind = {.name = string_named(decoder, event, "name"),
                        .period = MAX(integer_named(&decoder->jfr, event, "period"), 0),
                        .mixed_rates = integer_named(&decoder->jfr, event, "mixedRates"),
                        .untimed = !integer_named(&decoder->jfr, event, "timed")};
    bool sound = false;
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        if (!integer_named(&decoder->jfr, event, fields[role][0]))
            continue;
        struct column *column = &kind.columns[role];
        column->present = true;
        column->name = string_named(decoder, event, fields[role][1]);
        column->unit = string_named(decoder, event, fields[role][2]);
        column->scale = (uint32_t)integer_named(&decoder->jfr, event, fields[role][3]);
        column->position = (uint32_t)integer_named(&decoder->jfr, event, fields[role][4]);
        sound = true;
    }
    const struct jfr_type *type =
        chunk_type(&decoder->chunk, (uint64_t)integer_named(&decoder->jfr, event, "eventType"));
    if (!sound || !type || decoder->uses.items[type->index].described ||
        MAX(kind.columns[0].scale, kind.columns[1].scale) > MAX_SCALE)
        reader_fail(&decoder->jfr, decoder->chunk.bytes.items, "the description of a kind is damaged");
    else if (vec_push(decoder->jfr.job, &decoder->decoded->kinds, kind))
        decoder->uses.items[type->index].described = (uint32_t)decoder->decoded->kinds.count;
}

/* Sets are numbered from 1 in each jfr->chunk, and a set's labels follow each other. */
static void take_label(struct chunk_decoder *decoder, const struct record *event)
{
    struct job *job = decoder->jfr.job;
    uint64_t set = (uint64_t)integer_named(&decoder->jfr, event, "set"),
             origin = (uint64_t)integer_named(&decoder->jfr, event, "origin");
    prof_label label = {.number = integer_named(&decoder->jfr, event, "number"), .origin = (uint32_t)origin};
    label.key = string_named(decoder, event, "key");
    label.text = string_named(decoder, event, "text");
    label.unit = string_named(decoder, event, "unit");
    if (set == decoder->own_sets.count + 1)
        vec_push(job, &decoder->own_sets, (struct label_set){(uint32_t)decoder->own_labels.count, 0});
    if (!set || set != decoder->own_sets.count || origin > LABEL_REMOVED)
        reader_fail(&decoder->jfr, decoder->chunk.bytes.items, "a set of labels is damaged");
    else if (decoder->own_sets.items[set - 1].count == OWN_LABELS_IN_SET)
        job_fail(job, PROF_ERR_LIMIT, "more than %d labels on one sample", OWN_LABELS_IN_SET);
    else if (vec_push(job, &decoder->own_labels, label))
        decoder->own_sets.items[set - 1].count++;
}

static void take_point(struct chunk_decoder *decoder, const struct record *event)
{
    struct chunk_reader *jfr = &decoder->jfr;
    struct named_point named = {string_named(decoder, event, "track")};
    named.source = string_named(decoder, event, "source");
    named.point =
        (struct track_point){event_time(decoder, (uint64_t)integer_named(jfr, event, "startTime")),
                             MAX(integer_named(jfr, event, "length"), 0), integer_named(jfr, event, "number"),
                             string_named(decoder, event, "cause")};
    vec_push(jfr->job, &decoder->decoded->gauges.points, named);
}

void own_event_take(struct chunk_decoder *decoder, const struct record *event)
{
    struct decoded_chunk *decoded = decoder->decoded;
    struct span type = event->type->name;
    if (span_is(type, OWN_VALUES)) {
        decoder->has_own_values = true;
        decoder->own_values.values[PROF_COUNT] = integer_named(&decoder->jfr, event, "count");
        decoder->own_values.values[PROF_TOTAL] = integer_named(&decoder->jfr, event, "total");
        decoder->own_values.length = MAX(integer_named(&decoder->jfr, event, "length"), 0);
    } else if (span_is(type, OWN_POINT) && (decoded->intake->holds & PROF_HOLDS_TRACKS)) {
        take_point(decoder, event);
    } else if (span_is(type, OWN_USE_LABELS)) {
        uint64_t set = (uint64_t)integer_named(&decoder->jfr, event, "set");
        if (set > decoder->own_sets.count)
            reader_fail(&decoder->jfr, decoder->chunk.bytes.items,
                        "samples use a set of labels that is not there");
        else
            decoder->own_set = (uint32_t)set;
    } else if (span_is(type, OWN_LABEL)) {
        take_label(decoder, event);
    } else if (span_is(type, OWN_KIND)) {
        take_kind(decoder, event);
    } else if (span_is(type, OWN_COMMENT)) {
        vec_push(decoder->jfr.job, &decoded->comments, string_named(decoder, event, "text"));
    } else if (span_is(type, JFR_WRITTEN_BY)) {
        decoded->written_by_us = true;
        const struct jfr_header *header = &decoder->chunk.header;
        int64_t room = INT64_MAX - header->start - MAX(header->duration, 0);
        decoded->clock_start = MIN(MAX(integer_named(&decoder->jfr, event, "clockStart"), 0), room);
        decoded->default_column = string_named(decoder, event, "defaultColumn");
        text_printable(record_text(&decoder->jfr, event, field_named(event->type, "producer")),
                       decoded->producer, sizeof decoded->producer);
    }
}
