#ifndef FORMATS_SPEEDSCOPE_SPEEDSCOPE_H
#define FORMATS_SPEEDSCOPE_SPEEDSCOPE_H

#include "formats/common/text.h"

#define SPEEDSCOPE_SCHEMA "https://www.speedscope.app/file-format-schema.json"
/* A file from this exporter is named after the column that it holds. */
#define SPEEDSCOPE_EXPORTER "libprofformat@"
/* A key of our own, for a list of the profile's facts. */
#define SPEEDSCOPE_MARKS "profformat"

/* A number in billionths. The unit can come after the numbers, which range from 1e-9 s to 1e18 ns. */
typedef __int128 billionths;

/* One entry of "profiles". */
struct speedscope_part {
    prof_id name, unit;
    size_t first_row, rows;
};

struct speedscope_row {
    uint32_t part;
    prof_id stack;
    billionths weight;
};

/* A file, with equal stacks summed. The frames can come last, so stacks hold indexes into `frames`. */
struct speedscope_file {
    id_vec frames;
    struct stacks stacks;
    VEC(struct speedscope_part) parts;
    TABLE(struct speedscope_row) rows;
    prof_id name, exporter;
    int64_t active_part;
};

/* Takes a file that is all zeros. Strings and frames go into the profile. */
void speedscope_parse(prof_source *source, prof_profile *profile, struct speedscope_file *file);
prof_status speedscope_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status speedscope_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
