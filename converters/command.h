/* prof-convert uses nothing of the library but its public header. */
#ifndef COMMAND_H
#define COMMAND_H

#include <profformat.h>
#include <stdio.h>

enum exit_status { EXIT_DONE, EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_CHANGED };

struct command {
    prof_context *context;
    prof_options *options;
    const prof_format *format; /* of the output; NULL if the library knows none by its name */
    bool quiet, compares;
    char **files;
    size_t file_count;
};

/* A flag that is the command's own, and no option of the library. */
struct own_flag {
    prof_option described;
    void (*act)(struct command *command, const char *flag);
};

/* Ends with a row that has no flag. */
extern const struct own_flag own_flags[];

/* Exits on bad usage, and after --help. */
void parse_arguments(struct command *command, int argc, char **argv);
void print_help(const prof_context *context, FILE *stream);

/* The closing line of a conversion. */
void say_what_was_written(const struct command *command, const prof_profile *profile, const char *name);
void say_what_events_were_written(const struct command *command, const prof_events_written *written,
                                  prof_output output);
/* Says how the hot set changed, and with `in_full` which of its members did. */
void say_what_changed(const struct command *command, const prof_ranking *gate, bool in_full);

/* Prints "prof-convert: ..." on standard error, clear of the progress bar and of control characters. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and exits with EXIT_BAD_USAGE. */
_Noreturn void fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and returns the exit status for it. */
enum exit_status report_error(const prof_error *error);

/*
 * Sends the context's warnings and progress to standard error. If the output is a file, then once it is being
 * written, a signal to stop cancels the library's call, so that it can remove the unfinished file.
 */
void terminal_attach(prof_context *context, bool quiet, bool to_file);
/* Sets the width and colour that suit standard output. */
void terminal_fit(prof_options *options);
/* Clears the progress bar, and dies of a deferred signal if there was one. */
void terminal_finish(void);

#endif
