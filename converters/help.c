#include <string.h>

#include "command.h"

enum { HELP_COLUMN = 26 };

static const char introduction[] =
    "Usage: prof-convert [FLAGS] INPUT... OUTPUT           convert\n"
    "       prof-convert [FLAGS] INPUT                     report what went wrong, and where\n"
    "       prof-convert [FLAGS] --diff BASE NEW [OUTPUT]  compare\n"
    "\n"
    "Inputs are recognised by content, compressed or not; several, or a directory,\n"
    "are merged. OUTPUT's name gives its format. - is standard input or output.\n"
    "\n"
    "Examples:\n"
    "  prof-convert app.jfr                       where the time goes\n"
    "  prof-convert app.jfr app.pb.gz             every kind of sample, for pprof\n"
    "  prof-convert app.jfr - | flamegraph.pl     CPU samples as collapsed stacks\n"
    "  prof-convert --alloc --total app.jfr alloc.txt\n"
    "                                             allocated bytes for each stack\n"
    "  prof-convert --wall --no-idle executors/ all.pb.gz\n"
    "                                             a directory, less its idle threads\n"
    "  prof-convert --diff old.jfr new.jfr --max-change 10\n"
    "                                             what changed, as a gate for CI\n";

static void print_flag(const prof_option *flag, FILE *stream)
{
    if (!flag->flag || !flag->help)
        return;
    int width = flag->letter ? fprintf(stream, "  -%c, ", flag->letter) : fprintf(stream, "  ");
    width += fprintf(stream, "--%s%s%s", flag->flag, flag->value_name ? " " : "",
                     flag->value_name ? flag->value_name : "");
    for (const char *line = flag->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        fprintf(stream, "%*s%.*s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void print_help(const prof_context *context, FILE *stream)
{
    fputs(introduction, stream);
    const prof_option *option;
    for (size_t i = 0; (option = prof_option_at(i)); i++) {
        if (option->type == PROF_OPTION_HEADING)
            fprintf(stream, "\n%s:\n", option->help);
        print_flag(option, stream);
    }
    for (const struct own_flag *own = own_flags; own->act; own++)
        print_flag(&own->described, stream);
    fputs("\nFormats (add .gz or .zst to compress, as in pb.gz):\n", stream);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->description)
            fprintf(stream, "  %-19s %-5s%-6s%s\n", format->name, format->read ? "read" : "",
                    format->write ? "write" : "", format->description);
    fputs("\nLimits:\n", stream);
    for (prof_limit limit = 0; prof_limit_name(limit); limit++)
        fprintf(stream, "  %-12s%llu\n", prof_limit_name(limit),
                (unsigned long long)prof_context_limit(context, limit));
    fputs("\nExit status: 0 done, 1 bad input or I/O, 2 bad usage, 3 over --max-change.\n", stream);
}
