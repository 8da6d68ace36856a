/* Collapsed stacks: a line for each stack, its frames root first and joined by ';', then a count. */
#ifndef FORMATS_COLLAPSED_H
#define FORMATS_COLLAPSED_H

#include "formats/common/text.h"

/* The letter of each frame type's suffix, as in _[j]; 0 where there is none. */
extern const char collapsed_type_letters[PROF_FRAME_WAKER + 1];
enum { SUFFIX_LENGTH = sizeof "_[j]" - 1 };

/* Stands for digits * 10^exponent. */
struct count {
    int64_t digits, exponent;
    bool inexact; /* it had more digits than 64 bits hold */
};

/* A line without its trailing blanks. Empty for a comment. */
struct span collapsed_content(struct span line);
/* Takes the number off the end of a line's content, with the blanks before it. */
bool collapsed_take_count(struct span *line, struct count *count);

/* Whether a semicolon after this text could be part of the same name. */
bool collapsed_may_go_on(struct span name);
/* The length of such a name at the start of `text`, in which the first semicolon is at `shortest`. */
size_t collapsed_name_length(struct span text, size_t shortest);

unsigned collapsed_probe(const uint8_t *head, size_t length, bool whole);
prof_status collapsed_read(prof_source *source, prof_profile *profile, const prof_options *options);
/* Reads lines with two counts, before and after, as a comparison. */
prof_status collapsed_read_diff(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status collapsed_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
