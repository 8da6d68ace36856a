#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "command.h"

static bool is_dash(const char *argument)
{
    return strcmp(argument, "-") == 0;
}

/* `name` is NULL if the user gave none. */
static prof_output choose_output(struct command *command, const char *name)
{
    prof_options *options = command->options;
    if (!options->format)
        options->format = !name                                                ? "top"
                          : !is_dash(name) && strcmp(name, "/dev/stdout") != 0 ? name
                          : options->events                                    ? "jsonl"
                                                                               : "collapsed";
    const prof_format *format = command->format = prof_context_find_format(command->context, options->format);
    bool to_file = name && !is_dash(name);
    options->output = to_file ? name : "/dev/fd/1";
    if (to_file)
        return prof_output_path(name);
    if (format && (format->flags & PROF_FORMAT_BINARY) && isatty(STDOUT_FILENO) && !options->replace)
        fail_usage("%s is binary, so it is not written to a terminal; name a file, or use -f", format->name);
    if (format && strcmp(options->format, format->name) == 0)
        terminal_fit(options);
    /* Only the report has colours. In any other output, the library keeps escapes from a terminal. */
    options->color &= strcmp(options->format, "top") == 0;
    return prof_output_descriptor(STDOUT_FILENO);
}

/* A flag that the output would ignore is a mistake. */
static void check_flags(const struct command *command)
{
    const prof_options *options = command->options;
    if ((options->base_from || options->base_to) && !command->compares)
        fail_usage("--base-from and --base-to go with --diff");
    if (options->events && command->compares)
        fail_usage("--diff compares samples, and does not go with --events");
    if (!command->format || (command->format->flags & PROF_FORMAT_REPORT))
        return;
    const char *flag = options->peek      ? "peek"
                       : options->rows    ? "rows"
                       : options->by      ? "by"
                       : options->slowest ? "slowest"
                                          : NULL;
    if (flag)
        fail_usage("--%s is for the report; name no output, or use -o top", flag);
    if (options->top_k > 0 && !options->gate)
        fail_usage("--top-k is for the report, -o baseline and --max-change; name no output, or use -o top");
}

/* Gives the last part of a file's or directory's path. A pipe has no name worth showing. */
static bool last_part(const char *path, char name[NAME_MAX + 1])
{
    struct stat status;
    if (is_dash(path) || stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    const char *start = path + end;
    while (start > path && start[-1] != '/')
        start--;
    snprintf(name, NAME_MAX + 1, "%.*s", (int)(path + end - start), start);
    return name[strspn(name, ".")] != '\0';
}

/* So that several open pages can be told apart. NULL leaves the title to the page. */
static const char *title_of_inputs(const struct command *command, size_t count)
{
    static char title[2 * NAME_MAX + 32];
    bool compares = command->compares && count > 1;
    char first[NAME_MAX + 1], second[NAME_MAX + 1];
    if (!last_part(command->files[0], first) || (compares && !last_part(command->files[1], second)))
        return NULL;
    if (compares)
        snprintf(title, sizeof title, "%s \u2192 %s", first, second);
    else if (count > 1)
        snprintf(title, sizeof title, "%s and %zu more", first, count - 1);
    else
        snprintf(title, sizeof title, "%s", first);
    return title;
}

/* A gate is judged between reading and writing, so that a gate that cannot be judged leaves no file. */
static prof_status convert_in_steps(const struct command *command, const prof_input *inputs, size_t count,
                                    prof_output output, prof_profile **profile, prof_ranking **gate,
                                    prof_error *error)
{
    prof_context *context = command->context;
    const prof_options *options = command->options;
    prof_status status = prof_check_output(context, inputs, count, output, options, error);
    if (status == PROF_OK)
        status = command->compares ? prof_read_diff(context, inputs, 1, count, options, profile, error)
                                   : prof_read(context, inputs, count, options, profile, error);
    if (status == PROF_OK && options->gate)
        status = prof_gate(*profile, options, gate, error);
    return status == PROF_OK ? prof_write(*profile, output, options, error) : status;
}

static enum exit_status convert(const struct command *command, const prof_input *inputs, size_t count,
                                prof_output output)
{
    prof_profile *profile = NULL;
    prof_ranking *gate = NULL;
    prof_error error;
    terminal_attach(command->context, command->quiet, output.medium == PROF_PATH);
    prof_status status =
        command->compares || command->options->gate
            ? convert_in_steps(command, inputs, count, output, &profile, &gate, &error)
            : prof_convert(command->context, inputs, count, output, command->options, &profile, &error);
    terminal_finish();
    bool exceeded = gate && gate->exceeded;
    if (status == PROF_OK) {
        bool speaks_for_itself =
            output.medium != PROF_PATH &&
            (strcmp(command->format->name, "top") == 0 || strcmp(command->format->name, "markdown") == 0);
        bool says = !command->quiet && !speaks_for_itself;
        if (says)
            say_what_was_written(command, profile, output.name);
        if (gate && (says || exceeded))
            say_what_changed(command, gate, !speaks_for_itself);
    }
    prof_ranking_free(gate);
    prof_profile_free(profile);
    return status != PROF_OK ? report_error(&error) : exceeded ? EXIT_CHANGED : EXIT_DONE;
}

static enum exit_status convert_events(const struct command *command, const prof_input *inputs, size_t count,
                                       prof_output output)
{
    prof_events_written written = {.size = sizeof written};
    prof_error error;
    terminal_attach(command->context, command->quiet, output.medium == PROF_PATH);
    prof_status status =
        prof_convert_events(command->context, inputs, count, output, command->options, &written, &error);
    terminal_finish();
    if (status != PROF_OK)
        return report_error(&error);
    if (!command->quiet)
        say_what_events_were_written(command, &written, output);
    return EXIT_DONE;
}

static size_t count_inputs(const struct command *command)
{
    size_t files = command->file_count;
    if (!files)
        fail_usage("name an input, as in: prof-convert app.jfr, or prof-convert app.jfr app.pb.gz (--help "
                   "tells more)");
    if (!command->compares)
        return files > 1 ? files - 1 : 1;
    if (command->options->base_from || command->options->base_to) {
        if (files > 2)
            fail_usage("with --base-from or --base-to, --diff takes INPUT [OUTPUT]");
        return 1;
    }
    if (files < 2 || files > 3)
        fail_usage("--diff takes BASE NEW [OUTPUT]; a side with several files is a directory");
    if (is_dash(command->files[0]) && is_dash(command->files[1]))
        fail_usage("only one side of --diff can be standard input");
    return 2;
}

/* Quotes it for a shell, unless it is plain. */
static void print_word(FILE *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:,+@%-";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(line, " %s%s", word[0] == '-' && word[1] ? "./" : "", word);
        return;
    }
    fputs(*word == '-' ? " './" : " '", line);
    for (; *word; word++)
        fprintf(line, *word == '\'' ? "'\\''" : "%c", *word);
    fputc('\'', line);
}

/* The start of a command on the same inputs, for findings to build on. The caller frees it. May be NULL. */
static char *command_for_inputs(const struct command *command, size_t count)
{
    enum { MOST_NAMED_INPUTS = 6 };
    char *text = NULL;
    size_t length;
    FILE *line = count <= MOST_NAMED_INPUTS ? open_memstream(&text, &length) : NULL;
    if (!line)
        return NULL;
    fputs("prof-convert", line);
    for (size_t i = 0; i < count; i++)
        print_word(line, command->files[i]);
    /* Of several files the last is the output. */
    if (count > 1)
        fputs(" - -o top", line);
    if (command->options->app) {
        fputs(" --app", line);
        print_word(line, command->options->app);
    }
    fclose(line);
    return text;
}

static enum exit_status run(struct command *command)
{
    size_t count = count_inputs(command);
    prof_output output = choose_output(command, count < command->file_count ? command->files[count] : NULL);
    check_flags(command);
    if (!command->options->title && command->format && (command->format->flags & PROF_FORMAT_TITLED))
        command->options->title = title_of_inputs(command, count);
    prof_input *inputs = calloc(count, sizeof *inputs);
    if (!inputs) {
        say("out of memory");
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < count; i++)
        inputs[i] = is_dash(command->files[i]) ? prof_input_descriptor(STDIN_FILENO)
                                               : prof_input_path(command->files[i]);
    char *start = command_for_inputs(command, count);
    command->options->command = start;
    enum exit_status status =
        (command->options->events ? convert_events : convert)(command, inputs, count, output);
    free(start);
    free(inputs);
    return status;
}

/* A small conversion spends a quarter of its time on page faults, unless its heap is one huge page. */
static void prepare_heap(void)
{
#ifdef M_TOP_PAD
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    /* These stay allocated, so that the next blocks come from where the huge page starts. */
    static char *volatile first, *volatile gap;
    mallopt(M_MMAP_THRESHOLD, 4 * HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 4 * HUGE_PAGE);
    mallopt(M_TOP_PAD, 0);
    first = malloc(1);
    size_t gap_size = HUGE_PAGE - ((uintptr_t)first + 2 * PAGE) % HUGE_PAGE + PAGE;
    gap = malloc(gap_size);
    char *volatile rest = malloc(HUGE_PAGE + 4 * PAGE);
    if (first && gap && rest)
        madvise(first + gap_size + PAGE, HUGE_PAGE, MADV_HUGEPAGE);
    free(rest);
    mallopt(M_TOP_PAD, HUGE_PAGE / 8);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE / 2);
#endif
}

int main(int argc, char **argv)
{
    /* Static, so that what it holds is still reachable when bad usage exits. */
    static struct command command;
    prepare_heap();
    command.context = prof_context_new();
    command.options = command.context ? prof_options_new(command.context) : NULL;
    if (!command.options) {
        say("out of memory");
        return EXIT_BAD_INPUT;
    }
    prof_context_set_threads(command.context, 0);
    prof_context_name_flags(command.context);
    parse_arguments(&command, argc, argv);
    enum exit_status status = run(&command);
    prof_options_free(command.options);
    prof_context_free(command.context);
    return (int)status;
}
