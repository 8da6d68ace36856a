/* OTLP has no magic number, and its first field is usually longer than what a probe sees. */
#include "formats/otlp/otlp.h"

/* Takes a length-delimited field numbered up to `last`, as much of it as there is. */
static bool take_part(struct cursor *cursor, uint32_t last, struct field *field)
{
    if (!field_take_head(cursor, field) || field->type != WIRE_BYTES || field->number > last)
        return false;
    size_t length = MIN(field->value, cursor_left(cursor));
    field->bytes = cursor_over(cursor_take(cursor, length), length);
    return true;
}

/* Steps into the first member of a resource's or scope's group. */
static bool enter_member(struct field *group)
{
    struct cursor fields = group->bytes;
    while (take_part(&fields, GROUP_SCHEMA, group))
        if (group->number == GROUP_MEMBER)
            return true;
    return false;
}

/* A pprof's sample can look like a small dictionary, but has no field past the third. */
static bool is_dictionary(struct field dictionary)
{
    bool is_long = dictionary.value > cursor_left(&dictionary.bytes), has_later_table = false,
         has_empty = false;
    size_t entries = 0;
    for (struct field entry; take_part(&dictionary.bytes, TABLE_STACKS, &entry); entries++) {
        has_later_table |= entry.number >= TABLE_LINKS;
        has_empty |= entry.value <= 2;
    }
    return has_empty && entries > 2 && (has_later_table || is_long);
}

static bool is_message(struct cursor cursor)
{
    for (struct field field; take_part(&cursor, DATA_DICTIONARY, &field);) {
        if (field.number == DATA_DICTIONARY)
            return is_dictionary(field);
        for (int level = 0; level < 2 && enter_member(&field); level++)
            if (level == 1 && field.value)
                return true;
    }
    return false;
}

bool otlp_has_length_prefix(struct span head)
{
    return head.length && (uint8_t)head.text[0] < '\t';
}

unsigned otlp_probe(const uint8_t *head, size_t length, bool whole)
{
    struct cursor cursor = cursor_over(head, length);
    if (otlp_has_length_prefix(span_of_cursor(cursor)) && cursor_big_endian(&cursor, LENGTH_PREFIX_SIZE) &&
        span_starts(span_of_cursor(cursor), ZSTD_MAGIC_TEXT))
        return BID_GUESS; /* each message packed with zstd */
    return is_message(cursor) ? BID_STRUCTURE : 0;
}
