/* Prints each pause of the garbage collector in a JFR recording: gc_pauses app.jfr */
#include <profformat.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    prof_context *context = prof_context_new();
    if (argc != 2 || !context)
        return 2;
    prof_input input = prof_input_path(argv[1]);
    prof_options options = PROF_OPTIONS_INIT;
    options.events = "jdk.GarbageCollection";
    prof_events *events;
    prof_error error;
    prof_status status = prof_events_open(context, &input, 1, &options, &events, &error);
    for (prof_value event; status == PROF_OK && prof_events_next(events, &event);) {
        prof_value start = prof_value_field(events, &event, "startTime");
        prof_value pause = prof_value_field(events, &event, "sumOfPauses");
        prof_value cause = prof_value_field(events, &event, "cause");
        printf("%s", prof_value_text(events, &start, NULL));
        printf("  %8.3f ms  %s\n", (double)pause.integer / 1e6, prof_value_text(events, &cause, NULL));
    }
    if (status == PROF_OK)
        status = prof_events_close(events, &error);
    if (status != PROF_OK)
        fprintf(stderr, "%s\n", error.message);
    prof_context_free(context);
    return status != PROF_OK;
}
