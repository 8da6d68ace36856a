#include <math.h>

#include "render/svg/svg.h"

enum { MATCH_COLOUR = 0xf56ef5 };

struct hsl {
    double hue, saturation, lightness; /* in degrees and percent */
};

/* By prof_frame_type, with async-profiler's hues. */
static const struct {
    const char *name;
    struct hsl colour;
} frame_types[] = {
    {"", {215, 12, 80}},        {"interpreted", {120, 48, 82}}, {"compiled", {120, 66, 64}},
    {"inlined", {180, 58, 61}}, {"native", {0, 76, 70}},        {"C++", {60, 62, 58}},
    {"kernel", {33, 92, 55}},   {"C1 compiled", {76, 70, 73}},  {"waker", {230, 75, 76}},
};

static uint32_t rgb_of(struct hsl colour, double lighter)
{
    double light = (colour.lightness + lighter) / 100,
           reach = colour.saturation / 100 * MIN(light, 1 - light);
    uint32_t rgb = 0;
    for (int channel = 0; channel < 3; channel++) {
        double turn = fmod(12 - 4 * channel + colour.hue / 30, 12);
        rgb =
            rgb << 8 | (uint32_t)lround(255 * (light - reach * fmax(fmin(fmin(turn - 3, 9 - turn), 1), -1)));
    }
    return rgb;
}

/* From 0 to 1, and the same on every run. */
static double hash_of(struct span text)
{
    return hash_bytes(text.text, text.length, 0) / 0x1p32;
}

/* From -1, for gone, to 1, for new. Blue and orange stay apart with every common colour blindness. */
static uint32_t colour_of_change(double change)
{
    enum { GREY = 222 };
    static const int ends[2][3] = {{64, 148, 255}, {255, 128, 16}};
    uint32_t rgb = 0;
    for (int channel = 0; channel < 3; channel++)
        rgb =
            rgb << 8 | (uint32_t)lround(GREY + (ends[change > 0][channel] - GREY) * pow(fabs(change), 0.75));
    return rgb;
}

/* Where a profile has no frame types, code of one package or module shares a hue. */
static uint32_t colour_of_package(struct span name)
{
    struct span family = {name.text, name.length - svg_short_name(name).length};
    while (family.length < name.length && (!family.length || !strchr("/.:`_", name.text[family.length - 1])))
        family.length++;
    return rgb_of((struct hsl){fmod(350 + 230 * hash_of(family), 360), 68, 70}, 8 * hash_of(name));
}

uint32_t colour_of_box(const struct flame_graph *graph, const struct call_box *box, unsigned *types)
{
    const struct tally *tally = &graph->tally;
    if (graph->matches && box->depth && graph->matches[box->function])
        return MATCH_COLOUR;
    if (tally_compares(tally)) {
        struct amounts weight = flame_graph_weight(graph, box);
        struct change change = tally_change(tally, &weight);
        double both = fabs(tally_share(tally, weight.of[NEW].value, NEW)) +
                      fabs(tally_share(tally, weight.of[BASE].value, BASE));
        return colour_of_change(change.real && both > 0 ? fmax(fmin(change.points / both, 1), -1) : 0);
    }
    if (graph->has_negatives)
        return colour_of_change((double)flame_graph_weight(graph, box).of[NEW].value /
                                (double)MAX(box->width, 1));
    struct span name = box->depth ? function_name(&graph->tally.functions, box->function) : span_of("[all]");
    prof_frame_type type = box->depth ? flame_graph_type(graph, box) : PROF_FRAME_UNKNOWN;
    if (type == PROF_FRAME_UNKNOWN && !span_starts(name, "[")) {
        if (!graph->has_types)
            return colour_of_package(name);
        /* Annotated text marks all but native code. */
        type = span_has(name, "::") ? PROF_FRAME_CPP : PROF_FRAME_NATIVE;
    }
    *types |= 1u << type;
    return rgb_of(frame_types[type].colour, 8 * hash_of(name) - 3);
}

size_t legend_of(const struct flame_graph *graph, unsigned types,
                 struct legend_entry entries[MOST_LEGEND_ENTRIES])
{
    size_t count = 0;
    if (tally_compares(&graph->tally)) {
        static const char *const steps[] = {"gone", "halved", "same or noise", "doubled", "new"};
        static const double changes[] = {-1, -1.0 / 3, 0, 1.0 / 3, 1};
        entries[count++] = (struct legend_entry){"Change, callees included:"};
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            entries[count++] = (struct legend_entry){steps[i], colour_of_change(changes[i])};
    } else if (graph->has_negatives) {
        entries[count++] = (struct legend_entry){"negative", colour_of_change(-1)};
        entries[count++] = (struct legend_entry){"positive", colour_of_change(1)};
    } else if (!graph->has_types) {
        entries[count++] = (struct legend_entry){"Colour by package"};
    } else {
        for (size_t type = 1; type < COUNT_OF(frame_types); type++)
            if (types & 1u << type)
                entries[count++] =
                    (struct legend_entry){frame_types[type].name, rgb_of(frame_types[type].colour, 0)};
    }
    if (graph->matches)
        entries[count++] = (struct legend_entry){"matched", MATCH_COLOUR};
    return count;
}
