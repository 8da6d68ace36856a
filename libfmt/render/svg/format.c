/*
 * Nothing in the picture can measure text, so its font is monospaced. It has a background of its own, to be
 * legible on a dark page. Positions are whole tenths of a pixel, so that no locale can change a decimal
 * point.
 */
#include <math.h>

#include "analysis/figure.h"
#include "render/svg/svg.h"

enum { WIDTH = 1200, MARGIN = 10, GRAPH_WIDTH = WIDTH - 2 * MARGIN, ROW = 17, HEAD = 54, FOOT = 32 };
/* Image libraries refuse pictures that are much higher. */
enum { MOST_ROWS = 500 };
#define COLUMN_WIDTH 7.25
#define NARROWEST_BOX 0.5
#define NARROWEST_LABEL 26.0
/* Hairlines can make a graph many times as high as all that can be read in it, so it ends soon after that. */
enum { ROWS_WITHOUT_LABELS = 5 };

/* A function that only calls itself, again and again, is drawn once: as the last box of such a run. */
struct place {
    uint32_t row, repeats;
    bool is_repeated;
};

struct picture {
    prof_sink *sink;
    const struct flame_graph *graph;
    bool root_at_top;
    struct place *places; /* by box */
    uint32_t rows;
    bool leaves_rows_out;
    unsigned types; /* a bit for each frame type that was drawn */
};

static const char *decimal(char out[DECIMAL_SIZE], double value, unsigned places)
{
    text_decimal(out, llround(fmax(fmin(value * pow(10, places), 1e18), -1e18)), places);
    return out;
}

static double pixels(const struct picture *picture, int64_t width)
{
    return GRAPH_WIDTH * ((double)width / (double)MAX(picture->graph->boxes.boxes.items[0].width, 1));
}

static void place_boxes(struct picture *picture)
{
    const struct call_boxes *boxes = &picture->graph->boxes;
    uint32_t top = 0, top_label = 0;
    for (size_t i = 1; i < boxes->boxes.count; i++) {
        const struct call_box *box = &boxes->boxes.items[i], *parent = &boxes->boxes.items[box->parent];
        struct place *above = &picture->places[box->parent], *place = &picture->places[i];
        bool repeats = box->function == parent->function && box->width == parent->width;
        above->is_repeated |= repeats;
        *place = (struct place){above->row + !repeats, repeats ? above->repeats + 1 : 0};
        if (!call_box_is_narrow(boxes, box))
            top = MAX(top, place->row);
        if (pixels(picture, box->width) >= NARROWEST_LABEL)
            top_label = MAX(top_label, place->row);
    }
    picture->rows = MIN(MIN(top, top_label + ROWS_WITHOUT_LABELS) + 1, MOST_ROWS);
    picture->leaves_rows_out = top >= picture->rows;
}

static void write_amount(const struct picture *picture, int64_t value)
{
    const struct tally *tally = &picture->graph->tally;
    const struct column *column = weight_column(tally->weight);
    sink_text(picture->sink, span_of(column_figure(tally->profile, column, value).text));
    if (unit_parse(model_text(tally->profile, column->unit)).dimension != UNIT_OTHER)
        return;
    sink_text(picture->sink, span_of(" "));
    svg_text(picture->sink, weight_noun(tally->profile, tally->weight), 30);
}

static void write_figures(const struct picture *picture, const struct call_box *box)
{
    const struct tally *tally = &picture->graph->tally;
    struct amounts weight = flame_graph_weight(picture->graph, box);
    char number[DECIMAL_SIZE];
    for (int side = tally_compares(tally) ? BASE : NEW; side >= NEW; side--) {
        write_amount(picture, weight.of[side].value);
        sink_printf(picture->sink, ", %s%%%s",
                    decimal(number, tally_share(tally, weight.of[side].value, side), 2),
                    side == BASE ? " \u2192 " : "");
    }
    if (!tally_compares(tally))
        return;
    struct change change = tally_change(tally, &weight);
    sink_printf(picture->sink, "; %s%s pp%s", change.points > 0 ? "+" : "", decimal(number, change.points, 2),
                !change.real && change.error > 0 ? ", noise" : "");
}

static void write_box(struct picture *picture, const struct call_box *box, struct place place)
{
    enum { LONGEST_TITLE = 1000, FEWEST_COLUMNS = 3, PADDING = 3 };
    prof_sink *sink = picture->sink;
    struct span name =
        box->depth ? function_name(&picture->graph->tally.functions, box->function) : span_of("all");
    double x = MARGIN + pixels(picture, box->left), width = pixels(picture, box->width);
    unsigned y = HEAD + ROW * (picture->root_at_top ? place.row : picture->rows - 1 - place.row);
    struct figure calls = count_figure(place.repeats + 1);
    char numbers[2][DECIMAL_SIZE];
    sink_text(sink, span_of("<g><title>"));
    svg_text(sink, name, LONGEST_TITLE);
    if (place.repeats)
        sink_printf(sink, " \u00d7%s", calls.text);
    sink_text(sink, span_of(" ("));
    write_figures(picture, box);
    sink_printf(sink, ")</title><rect x=\"%s\" y=\"%u\" width=\"%s\" height=\"%d\" fill=\"#%06x\"/>",
                decimal(numbers[0], x, 1), y, decimal(numbers[1], width > 3 ? width - 0.7 : width, 1),
                ROW - 1, colour_of_box(picture->graph, box, &picture->types));
    size_t columns = (size_t)(fmax(width - PADDING - 1, 0) / COLUMN_WIDTH);
    size_t suffix = place.repeats ? strlen(calls.text) + 2 : 0;
    if (columns >= FEWEST_COLUMNS + suffix) {
        columns -= suffix;
        sink_printf(sink, "<text x=\"%s\" y=\"%u\">", decimal(numbers[0], x + PADDING, 1), y + 12);
        svg_text(sink, svg_columns(name) <= columns ? name : svg_short_name(name), columns);
        if (place.repeats)
            sink_printf(sink, " \u00d7%s", calls.text);
        sink_text(sink, span_of("</text>"));
    }
    sink_text(sink, span_of("</g>\n"));
}

static void write_matched_share(const struct picture *picture)
{
    const struct tally *tally = &picture->graph->tally;
    sink_text(picture->sink, span_of(" \u00b7 "));
    svg_text(picture->sink, span_of(tally->options->highlight), 24);
    sink_text(picture->sink, span_of(": "));
    for (int side = tally_compares(tally) ? BASE : NEW; side >= NEW; side--)
        sink_printf(picture->sink, "%s%s",
                    percent_figure(tally_share(tally, picture->graph->matched.of[side].value, side)).text,
                    side == BASE ? " \u2192 " : "");
}

static void write_caption(const struct picture *picture)
{
    const struct tally *tally = &picture->graph->tally;
    prof_sink *sink = picture->sink;
    struct amounts all = flame_graph_weight(picture->graph, &picture->graph->boxes.boxes.items[0]);
    struct span kind = model_text(tally->profile, tally->weight.kind->name);
    if (!span_is(kind, "samples")) {
        svg_text(sink, kind, 30);
        sink_text(sink, span_of(": "));
    }
    if (tally_compares(tally)) {
        sink_text(sink, span_of("base "));
        write_amount(picture, all.of[BASE].value);
        sink_text(sink, span_of(" \u2192 new "));
    }
    write_amount(picture, all.of[NEW].value);
    if (tally_compares(tally))
        sink_text(sink, span_of(tally->operations.of[BASE] ? ", compared for each operation"
                                : tally->options->no_scale ? ", not scaled"
                                                           : ", each scaled to 100%"));
    if (tally->set_aside[NEW] || tally->set_aside[BASE])
        sink_text(sink, span_of(" \u00b7 without idle threads"));
    if (tally->options->reverse)
        sink_text(sink, span_of(" \u00b7 bottom-up"));
    if (picture->graph->matches)
        write_matched_share(picture);
    if (picture->leaves_rows_out)
        sink_text(sink, span_of(picture->rows == MOST_ROWS ? " \u00b7 the deepest frames are not drawn"
                                                           : " \u00b7 the narrowest frames are not drawn"));
}

static void write_heading(const struct picture *picture, unsigned height)
{
    enum { TITLE_COLUMNS = 120 };
    const struct tally *tally = &picture->graph->tally;
    prof_sink *sink = picture->sink;
    const char *title = tally->options->title   ? tally->options->title
                        : tally_compares(tally) ? "Comparison"
                                                : "Flame graph";
    sink_printf(sink,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- libprofformat -->\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
                "font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace\" "
                "font-size=\"12\" fill=\"#101214\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
                "<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">",
                WIDTH, height, WIDTH, height, MARGIN);
    svg_text(sink, span_of(title), TITLE_COLUMNS);
    sink_printf(sink, "</text>\n<text x=\"%d\" y=\"43\" fill=\"#4a525c\">", MARGIN);
    write_caption(picture);
    sink_text(sink, span_of("</text>\n"));
}

static void write_legend(const struct picture *picture, unsigned y)
{
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    size_t count = legend_of(picture->graph, picture->types, entries);
    for (unsigned i = 0, x = MARGIN; i < count; i++) {
        if (entries[i].colour) {
            sink_printf(picture->sink, "<rect x=\"%u\" y=\"%u\" width=\"10\" height=\"10\" fill=\"#%06x\"/>",
                        x, y - 9, entries[i].colour);
            x += 14;
        }
        sink_printf(picture->sink, "<text x=\"%u\" y=\"%u\" fill=\"#4a525c\">%s</text>\n", x, y,
                    entries[i].text);
        x += (unsigned)((double)(strlen(entries[i].text) + 2) * COLUMN_WIDTH);
    }
}

static void write_picture(struct picture *picture)
{
    const struct call_boxes *boxes = &picture->graph->boxes;
    place_boxes(picture);
    unsigned height = HEAD + picture->rows * ROW + FOOT;
    write_heading(picture, height);
    for (size_t i = 0; i < boxes->boxes.count; i++) {
        const struct call_box *box = &boxes->boxes.items[i];
        struct place place = picture->places[i];
        if (place.row < picture->rows && !place.is_repeated && box->width && !call_box_is_narrow(boxes, box))
            write_box(picture, box, place);
    }
    write_legend(picture, height - 12);
    sink_text(picture->sink, span_of("</svg>\n"));
}

static prof_status svg_write(prof_sink *sink, const prof_profile *profile, const prof_options *options)
{
    struct flame_graph graph;
    struct picture picture = {sink, &graph, .root_at_top = options->reverse != options->inverted};
    if (flame_graph_make(&graph, sink->job, profile, options, 100 * NARROWEST_BOX / GRAPH_WIDTH))
        picture.places = mem_new(sink->job, graph.boxes.boxes.count, sizeof *picture.places);
    if (picture.places)
        write_picture(&picture);
    mem_free(picture.places);
    flame_graph_free(&graph);
    return job_status(sink->job);
}

const prof_format format_svg = {
    .name = "svg",
    .description = "flame graph, as a picture without script",
    .suffixes = "svg",
    .labels = LABEL_BASE,
    .holds = PROF_HOLDS_NEGATIVES | PROF_HOLDS_FRAME_TYPES | PROF_HOLDS_TRUNCATION | PROF_HOLDS_FILES,
    .flags = PROF_FORMAT_FOR_PEOPLE | PROF_FORMAT_TITLED,
    .write = svg_write,
};
