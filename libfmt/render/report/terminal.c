#include "render/report/terminal.h"

#include <stdio.h>

enum { NARROWEST_NAME = 12, PROSE_WIDTH = 100, PROSE_SIZE = 2048 };

#define ELLIPSIS "\xE2\x80\xA6"

static void put(struct page *page, enum style style, struct span text)
{
    static const char *const codes[] = {
        [BOLD] = "1", [DIM] = "2", [RED] = "31", [GREEN] = "32", [YELLOW] = "33"};
    bool styled = page->color && style != PLAIN && text.length;
    if (styled)
        sink_printf(page->sink, "\033[%sm", codes[style]);
    sink_text(page->sink, text);
    if (styled)
        sink_text(page->sink, span_of("\033[m"));
}

/* wcwidth would depend on the program's locale. Taking a character for wide at worst leaves a line short. */
static size_t next_width(struct span *text)
{
    return utf8_next(text) >= 0x1100 ? 2 : 1;
}

static size_t width_of(struct span text)
{
    size_t width = 0;
    while (text.length)
        width += next_width(&text);
    return width;
}

/* The longest start of the text that takes at most `room` columns. */
static struct span head_of(struct span text, size_t room)
{
    struct span rest = text;
    size_t length = 0;
    for (size_t width = 0; rest.length && (width += next_width(&rest)) <= room;)
        length = text.length - rest.length;
    return (struct span){text.text, length};
}

static struct span printable(struct page *page, struct span text)
{
    return span_printable(page->sink->job, text, &page->printable);
}

void page_free(struct page *page)
{
    vec_free(&page->text);
    vec_free(&page->printable);
}

void page_end_line(struct page *page)
{
    sink_text(page->sink, span_of("\n"));
    page->column = 0;
}

void page_cell(struct page *page, enum style style, int width, const char *text)
{
    int length = (int)strlen(text), before = MAX(width - length, 0) + 1, after = MAX(-width - length, 0);
    sink_printf(page->sink, "%*s", before, "");
    put(page, style, span_of(text));
    sink_printf(page->sink, "%*s", after, "");
    page->column += (size_t)(before + length + after);
}

/* The length of "java/util/" in java/util/HashMap.get, or of "java.util." with dots. `name` ends in a NUL. */
static size_t package_length(struct span name)
{
    size_t length = 0;
    for (size_t at = 0;; at++) {
        size_t part = strspn(name.text + at, "abcdefghijklmnopqrstuvwxyz0123456789_-");
        at += part;
        if (!part || (name.text[at] != '/' && name.text[at] != '.'))
            return length;
        char next = name.text[at + 1];
        if (name.text[at] == '/' || (next >= 'A' && next <= 'Z'))
            length = at + 1;
    }
}

static struct span initials_of(struct page *page, struct span package)
{
    page->text.count = 0;
    for (size_t at = 0; at < package.length; at++)
        if (!at || strchr("./", package.text[at]) || strchr("./", package.text[at - 1]))
            vec_push(page->sink->job, &page->text, (uint8_t)package.text[at]);
    return span_of_bytes(&page->text);
}

/* First the package goes down to its initials, then it goes, and then the middle of what is left. */
void page_name(struct page *page, enum style style, struct span name, const char *remark)
{
    size_t taken = page->column + 2 + strlen(remark);
    size_t room = !page->width ? SIZE_MAX : MAX(page->width, taken + NARROWEST_NAME) - taken;
    name = printable(page, name);
    struct span package = {name.text, package_length(name)}, rest = span_from(name, package.length);
    size_t width = width_of(rest);
    if (package.length + width > room)
        package = initials_of(page, package);
    put(page, PLAIN, span_of("  "));
    if (package.length + width <= room)
        put(page, DIM, package);
    if (width > room) {
        struct span head = head_of(rest, room * 2 / 5);
        put(page, style, head);
        put(page, DIM, span_of(ELLIPSIS));
        for (room -= width_of(head) + 1; width > room;)
            width -= next_width(&rest);
    }
    put(page, style, rest);
    put(page, DIM, span_of(remark));
    page_end_line(page);
}

/* `first_indent` is for the first line, and `hanging` for the others. */
static void put_wrapped(struct page *page, enum style style, struct span rest, size_t first_indent,
                        size_t hanging)
{
    size_t width = page->width ? MAX(MIN(page->width, PROSE_WIDTH), hanging + NARROWEST_NAME) : SIZE_MAX;
    for (size_t indent = first_indent; rest.length; indent = hanging) {
        struct span line = head_of(rest, width - indent - page->column);
        const char *space = line.length < rest.length ? memrchr(line.text, ' ', line.length + 1) : NULL;
        if (space && space > line.text + 2)
            line.length = (size_t)(space - line.text);
        sink_printf(page->sink, "%*s", (int)indent, "");
        put(page, style, line);
        page_end_line(page);
        rest = span_trim(span_from(rest, line.length));
    }
}

void page_say(struct page *page, enum style style, const char *format, ...)
{
    char prose[PROSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prose, sizeof prose, format, arguments);
    va_end(arguments);
    put_wrapped(page, style, printable(page, span_of(prose)), 0, span_starts(span_of(prose), "- ") ? 2 : 0);
}

void page_rest_of_line(struct page *page, const char *words)
{
    put_wrapped(page, PLAIN, span_of(words), 2, page->column + 2);
}

void page_command(struct page *page, const char *command)
{
    if (!*command)
        return;
    put(page, PLAIN, span_of("    "));
    put(page, DIM, printable(page, span_of(command)));
    page_end_line(page);
}
