#ifndef FORMATS_PPROF_H
#define FORMATS_PPROF_H

#include "formats/bids.h"
#include "io/protobuf.h"
#include "model/model.h"
#include "schemas/profile.pb-c.h"

/* The fields of the records that a file has many of. They are coded directly, not by protobuf-c. */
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
enum label_field { LABEL_FIELD_KEY = 1, LABEL_FIELD_TEXT, LABEL_FIELD_NUMBER, LABEL_FIELD_UNIT };
enum location_field { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_FOLDED };
enum line_field { LINE_FUNCTION = 1, LINE_LINE, LINE_COLUMN };
enum function_field {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_SYSTEM_NAME,
    FUNCTION_FILE,
    FUNCTION_START_LINE
};

/*
 * Marks for what a column cannot say itself. Each goes on with the column's number from 1, a comma, and then
 * the power of ten that its values were multiplied by, or the name that it had before it lost "-" and ":".
 */
#define SCALE_MARK MARK_PREFIX "column_scale="
#define NAME_MARK MARK_PREFIX "column_name="
/* This column counts samples that were taken at different rates. Nothing follows the comma. */
#define MIXED_RATES_MARK MARK_PREFIX "column_mixed_rates="
/* Tells people of a scale. Files from 0.1.0 have this comment and no mark. */
#define SCALE_COMMENT "pprof has no fractions, so each value in column "

unsigned pprof_probe(const uint8_t *head, size_t length, bool whole);
prof_status pprof_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status pprof_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
