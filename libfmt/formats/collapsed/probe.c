/* Recognises collapsed text by its lines. */
#include "formats/collapsed/collapsed.h"

unsigned collapsed_probe(const uint8_t *head, size_t length, bool whole)
{
    size_t stacks = 0, others = 0;
    bool has_calls = false;
    struct span rest = {(const char *)head, length};
    while (rest.length) {
        const char *newline = memchr(rest.text, '\n', rest.length);
        if (!newline && !whole)
            break;
        struct span line = {rest.text, newline ? (size_t)(newline - rest.text) : rest.length};
        rest = span_from(rest, line.length + (newline != NULL));
        line = collapsed_content(line);
        struct count count;
        if (line.length)
            ++*(collapsed_take_count(&line, &count) ? &stacks : &others);
        has_calls |= span_has(line, ";");
    }
    /* Many a tool ends most of its lines with a number. Among several other lines, only real stacks are
     * evidence. */
    if (stacks || others)
        return stacks >= others && (has_calls || others < 3) ? BID_GUESS : 0;
    /* Only comments, or a first stack too long to see the end of. */
    bool is_stack = memchr(rest.text, ';', rest.length) && !memchr(rest.text, 0, rest.length);
    return !rest.length || is_stack ? BID_GUESS / 2 : 0;
}
