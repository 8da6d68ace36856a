/* What the command says on standard error once it has written events. */
#include <inttypes.h>
#include <string.h>

#include "command.h"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void say_what_events_were_written(const struct command *command, const prof_events_written *written,
                                  prof_output output)
{
    char secrets[200] = "";
    if (written->secret_events || written->secret_values)
        snprintf(secrets, sizeof secrets,
                 "left out %" PRIu64 " event%s and %" PRIu64 " value%s that can hold secrets (variables, "
                 "properties, command lines; --keep-secrets keeps them)",
                 written->secret_events, plural(written->secret_events), written->secret_values,
                 plural(written->secret_values));
    if (output.medium != PROF_PATH && strcmp(command->format->name, "top") == 0) {
        if (*secrets)
            say("%s", secrets);
        return;
    }
    say("wrote %s: %" PRIu64 " event%s of %" PRIu64 " type%s; %s%s%s", output.name, written->events,
        plural(written->events), written->types, plural(written->types), secrets, *secrets ? "; " : "",
        command->options->keep_secrets ? "secrets are included"
                                       : "messages, paths and a program's own events can be sensitive too");
}
