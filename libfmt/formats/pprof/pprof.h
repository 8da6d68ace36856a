#ifndef FORMATS_PPROF_H
#define FORMATS_PPROF_H

#include "formats/table.h"
#include "io/protobuf.h"
#include "model/model.h"
#include "schemas/profile.pb-c.h"

/* The fields that are framed directly, not by protobuf-c. */
enum profile_field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9
};
enum sample_field { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };

unsigned pprof_probe(const uint8_t *head, size_t length, bool whole);
prof_status pprof_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status pprof_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
