/* The dictionary that the OTLP writer fills as it goes. Each call returns an entry's index. */
#ifndef FORMATS_OTLP_WRITER_H
#define FORMATS_OTLP_WRITER_H

#include "formats/otlp/otlp.h"

/* A label set in OTLP's terms. */
struct encoded_labels {
    bool known;
    uint32_t resource; /* an entry of the table of resources */
    int32_t link;
    uint32_t first, count; /* of `attributes` */
};

struct extent {
    size_t start, length;
};

/* Encoded records, each stored once. */
struct records {
    byte_vec bytes; /* each record as a field of the Dictionary */
    TABLE(struct extent) entries;
};

enum { TABLE_RESOURCES = 0 }; /* no part of the Dictionary */

struct otlp_writer {
    struct job *job;
    const prof_profile *profile;
    struct records tables[TABLE_STACKS + 1];
    byte_vec buffer, array;

    /* By the profile's ids: the index, or 0 until known. A frame's is that of the location with it alone. */
    int32_t *mappings, *functions, *frames, *stacks;
    struct encoded_labels *label_sets;
    VEC(int32_t) attributes;

    id_vec path;
    VEC(int32_t) locations;
    VEC(prof_label) labels;
};

/* Call otlp_writer_free afterwards, whatever this returns. */
bool otlp_writer_init(struct otlp_writer *writer, struct job *job, const prof_profile *profile);
void otlp_writer_free(struct otlp_writer *writer);

int32_t otlp_add_string(struct otlp_writer *writer, struct span text);
int32_t otlp_add_stack(struct otlp_writer *writer, prof_id id);
const struct encoded_labels *otlp_add_labels(struct otlp_writer *writer, prof_id set);

/* The value of labels that share a key: an array if there are several, or if `as_array`. It holds until the
 * next call. */
Otlp__Value otlp_value(struct otlp_writer *writer, const prof_label *labels, size_t count, bool as_array);
int32_t otlp_add_attribute(struct otlp_writer *writer, struct span key, Otlp__Value value, prof_id unit);
/* Appends a KeyValue as a field. */
void otlp_put_key_value(struct otlp_writer *writer, byte_vec *bytes, uint32_t number, struct span key,
                        Otlp__Value value);

static inline struct span otlp_record(const struct records *table, uint32_t index)
{
    struct extent extent = table->entries.items[index];
    return (struct span){(const char *)table->bytes.items + extent.start, extent.length};
}

#endif
