/* A chunk's types as the public header describes them. Chunks with the same metadata share one schema. */
#ifndef EVENTS_SCHEMA_H
#define EVENTS_SCHEMA_H

#include "events/load.h"

/* The structs that tables show by name, each with the fields that its name is made from. */
enum struct_role {
    AS_FIELDS,
    AS_NAME,   /* a thread group: its name */
    AS_CLASS,  /* its name */
    AS_METHOD, /* its class, name and descriptor */
    AS_THREAD, /* its Java name, its name in the system, and its Java id */
    AS_FRAME,  /* its method and line */
    AS_STACK   /* its frames */
};

struct event_type {
    prof_type public;
    enum struct_role role;
    size_t parts[3]; /* the indexes of the role's fields, or NO_FIELD */

    /* The rest is set only for types that are chosen and are events. */
    uint32_t counter; /* its place in the schemas' `counters`, plus 1 */
    bool is_secret, describes_recording;
    uint32_t secret_fields;
    size_t start_field, duration_field;
};

/* Types and fields have the indexes that they have in the chunk. The last type stands for unknown ones. */
struct schema {
    XXH128_hash_t metadata_hash;
    struct event_type *types;
    prof_field *fields;
    bool *secret_fields;
};

/* Counts the events of all types with one name. */
struct type_counter {
    struct span name;
    const prof_type *type; /* the latest */
    uint64_t given;        /* to the caller */
    uint64_t secret;       /* left out */
};

/* Starts out zeroed. */
struct schemas {
    TABLE(struct schema) known;
    TABLE(struct type_counter) counters;
    VEC(const prof_type *) chosen; /* for prof_events_type */
    struct arena text;
    byte_vec repaired;
};

/* The schema holds until the next call. NULL on failure. */
const struct schema *schema_of(struct schemas *schemas, struct loaded_chunk *loaded,
                               struct type_choice *choice);
void schemas_free(struct schemas *schemas);

/* A type with one field that is marked as simple, such as a symbol, stands for that field's value. */
static inline bool type_wraps_value(const struct jfr_type *type)
{
    return type->is_simple && type->field_count == 1 && !type->fields[0].array &&
           type->fields[0].type->encoding < JFR_STRUCT;
}

#endif
