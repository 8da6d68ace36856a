/* The page's data, but for its two large parts. */
#include "analysis/weight.h"
#include "model/sides.h"
#include "render/page/html.h"

#define NANOS_PER_MILLI INT64_C(1000000)

enum { MOST_SLICES = 10000 };
enum { OPENS_REVERSED = 1, OPENS_INVERTED = 2, NARROW_FRAMES_CUT = 4, UNSCALED = 8 };

static size_t count_label_roots(const prof_options *options)
{
    size_t count = options->thread_roots;
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        count++;
    return count - MIN(count, options->skip);
}

/* Slices are a round number of milliseconds from the start, so that --from and --to can name any span. */
static void plan_timeline(struct page *page)
{
    const prof_profile *profile = page->profile;
    /* The two sides of a comparison have no time in common. */
    if (diff_key(profile) != NO_ID)
        return;
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (size_t i = 0; i < profile->kinds.count; i++) {
        for (struct times_reader reader = times_begin(&profile->kinds.items[i]->times);
             times_next(&reader);) {
            first = MIN(first, reader.sample.time);
            last = MAX(last, reader.sample.time);
        }
    }
    if (first > last)
        return;
    page->start = profile->header.start > 0 && profile->header.start <= last ? profile->header.start : first;
    uint64_t length = (uint64_t)last - (uint64_t)page->start;
    page->slice_length = NANOS_PER_MILLI;
    for (unsigned step = 0; length / (uint64_t)page->slice_length >= MOST_SLICES; step++)
        page->slice_length = step % 3 == 1 ? page->slice_length / 2 * 5 : page->slice_length * 2;
    page->slices = (uint32_t)(length / (uint64_t)page->slice_length) + 1;
}

static void write_header(struct page *page, const prof_options *options, struct weight weight)
{
    const prof_profile *profile = page->profile;
    const struct header *header = &profile->header;
    page_text(page, span_of(options->title ? options->title : ""));
    page_text(page, span_of(options->highlight ? options->highlight : ""));
    page_text(page, model_text(profile, header->producer));
    page_number(page, (options->reverse ? OPENS_REVERSED : 0) | (options->inverted ? OPENS_INVERTED : 0) |
                          (options->min_width > 0 ? NARROW_FRAMES_CUT : 0) |
                          (options->no_scale ? UNSCALED : 0));
    page_number(page, page->label_roots);
    page_number(page, MAX(page->slices ? page->start : header->start, 0) / NANOS_PER_MILLI);
    page_number(page, MAX(header->duration, 0) / NANOS_PER_MILLI);
    page_number(page, header->inputs);
    page_number(page, page->slice_length / NANOS_PER_MILLI);
    page_number(page, page->slices);
    size_t first_kind = 0;
    while (profile->kinds.items[first_kind] != weight.kind)
        first_kind++;
    page_number(page, first_kind);
    page_number(page, weight.role);
    page_number(page, profile->comments.count);
    for (size_t i = 0; i < profile->comments.count; i++)
        page_text(page, model_text(profile, profile->comments.items[i]));
}

/* The tables can still hold what filters left out, and a page is made to be passed on. */
static void mark_used(const prof_profile *profile, uint8_t *stacks, uint8_t *frames, uint8_t *label_sets)
{
    for (size_t k = 0; k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        for (size_t i = 0; i < kind->rows.count; i++)
            stacks[kind->rows.items[i].stack] = label_sets[kind->rows.items[i].labels] = true;
    }
    stacks_mark_parents(&profile->stacks, stacks);
    for (prof_id stack = 0; stack < profile->stacks.nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(&profile->stacks, stack, &length);
        for (size_t i = 0; i < length; i++)
            frames[run[i]] |= stacks[stack];
    }
}

/* Frames that read the same share a name, which is all that the page tells frames apart by. */
static void write_names(struct page *page, const uint8_t *used)
{
    const prof_profile *profile = page->profile;
    size_t count = profile->frames.count;
    prof_profile *texts = model_new(page->job, INTAKE_EVERYTHING);
    prof_id *names = mem_new(page->job, count + ADDED_FRAMES, sizeof *names);
    if (texts && names) {
        char buffer[FRAME_NAME_SIZE];
        for (size_t i = 0; i < count; i++)
            if (used[i])
                names[i] = model_string(texts, model_frame_name(profile, &profile->frames.items[i], buffer));
        names[count + FRAME_TRUNCATED] = model_cstring(texts, TRUNCATED_NAME);
        names[count + FRAME_NO_STACK] = model_cstring(texts, NO_STACK_NAME);
        job_join(page->job, &texts->job);
        page_number(page, texts->strings.count);
        for (prof_id name = 0; name < texts->strings.count; name++)
            page_text(page, model_text(texts, name));
        page_number(page, count + ADDED_FRAMES);
        for (size_t i = 0; i < count + ADDED_FRAMES; i++) {
            page_number(page, names[i]);
            page_number(page, i < count ? profile->frames.items[i].type : PROF_FRAME_UNKNOWN);
        }
    }
    prof_profile_free(texts);
    mem_free(names);
}

static void write_label(struct page *page, prof_id set, const char *key)
{
    char buffer[DECIMAL_SIZE];
    const prof_label *label =
        model_find_label(page->profile, set, model_find_string(page->profile, span_of(key)));
    page_text(page, label ? model_label_value(page->profile, label, buffer) : span_of(""));
}

static void write_groups(struct page *page, const uint8_t *used)
{
    prof_id base_key = diff_key(page->profile);
    page_number(page, page->profile->label_sets.count);
    for (prof_id set = 0; set < page->profile->label_sets.count; set++) {
        write_label(page, used[set] ? set : 0, LABEL_POOL);
        write_label(page, used[set] ? set : 0, LABEL_SOURCE);
        page_number(page, diff_side(page->profile, base_key, &(struct row){.labels = set}) == BASE);
    }
}

static void write_tables(struct page *page)
{
    const prof_profile *profile = page->profile;
    uint8_t *stacks = mem_new(page->job, profile->stacks.nodes.count, 1);
    uint8_t *frames = mem_new(page->job, profile->frames.count, 1);
    uint8_t *label_sets = mem_new(page->job, profile->label_sets.count, 1);
    if (job_ok(page->job)) {
        mark_used(profile, stacks, frames, label_sets);
        write_names(page, frames);
        write_groups(page, label_sets);
    }
    mem_free(stacks);
    mem_free(frames);
    mem_free(label_sets);
}

void html_write_data(prof_sink *data, const prof_profile *profile, const prof_options *options)
{
    struct job *job = data->job;
    struct page page = {.job = job, .data = data, .label_roots = count_label_roots(options)};
    prof_profile *turned = options->reverse ? html_unreverse(job, profile, page.label_roots) : NULL;
    page.profile = profile = turned ? turned : profile;
    struct weight weight;
    if (job_ok(job) && weight_choose(job, profile, options, true, &weight)) {
        plan_timeline(&page);
        write_header(&page, options, weight);
        write_tables(&page);
        html_write_tree(&page);
        page_number(&page, profile->kinds.count);
        for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++)
            html_write_samples(&page, profile->kinds.items[i]);
    }
    mem_free(page.stack_numbers);
    prof_profile_free(turned);
}
