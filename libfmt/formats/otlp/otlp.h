/* OpenTelemetry profiles: a dictionary, and a Profile for each column, grouped by resource and scope. */
#ifndef FORMATS_OTLP_H
#define FORMATS_OTLP_H

#include "formats/bids.h"
#include "io/protobuf.h"
#include "model/model.h"
#include "schemas/otlp.pb-c.h"

/* The fields that are framed directly, not by protobuf-c. */
enum { DATA_RESOURCE = 1, DATA_DICTIONARY };
enum { GROUP_HEAD = 1, GROUP_MEMBER, GROUP_SCHEMA }; /* of ResourceProfiles and of ScopeProfiles */
enum { PROFILE_SAMPLES = 2, PROFILE_TIME, PROFILE_PERIOD = 6, PROFILE_ATTRIBUTES = 11 };
enum { ARRAY_VALUES = 1 };
enum dictionary_field {
    TABLE_MAPPINGS = 1,
    TABLE_LOCATIONS,
    TABLE_FUNCTIONS,
    TABLE_LINKS,
    TABLE_STRINGS,
    TABLE_ATTRIBUTES,
    TABLE_STACKS
};

enum { TRACE_ID_SIZE = 16, SPAN_ID_SIZE = 8, LENGTH_PREFIX_SIZE = 4 };

#define ZSTD_MAGIC_TEXT "\x28\xB5\x2F\xFD"

#define LABEL_TRACE_ID "trace_id"
#define LABEL_SPAN_ID "span_id"

/* Attributes from the semantic conventions, and our own. */
#define KEY_THREAD "thread.name"
#define KEY_THREAD_ID "thread.id"
#define KEY_BUILD_ID "process.executable.build_id.gnu"
#define KEY_FOLDED "pprof.location.is_folded"
#define KEY_COMMENT "pprof.profile.comment"
#define KEY_DROP_FRAMES "pprof.profile.drop_frames"
#define KEY_KEEP_FRAMES "pprof.profile.keep_frames"
#define KEY_DOC_URL "pprof.profile.doc_url"
#define KEY_DEFAULT_COLUMN "pprof.scope.default_sample_type"
#define KEY_COLUMN_ORDER "pprof.scope.sample_type_order"
#define KEY_MIXED_RATES "profformat.mixed_rates"
#define KEY_EXACT_TIME "profformat.start_end_duration"
#define KEY_LENGTH "profformat.length_nanos"
#define KEY_SCALE "profformat.decimal_scale"

/* By the bit of each of prof_mapping_flags. */
extern const char *const otlp_mapping_keys[4];

/* Fails unless `text` is two digits for each of the `size` bytes. */
bool otlp_parse_hex(struct span text, uint8_t *bytes, size_t size);
/* Whether the bytes start as the Collector's file exporter frames a message. No message itself starts so. */
bool otlp_has_length_prefix(struct span head);

unsigned otlp_probe(const uint8_t *head, size_t length, bool whole);
prof_status otlp_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status otlp_read_old(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status otlp_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
