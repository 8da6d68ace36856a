/* What the readers in this folder share. */
#ifndef FORMATS_NEIGHBOURS_TEXT_H
#define FORMATS_NEIGHBOURS_TEXT_H

#include "formats/common/java.h"

enum { MICROSECOND = 1000, SECOND = 1000000000 };

/* Unlike <ctype.h>, these are the same in any locale. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline struct span span_to(struct span text, const char *end)
{
    return (struct span){text.text, (size_t)(end - text.text)};
}

/* What follows the last `separator`, or all of the text. */
static inline struct span span_after_last(struct span text, char separator)
{
    const char *found = memrchr(text.text, separator, text.length);
    return found ? span_from(text, (size_t)(found + 1 - text.text)) : text;
}

/* Takes the prefix off, if the text has it. */
static inline bool span_skip(struct span *text, const char *prefix)
{
    bool found = span_starts(*text, prefix);
    *text = span_from(*text, found ? strlen(prefix) : 0);
    return found;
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

/* Lines that end with CR alone would be read as one. */
static inline void check_line_ends(prof_source *source)
{
    struct span head = span_trim(source_peek(source, 4096));
    if (span_has(head, "\r") && !span_has(head, "\n"))
        job_fail_line(source->job, PROF_ERR_CORRUPT, 1, "lines must end with LF or CRLF, not with CR alone");
}

/* Widens the profile's period of time to hold a moment, which is not negative. 0 means none. */
static inline void cover_time(struct header *header, int64_t time)
{
    if (!time)
        return;
    header->start = header->start ? MIN(header->start, time) : time;
    header->end = MAX(header->end, time);
    header->duration = header->end - header->start;
}

#endif
