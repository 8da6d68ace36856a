/* The flame graph as a picture, without script. */
#ifndef RENDER_SVG_SVG_H
#define RENDER_SVG_SVG_H

#include "analysis/flame_graph.h"
#include "io/sink.h"

/* ---- Colours, as 0xRRGGBB. They are those of the page. ---- */

/* If the colour stands for a frame type, sets that type's bit in `types`. */
uint32_t colour_of_box(const struct flame_graph *graph, const struct call_box *box, unsigned *types);

struct legend_entry {
    const char *text;
    uint32_t colour; /* 0 for text alone */
};

enum { MOST_LEGEND_ENTRIES = 9 };
/* `types` has a bit for each frame type that was drawn. Returns the number of entries. */
size_t legend_of(const struct flame_graph *graph, unsigned types,
                 struct legend_entry entries[MOST_LEGEND_ENTRIES]);

/* ---- Text ---- */

/* How many columns of a monospaced font the text takes. */
size_t svg_columns(struct span text);
/* Writes text as XML character data. If it takes more than `columns`, it is cut and ends with an ellipsis. */
void svg_text(prof_sink *sink, struct span text, size_t columns);
/* A Java method's name without its package; any other name whole. */
struct span svg_short_name(struct span name);

#endif
