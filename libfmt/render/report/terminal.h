/* Lines for a terminal: they fit its width, and hold no control character but our own colours. */
#ifndef RENDER_REPORT_TERMINAL_H
#define RENDER_REPORT_TERMINAL_H

#include "io/sink.h"

enum style { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

struct page {
    prof_sink *sink;
    bool color;
    size_t width;  /* 0 for no limit */
    size_t column; /* where the line has come to */
    byte_vec text, printable;
};

void page_free(struct page *page);

/* A short text of our own, in ASCII, as a column: set to the right, or with a negative width to the left. */
void page_cell(struct page *page, enum style style, int width, const char *text);
/* Ends the line with a name, shortened to fit beside `remark`, which may be "". */
void page_name(struct page *page, enum style style, struct span name, const char *remark);
/* Whole lines, broken between words. A text that starts with "- " has its other lines indented. */
void page_say(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3);
/* Ends the line with words of our own, which go on at this column if they do not fit. */
void page_rest_of_line(struct page *page, const char *words);
/* A line of its own that is never broken, so that it can be copied. */
void page_command(struct page *page, const char *command);
void page_end_line(struct page *page);

#endif
