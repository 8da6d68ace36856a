/*
 * Format 0.9, of Oracle's JDK 7 and 8 and JRockit. It has the same parts as today's format in another
 * encoding, so a chunk is rewritten in today's encoding and names, and then read like any other.
 */
#ifndef JFR_LEGACY_LEGACY_H
#define JFR_LEGACY_LEGACY_H

#include "jfr/metadata.h"

enum legacy_data {
    OLD_BOOL,
    OLD_I8,
    OLD_U8,
    OLD_I16,
    OLD_U16,
    OLD_I32,
    OLD_U32,
    OLD_I64,
    OLD_U64,
    OLD_FLOAT,
    OLD_DOUBLE,
    OLD_UTF8,
    OLD_UTF16,
    OLD_ARRAY,
    OLD_STRUCT,
    OLD_STRUCT_ARRAY
};

enum { THREAD_CONTENT = 7, STACK_CONTENT = 9 };

/* The new ids of types. The old format numbers each sort of type on its own. */
enum { NEW_LONG = 2, NEW_FLOAT, NEW_DOUBLE, NEW_STRING, NEW_BOOLEAN, NEW_SETTING };
#define NEW_CONTENT(id) (UINT64_C(1) << 32 | (id))
#define NEW_STRUCT(index) (UINT64_C(2) << 32 | (index))
#define NEW_EVENT(id) (UINT64_C(3) << 32 | (id))
#define NEW_ANNOTATION(index) (UINT64_C(4) << 32 | (index))

/* What the old metadata says of a type or field for people. Only a pool has a name here. */
struct legacy_words {
    struct span name, label, description;
};

struct legacy_field {
    struct span name;
    struct legacy_words words;
    uint8_t data;
    bool is_absent;   /* the old format lacks it, and its value is 0 */
    uint32_t content; /* if not 0, the field is a key into this pool */
    uint32_t inner;   /* a struct's index; for OLD_ARRAY, the data type of its elements */
    enum jfr_unit unit;
};

struct legacy_struct {
    uint32_t first_field, field_count;
};

/* An event or a content type, by its new id. */
struct legacy_type {
    uint64_t id;
    uint32_t layout; /* a struct's index */
    uint8_t key_data;
    bool has_start, has_thread, has_stack;
    bool matters, is_setting;
};

struct legacy_schema {
    VEC(struct legacy_field) fields;
    VEC(struct legacy_struct) structs;
    TABLE(struct legacy_type) types;
    VEC(struct legacy_words) type_words, field_words; /* by the indexes that they have in the chunk */
};

/* Reads the old metadata, sets the header's clock, and declares the chunk's types in their new form. */
bool legacy_read_metadata(struct chunk *chunk, struct legacy_schema *schema);
/* Appends a metadata event that declares the chunk's types. */
void legacy_add_metadata(const struct chunk *chunk, const struct legacy_schema *schema, byte_vec *out);
/*
 * Replaces the chunk's bytes, and sets its types and its header. If all events are wanted, the new bytes also
 * have metadata, and the header says that they are of today's format.
 */
bool legacy_rewrite(struct chunk *chunk);

#endif
