#include "formats/pfz/records.h"

#define PLACE(name) .offset = offsetof(union record, name), .size = sizeof((union record *)0)->name
/* clang-format off */
#define RANGE(name, low, high, ...) {PLACE(name), .least = (low), .most = (high), __VA_ARGS__}
#define ANY(name, ...) RANGE(name, INT64_MIN, INT64_MAX, __VA_ARGS__)
#define UP_TO(name, high, ...) RANGE(name, 0, high, __VA_ARGS__)
#define ITEM(name, of, ...) UP_TO(name, UINT32_MAX, .refers = true, .table = (of), __VA_ARGS__)
#define STRING(name, ...) ITEM(name, BLOCK_STRINGS, __VA_ARGS__)
#define LAYOUT(fields) {fields, COUNT_OF(fields)}
/* clang-format on */

static const struct field strings[] = {[STRING_LENGTH] = {0}};

static const struct field header[] = {
    STRING(header.producer),
    ANY(header.start),
    ANY(header.end),
    ANY(header.duration),
    STRING(header.period_type),
    STRING(header.period_unit),
    ANY(header.period),
    STRING(header.drop_frames),
    STRING(header.keep_frames),
    STRING(header.doc_url),
    STRING(header.default_column),
    ANY(header.other_events),
    UP_TO(header.inputs, UINT32_MAX),
};

static const struct field comments[] = {STRING(comment, .form = FORM_DELTAS)};

#define KIND_COLUMN(role)                                                                                    \
    UP_TO(kind.columns[role].present, 1), STRING(kind.columns[role].name), STRING(kind.columns[role].unit),  \
        UP_TO(kind.columns[role].scale, MAX_SCALE), UP_TO(kind.columns[role].position, UINT32_MAX),          \
        ANY(kind.columns[role].sum)

static const struct field kinds[] = {
    STRING(kind.name),
    UP_TO(kind.period, INT64_MAX),
    UP_TO(kind.mixed_rates, 1),
    UP_TO(kind.rows, UINT32_MAX),
    UP_TO(kind.timed_samples, INT64_MAX),
    KIND_COLUMN(PROF_COUNT),
    KIND_COLUMN(PROF_TOTAL),
};
_Static_assert(COUNT_OF(kinds) == MAX_COLUMNS, "kinds have the most columns");

static const struct field mappings[] = {
    ANY(mapping.start, .form = FORM_DELTAS),
    ANY(mapping.limit, .form = FORM_DELTAS),
    ANY(mapping.file_offset),
    STRING(mapping.file, .form = FORM_DELTAS),
    STRING(mapping.build_id, .form = FORM_DELTAS),
    UP_TO(mapping.flags, UINT32_MAX),
};

static const struct field functions[] = {
    STRING(function.name, .form = FORM_DELTAS),
    STRING(function.system_name, .form = FORM_DELTAS),
    STRING(function.signature),
    STRING(function.file),
    STRING(function.library),
    UP_TO(function.flags, UINT32_MAX),
    ANY(function.start_line),
};

static const struct field frames[] = {
    ITEM(frame.function, BLOCK_FUNCTIONS, .form = FORM_DELTAS),
    ITEM(frame.mapping, BLOCK_MAPPINGS),
    ANY(frame.address, .form = FORM_DELTAS),
    ANY(frame.line),
    ANY(frame.column),
    RANGE(frame.bytecode_index, INT32_MIN, INT32_MAX),
    UP_TO(frame.type, PROF_FRAME_WAKER),
    UP_TO(frame.flags, UINT16_MAX),
    [FRAME_CALLEE_COUNT] = {0},
    [FRAME_CALLEES] = {.listed = true, .form = FORM_DELTAS | FORM_TOKENS},
};

static const struct field label_sets[] = {
    STRING(label.key, .listed = true),  STRING(label.text, .listed = true),
    STRING(label.unit, .listed = true), UP_TO(label.origin, PROF_LABEL_DETAIL, .listed = true),
    ANY(label.number, .listed = true),  [SET_SIZE] = {0},
};

static const struct field rows[ROW_COLUMNS] = {
    [VALUE_RATE] = {.listed = true},
    [ROW_CALLS] = {.listed = true},
};

static const struct field times[TIME_COLUMNS] = {
    [VALUE_RATE] = {.listed = true},
    [TIME_TIME] = {.form = FORM_DELTAS | FORM_TOKENS},
    [TIME_BACK] = {.form = FORM_TOKENS},
    [TIME_ROW] = {.listed = true, .form = FORM_DELTAS | FORM_TOKENS},
    [TIME_LENGTH_RATE] = {.listed = true, .since = 2},
    [TIME_LENGTH_REST] = {.form = FORM_TOKENS, .since = 2},
};

static const struct field points[] = {
    STRING(point.track),
    STRING(point.source),
    ANY(point.point.time, .form = FORM_DELTAS | FORM_TOKENS),
    ANY(point.point.length, .form = FORM_TOKENS),
    ANY(point.point.value, .form = FORM_TOKENS),
    STRING(point.point.cause),
};

const struct layout pfz_layouts[BLOCK_TYPES] = {
    [BLOCK_STRINGS] = LAYOUT(strings),   [BLOCK_HEADER] = LAYOUT(header),
    [BLOCK_COMMENTS] = LAYOUT(comments), [BLOCK_KINDS] = LAYOUT(kinds),
    [BLOCK_MAPPINGS] = LAYOUT(mappings), [BLOCK_FUNCTIONS] = LAYOUT(functions),
    [BLOCK_FRAMES] = LAYOUT(frames),     [BLOCK_LABEL_SETS] = LAYOUT(label_sets),
    [BLOCK_ROWS] = LAYOUT(rows),         [BLOCK_TIMES] = LAYOUT(times),
    [BLOCK_POINTS] = LAYOUT(points),
};

int64_t field_get(const struct field *field, const void *record)
{
    const void *place = (const char *)record + field->offset;
    if (field->size == sizeof(int64_t))
        return *(const int64_t *)place;
    if (field->size == sizeof(uint16_t))
        return *(const uint16_t *)place;
    return field->least < 0 ? *(const int32_t *)place : (int64_t) * (const uint32_t *)place;
}

void field_set(const struct field *field, void *record, int64_t value)
{
    void *place = (char *)record + field->offset;
    if (field->size == sizeof(int64_t))
        *(int64_t *)place = value;
    else if (field->size == sizeof(uint16_t))
        *(uint16_t *)place = (uint16_t)value;
    else
        *(uint32_t *)place = (uint32_t)value;
}
