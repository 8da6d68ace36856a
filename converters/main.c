#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

static bool is_dash(const char *argument)
{
    return strcmp(argument, "-") == 0;
}

static void describe_column(FILE *line, const prof_kind *kind, prof_column_role role)
{
    const prof_column *column = &kind->columns[role];
    double sum = (double)column->sum;
    for (uint32_t i = 0; i < column->scale; i++)
        sum /= 10;
    if (column->scale)
        fprintf(line, "%s (%.15g", kind->name, sum);
    else
        fprintf(line, "%s (%lld", kind->name, (long long)column->sum);
    bool objects = strstr(column->name, "_objects");
    fprintf(line, " %s)", role == PROF_TOTAL ? column->unit : objects ? "objects" : "samples");
}

static void say_what_was_written(const struct command *command, const prof_profile *profile, const char *name)
{
    const prof_format *format = prof_context_find_format(command->context, command->options.format);
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    size_t chosen = 0, length;
    prof_column_role role = PROF_COUNT;
    char *text;
    FILE *line = open_memstream(&text, &length);
    if (!line)
        return;
    prof_choose_weight(profile, &command->options, &chosen, &role, NULL);
    const char *separator = "";
    prof_kind kind;
    for (size_t i = 0; prof_get_kind(profile, i, &kind); i++) {
        if (format->holds & PROF_HOLDS_KINDS)
            role = kind.columns[PROF_COUNT].name ? PROF_COUNT : PROF_TOTAL;
        if (format->holds & PROF_HOLDS_KINDS ? !kind.rows : i != chosen)
            continue;
        fputs(separator, line);
        describe_column(line, &kind, role);
        separator = ", ";
    }
    if (info.inputs > 1)
        fprintf(line, " from %zu inputs", info.inputs);
    if (*info.skipped)
        fprintf(line, "; the input also has %s (choose with --kind)", info.skipped);
    if (info.other_events && (format->flags & PROF_FORMAT_ARCHIVE))
        fprintf(line, "; it holds samples, not the recording's %llu other events (GC, compiler and so on)",
                (unsigned long long)info.other_events);
    if (fclose(line) == 0)
        say("wrote %s: %s", name, text);
    free(text);
}

static prof_output choose_output(struct command *command, const char *name)
{
    if (!command->options.format)
        command->options.format = is_dash(name) ? "collapsed" : name;
    if (!is_dash(name))
        return prof_output_path(name);
    const prof_format *format = prof_context_find_format(command->context, command->options.format);
    if (format && (format->flags & PROF_FORMAT_BINARY) && isatty(STDOUT_FILENO) && !command->options.replace)
        fail_usage("%s is binary, so it is not written to a terminal; name a file, or use -f", format->name);
    return prof_output_descriptor(STDOUT_FILENO);
}

static prof_status read_inputs(const struct command *command, const prof_input *inputs, size_t count,
                               prof_profile **profile, prof_error *error)
{
    if (command->compares)
        return prof_read_diff(command->context, inputs, 1, count, &command->options, profile, error);
    return prof_read(command->context, inputs, count, &command->options, profile, error);
}

static enum exit_status convert(struct command *command, const prof_input *inputs, size_t count,
                                const char *name)
{
    prof_output output = choose_output(command, name);
    prof_profile *profile;
    prof_error error;
    if (prof_check_output(command->context, inputs, count, output, &command->options, &error) != PROF_OK ||
        read_inputs(command, inputs, count, &profile, &error) != PROF_OK)
        return report_error(&error);
    if (output.medium == PROF_PATH)
        terminal_defer_signals();
    prof_status status = prof_write(profile, output, &command->options, &error);
    terminal_finish();
    if (status == PROF_OK && !command->quiet && command->compares)
        say("wrote %s: a comparison", output.name);
    else if (status == PROF_OK && !command->quiet)
        say_what_was_written(command, profile, output.name);
    prof_profile_free(profile);
    return status == PROF_OK ? EXIT_DONE : report_error(&error);
}

static enum exit_status run(struct command *command)
{
    if (command->file_count < 2)
        fail_usage("name an input and an output, as in: prof-convert app.jfr app.pb.gz (--help tells more)");
    if (command->compares && command->file_count != 3)
        fail_usage("--diff takes BASE NEW OUTPUT");
    size_t count = command->file_count - 1;
    prof_input *inputs = calloc(count, sizeof *inputs);
    if (!inputs) {
        say("out of memory");
        return EXIT_BAD_INPUT;
    }
    for (size_t i = 0; i < count; i++)
        inputs[i] = is_dash(command->files[i]) ? prof_input_descriptor(STDIN_FILENO)
                                               : prof_input_path(command->files[i]);
    enum exit_status status = convert(command, inputs, count, command->files[count]);
    free(inputs);
    return status;
}

int main(int argc, char **argv)
{
    /* Static, so that what it holds is still reachable when bad usage exits. */
    static struct command command = {.options = PROF_OPTIONS_INIT};
    command.context = prof_context_new();
    if (!command.context) {
        say("out of memory");
        return EXIT_BAD_INPUT;
    }
    prof_context_set_threads(command.context, 0);
    parse_arguments(&command, argc, argv);
    terminal_attach(command.context, command.quiet);
    enum exit_status status = run(&command);
    prof_context_free(command.context);
    return (int)status;
}
