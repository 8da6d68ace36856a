/* The types that a chunk's metadata declares. */
#ifndef JFR_TYPES_H
#define JFR_TYPES_H

#include "core/text.h"

/* The first four are varints. */
enum encoding {
    JFR_LONG,
    JFR_INT,
    JFR_SHORT,
    JFR_CHAR,
    JFR_BYTE,
    JFR_BOOLEAN,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING,
    JFR_STRUCT,
    JFR_UNKNOWN
};

/* What a field's annotations say that its number means. */
enum jfr_unit {
    JFR_NO_UNIT,
    /* Lengths of time. */
    JFR_TICKS,
    JFR_NANOSECONDS,
    JFR_MICROSECONDS,
    JFR_MILLISECONDS,
    JFR_SECONDS,
    /* Moments. */
    JFR_TIME_IN_TICKS,
    JFR_TIME_IN_MILLISECONDS, /* since the Unix epoch */

    JFR_BYTES,
    JFR_BITS,
    JFR_FRACTION, /* 1 is 100% */
    JFR_ADDRESS
};

/* An annotation with several values, such as a category, has one of these for each. */
struct jfr_annotation {
    const struct jfr_type *type; /* never NULL */
    struct span value;
    struct metadata_string *type_id;
};

/* A range of the chunk's annotations. */
struct jfr_annotations {
    uint32_t first, count;
};

struct jfr_field {
    struct span name;
    const struct jfr_type *type; /* never NULL */
    bool pooled, array;
    bool is_varint; /* a key or an integer */
    bool is_byte;   /* a byte or a boolean, and neither pooled nor an array */
    bool is_unsigned;
    bool per_second; /* a frequency, of its unit if it has one */
    enum jfr_unit unit;
    uint64_t type_id;
    struct jfr_annotations annotations;
};

struct jfr_type {
    uint64_t id;
    struct span name; /* as today's JDK has it */
    uint32_t index;   /* among the chunk's types, for the arrays that a consumer keeps beside them */
    enum encoding encoding;
    bool is_event;
    bool is_simple;  /* it stands for its one field */
    uint8_t meaning; /* of an annotation; for metadata.c */
    const struct jfr_field *fields;
    uint32_t first_field, field_count;
    uint32_t varints;         /* if a value is nothing but varints, how many */
    uint32_t leading_varints; /* how many of its first fields are varints */
    struct jfr_annotations annotations;
};

#define NO_FIELD SIZE_MAX

/* The index of a type's field, or NO_FIELD. */
static inline size_t field_index(const struct jfr_type *type, struct span name)
{
    for (size_t i = 0; i < type->field_count; i++)
        if (span_equal(type->fields[i].name, name))
            return i;
    return NO_FIELD;
}

static inline size_t field_named(const struct jfr_type *type, const char *name)
{
    return field_index(type, span_of(name));
}

#endif
