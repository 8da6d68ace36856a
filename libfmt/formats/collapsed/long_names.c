/* Nothing is escaped, but two kinds of name are known to hold semicolons, and their ends can be found. */
#include "formats/collapsed/collapsed.h"

enum { MAX_COMMAND_LINE = 8 << 10 };

/* py-spy's root frames: process 12:"python -c a; b" */
static bool opens_command_line(struct span name)
{
    return span_starts(name, "process ") && span_has(name, ":\"") && !span_ends(name, "\"");
}

static size_t command_line_length(struct span text)
{
    const char *end = memmem(text.text, MIN(text.length, MAX_COMMAND_LINE), "\";", 2);
    return end ? (size_t)(end - text.text) + 1 : span_ends(text, "\"") ? text.length : 0;
}

/* Steps over one type of a JVM descriptor. A class may run into the end of the text. */
static bool take_type(struct span text, size_t *at)
{
    while (*at < text.length && text.text[*at] == '[')
        ++*at;
    if (*at == text.length || !text.text[*at] || !strchr("BCDFIJSVZL", text.text[*at]))
        return false;
    if (text.text[(*at)++] != 'L')
        return true;
    for (; *at < text.length && text.text[*at] != ';'; ++*at)
        if (strchr("() ,*&<:", text.text[*at]))
            return false;
    ++*at;
    return true;
}

/* Where the descriptor whose parameters start at `at` ends: past the text if that stops in a class, or 0. */
static size_t descriptor_end(struct span text, size_t at)
{
    while (at < text.length && text.text[at] != ')')
        if (!take_type(text, &at))
            return 0;
    if (at >= text.length)
        return at > text.length ? at : 0;
    at++;
    return take_type(text, &at) ? at : 0;
}

static size_t parameters_start(struct span name)
{
    const char *parenthesis = memrchr(name.text, '(', name.length);
    return parenthesis ? (size_t)(parenthesis - name.text) + 1 : name.length;
}

bool collapsed_may_go_on(struct span name)
{
    return opens_command_line(name) || descriptor_end(name, parameters_start(name)) > name.length;
}

size_t collapsed_name_length(struct span text, size_t shortest)
{
    struct span name = {text.text, shortest};
    if (opens_command_line(name))
        return MAX(command_line_length(text), shortest);
    size_t end = descriptor_end(text, parameters_start(name));
    if (!end || end > text.length)
        return shortest;
    struct span rest = span_from(text, end);
    size_t suffix = span_starts(rest, "_[") && rest.length >= SUFFIX_LENGTH ? SUFFIX_LENGTH : 0;
    if (rest.length == suffix || rest.text[suffix] == ';')
        return end + suffix;
    /* The return type's semicolon serves as the separator too. */
    return text.text[end - 1] == ';' ? end - 1 : shortest;
}
