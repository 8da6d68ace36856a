/* The page's header: all that it knows but for the tree and the samples. Times are in milliseconds. */
#include "analysis/flame_graph.h"
#include "core/numbering.h"
#include "model/sides.h"
#include "model/units.h"
#include "ops/clock.h"
#include "render/page/page.h"

static struct span text_or_empty(const char *text)
{
    return span_of(text ? text : "");
}

static void write_opening_view(struct json_writer *json, const struct page *page)
{
    const prof_options *options = page->options;
    const struct kind *kind = page->report.tally.weight.kind;
    json_put_string(json, "title", text_or_empty(options->title));
    json_put_string(json, "highlight", text_or_empty(options->highlight));
    json_put_string(json, "firstKind", model_text(page->profile, kind->name));
    /* A kind that has only counts says nothing about how to weigh the others. */
    bool prefers_counts = options->weight == PROF_WEIGHT_COUNT ||
                          (page->report.tally.weight.role == PROF_COUNT && kind->columns[PROF_TOTAL].present);
    json_put_string(json, "firstWeight", span_of(prefers_counts ? "count" : "total"));
    json_put_boolean(json, "reversed", options->reverse && !page->profile->header.reversed);
    json_put_boolean(json, "inverted", options->inverted != page->profile->header.reversed);
    json_put_boolean(json, "narrowFramesCut", options->min_width > 0);
    json_put_boolean(json, "unscaled", options->no_scale && diff_key(page->profile) != NO_ID);
    json_put_integer(json, "labelRoots", (int64_t)count_label_roots(options));
}

static void write_recording(struct json_writer *json, const struct page *page)
{
    const prof_profile *profile = page->profile;
    const struct header *header = &profile->header;
    const struct timeline *timeline = &page->timeline;
    int64_t start = timeline->slices ? timeline->start : header->start;
    char clock[CLOCK_TEXT_SIZE];
    json_put_string(json, "producer", model_text(profile, header->producer));
    json_put_boolean(json, "isDiff", diff_key(profile) != NO_ID);
    json_put_string(json, "start", span_of(start > 0 ? clock_spell(profile, start, clock) : ""));
    json_put_integer(json, "duration", MAX(header->duration, 0) / NANOS_PER_MILLI);
    json_put_integer(json, "inputs", header->inputs);
    json_put_integer(json, "sliceLength", timeline->slice_length / NANOS_PER_MILLI);
    json_put_integer(json, "slices", timeline->slices);
    json_open_array(json, "notes");
    for (size_t i = 0; i < profile->comments.count; i++)
        json_put_string(json, NULL, model_text(profile, profile->comments.items[i]));
    json_close_array(json);
}

static void write_column(struct json_writer *json, const struct page *page, struct weight weight)
{
    const prof_profile *profile = page->profile;
    const struct column *column = weight_column(weight);
    if (!column->present) {
        json_put_null(json, NULL);
        return;
    }
    struct unit unit = unit_parse(model_text(profile, column->unit));
    json_open_object(json, NULL);
    json_put_string(json, "name", model_text(profile, column->name));
    json_put_string(json, "noun", weight_noun(profile, weight));
    json_put_integer(json, "scale", column->scale);
    json_put_integer(json, "dimension", unit.dimension);
    json_put_integer(json, "size", unit.size);
    json_put_real(json, "workRatio", work_ratio(profile, weight.kind, page->options), 15);
    json_close_object(json);
}

static void write_kinds(struct json_writer *json, const struct page *page)
{
    const prof_profile *profile = page->profile;
    json_open_array(json, "kinds");
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        json_open_object(json, NULL);
        json_put_string(json, "name", model_text(profile, kind->name));
        json_open_array(json, "columns");
        write_column(json, page, (struct weight){kind, PROF_COUNT});
        write_column(json, page, (struct weight){kind, PROF_TOTAL});
        json_close_array(json);
        json_put_boolean(json, "timed", page_is_timed(page, kind));
        json_put_boolean(json, "setsIdleAside", idle_is_set_aside(profile, kind, page->options));
        json_close_object(json);
    }
    json_close_array(json);
}

/* The profile's tables can still hold what filters left out, and a page is made to be passed on. */
static void write_frames(struct json_writer *json, const struct page *page)
{
    const struct call_tree *tree = &page->tree;
    size_t frames = tree->frames + ADDED_FRAMES;
    uint8_t *used = mem_new(page->job, frames, 1);
    struct numbering names = {0};
    if (used && vec_extend(page->job, &names.numbers, page->report.tally.functions.list.count)) {
        for (size_t node = 1; node < tree->nodes.count; node++)
            used[tree->nodes.items[node].frame] = true;
        json_open_array(json, "frameNames");
        for (prof_id frame = 0; frame < frames; frame++)
            json_put_integer(json, NULL,
                             used[frame]
                                 ? number_of(page->job, &names,
                                             call_tree_function(tree, &page->report.tally.functions, frame))
                                 : 0);
        json_close_array(json);
        json_open_array(json, "frameTypes");
        for (prof_id frame = 0; frame < frames; frame++)
            json_put_integer(json, NULL,
                             used[frame] && frame < tree->frames ? page->profile->frames.items[frame].type
                                                                 : 0);
        json_close_array(json);
        json_open_array(json, "names");
        json_put_string(json, NULL, span_of(""));
        for (size_t i = 0; i < names.ids.count; i++)
            json_put_string(json, NULL, function_name(&page->report.tally.functions, names.ids.items[i]));
        json_close_array(json);
        json_open_array(json, "isOwn");
        json_put_integer(json, NULL, false);
        for (size_t i = 0; i < names.ids.count; i++)
            json_put_integer(json, NULL,
                             names.ids.items[i] < page->judged_functions &&
                                 function_is_own(&page->report.tally.own, names.ids.items[i]));
        json_close_array(json);
        page_write_run_noise(json, page, &names.ids);
    }
    numbering_free(&names);
    mem_free(used);
}

/* A group is a label set. As with frames, one that no row uses is left empty. */
static void write_groups(struct json_writer *json, const struct page *page)
{
    const prof_profile *profile = page->profile;
    prof_id base_key = diff_key(profile);
    uint8_t *used = mem_new(page->job, profile->label_sets.count, 1);
    if (!used)
        return;
    for (size_t k = 0; k < profile->kinds.count; k++)
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++)
            used[profile->kinds.items[k]->rows.items[i].labels] = true;
    TABLE(prof_label) distinct = {0};
    json_open_array(json, "groups");
    for (prof_id set = 0; set < profile->label_sets.count; set++) {
        size_t count;
        const prof_label *labels = model_label_set(profile, used[set] ? set : 0, &count);
        json_open_array(json, NULL);
        for (size_t i = 0; i < count; i++)
            if (labels[i].key != base_key && labels[i].key != page->report.tally.idleness.key)
                json_put_integer(json, NULL, table_intern(page->job, &distinct, &labels[i], sizeof *labels));
        json_close_array(json);
    }
    json_close_array(json);
    json_open_array(json, "isBase");
    for (prof_id set = 0; set < profile->label_sets.count; set++)
        json_put_integer(json, NULL, diff_side(profile, base_key, &(struct row){.labels = set}) == BASE);
    json_close_array(json);
    json_open_array(json, "labels");
    for (size_t i = 0; i < distinct.count; i++) {
        char buffer[DECIMAL_SIZE];
        json_open_array(json, NULL);
        json_put_string(json, NULL, model_text(profile, distinct.items[i].key));
        json_put_string(json, NULL, model_label_value(profile, &distinct.items[i], buffer));
        json_close_array(json);
    }
    json_close_array(json);
    json_open_array(json, "numberedKeys");
    for (size_t i = 0; i < page->numbered_keys->count; i++)
        json_put_string(json, NULL, model_text(profile, page->numbered_keys->items[i]));
    json_close_array(json);
    table_free(&distinct);
    mem_free(used);
}

static void write_tracks(struct json_writer *json, const struct page *page)
{
    const prof_profile *profile = page->profile;
    json_open_array(json, "tracks");
    for (size_t i = 0; page->timeline.slices && i < profile->tracks.count; i++) {
        const struct track *track = &profile->tracks.items[i];
        json_open_object(json, NULL);
        json_put_string(json, "name", model_text(profile, track->name));
        json_put_string(json, "source", model_text(profile, track->source));
        json_open_array(json, "points");
        for (size_t n = 0; n < track->points.count; n++) {
            const struct track_point *point = &track->points.items[n];
            json_open_array(json, NULL);
            json_put_real(json, NULL, timeline_millis(&page->timeline, point->time), 3);
            json_put_decimal(json, NULL, point->length, 6);
            json_put_integer(json, NULL, point->value);
            json_put_string(json, NULL, model_text(profile, point->cause));
            json_close_array(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}

void page_write_header(struct page *page)
{
    struct json_writer json = json_writer_on(page->data, JSON_COMPACT);
    json_open_object(&json, NULL);
    write_opening_view(&json, page);
    write_recording(&json, page);
    write_kinds(&json, page);
    write_frames(&json, page);
    write_groups(&json, page);
    write_tracks(&json, page);
    page_write_findings(&json, page);
    json_close_object(&json);
}
