/* What the command says on standard error once its output is written. */
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { MOST_CHANGES = 20 };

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
    const char *counted = role == PROF_TOTAL                 ? "events"
                          : strstr(column->name, "_objects") ? "objects"
                                                             : "samples";
    fprintf(line, " %s)", role == PROF_TOTAL && strcmp(column->unit, "count") != 0 ? column->unit : counted);
}

static void describe_kinds(FILE *line, const struct command *command, const prof_profile *profile)
{
    bool all = command->format->holds & PROF_HOLDS_KINDS &&
               !(command->format->flags & (PROF_FORMAT_REPORT | PROF_FORMAT_ONE_SAMPLED));
    size_t chosen = 0;
    prof_column_role role = PROF_COUNT;
    prof_choose_weight(profile, command->options, &chosen, &role, NULL);
    const char *separator = "";
    prof_kind kind;
    for (size_t i = 0; prof_get_kind(profile, i, &kind); i++) {
        if (all)
            role = kind.columns[PROF_COUNT].name ? PROF_COUNT : PROF_TOTAL;
        if (all ? !kind.rows : i != chosen)
            continue;
        fputs(separator, line);
        if (command->compares)
            fputs(kind.name, line);
        else
            describe_column(line, &kind, role);
        separator = ", ";
    }
    if (!*separator)
        fputs("no samples", line);
}

static const char *scaling_of(const struct command *command)
{
    bool stores =
        (command->format->holds & PROF_HOLDS_LABELS) && !(command->format->flags & PROF_FORMAT_FOR_PEOPLE);
    if (stores)
        return "with the base negated and not scaled";
    return command->options->no_scale ? "not scaled" : "with the base scaled to the new side";
}

void say_what_was_written(const struct command *command, const prof_profile *profile, const char *name)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    size_t length;
    char *text;
    FILE *line = open_memstream(&text, &length);
    if (!line)
        return;
    fputs(command->format->flags & PROF_FORMAT_REPORT ? "a summary of "
          : command->compares                         ? "a comparison of "
                                                      : "",
          line);
    describe_kinds(line, command, profile);
    if (command->compares)
        fprintf(line, ", %s", scaling_of(command));
    else if (info.inputs > 1)
        fprintf(line, " from %zu inputs", info.inputs);
    if (*info.skipped)
        fprintf(line, command->compares ? "; left out: %s" : "; the input also has %s (choose with --kind)",
                info.skipped);
    if (info.other_events &&
        (command->format->flags & (PROF_FORMAT_ARCHIVE | PROF_FORMAT_REPORT)) == PROF_FORMAT_ARCHIVE)
        fprintf(line, "; it holds samples, not the recording's %llu other events (GC, compiler and so on)",
                (unsigned long long)info.other_events);
    if (fclose(line) == 0)
        say("wrote %s: %s", name, text);
    free(text);
}

void say_what_changed(const struct command *command, const prof_ranking *gate, bool in_full)
{
    const char *side = gate->exceeded ? "over" : "within";
    double limit = command->options->max_change;
    if (command->options->change_rule == PROF_CHANGE_ART)
        say("the hot set changed by %.1f%%, %s the limit of %g%%", gate->change, side, limit);
    else
        say("functions gained %.1f points, %s the limit of %g; the total changed by %+.1f%%", gate->change,
            side, limit, gate->base_whole ? 100 * ((double)gate->whole / (double)gate->base_whole - 1) : 0);
    size_t count = in_full && gate->exceeded ? gate->count : 0;
    for (size_t i = 0; i < count && i < MOST_CHANGES; i++)
        say("%+6.1f points  %s", gate->items[i].change, gate->items[i].name);
    if (count > MOST_CHANGES)
        say("and %zu more, which -o top lists", count - MOST_CHANGES);
}
