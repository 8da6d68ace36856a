/* What readers of text share. */
#ifndef FORMATS_COMMON_TEXT_H
#define FORMATS_COMMON_TEXT_H

#include "formats/bids.h"
#include "formats/common/clock.h"

#define LABEL_PROCESS_ID "process_id"

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

/* -1 for any other character. */
static inline int hex_digit(char c)
{
    return is_digit(c) ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* What follows the last `separator`, or all of the text. */
static inline struct span span_after_last(struct span text, char separator)
{
    const char *found = memrchr(text.text, separator, text.length);
    return found ? span_from(text, (size_t)(found + 1 - text.text)) : text;
}

/* Takes the next run of characters that are not blank. Returns false if there is none. */
static inline bool span_take_word(struct span *text, struct span *word)
{
    size_t start = 0;
    while (start < text->length && is_blank(text->text[start]))
        start++;
    size_t end = start;
    while (end < text->length && !is_blank(text->text[end]))
        end++;
    *word = (struct span){text->text + start, end - start};
    *text = span_from(*text, end);
    return word->length > 0;
}

/* A decimal number that is not negative, with any white space around it. */
bool span_to_count(struct span text, int64_t *count);
/* For a probe: the first line that is not blank, trimmed. */
struct span first_line(const uint8_t *head, size_t length);
/* Whether the input ends within the line that was read last. */
bool line_is_cut(const prof_source *source, struct span line);
/* An input that ends early is an error with the option `strict`, and otherwise a loss to report. */
void report_unfinished(prof_source *source, prof_profile *profile, const prof_options *options,
                       const char *what);
/* Fails if lines end with CR alone, since they would be read as one. */
void check_line_ends(prof_source *source);

#endif
