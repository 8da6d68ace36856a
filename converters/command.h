/* prof-convert uses nothing of the library but its public header. */
#ifndef COMMAND_H
#define COMMAND_H

#include <profformat.h>
#include <stdio.h>

enum exit_status { EXIT_DONE, EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_CHANGED };

struct command {
    prof_context *context;
    prof_options options;
    const prof_format *format; /* of the output; NULL if the library knows none by its name */
    bool quiet, compares;
    char **files;
    size_t file_count;
    const char **where; /* what options.where points to */
    char **joined;      /* the values of repeated flags, which the options point to */
    size_t joined_count;
};

enum argument_type {
    SWITCH,     /* sets a bool in prof_options */
    TEXT,       /* sets a string there */
    LIST,       /* adds to a list there */
    PATTERNS,   /* adds an alternative to a pattern there */
    NUMBER,     /* sets a uint32_t there */
    PERCENTAGE, /* sets a double there */
    ACTION,     /* calls `act` */
    HEADING
};

struct flag {
    const char *name;
    char letter;
    const char *value_name; /* NULL if it takes no value */
    const char *help;       /* NULL keeps it out of --help */
    enum argument_type type;
    size_t offset;
    void (*act)(struct command *command, const struct flag *flag, const char *value);
};

/* Ends with a row that has no name. */
extern const struct flag flags[];

/* Exits on bad usage, and after --help. */
void parse_arguments(struct command *command, int argc, char **argv);
void print_help(const prof_context *context, FILE *stream);

/* The closing line of a conversion. */
void say_what_was_written(const struct command *command, const prof_profile *profile, const char *name);
/* Says how the hot set changed, and with `in_full` which of its members did. */
void say_what_changed(const struct command *command, const prof_ranking *gate, bool in_full);

/* Prints "prof-convert: ..." on standard error, clear of the progress bar and of control characters. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and exits with EXIT_BAD_USAGE. */
_Noreturn void fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and returns the exit status for it. */
enum exit_status report_error(const prof_error *error);

/* Sends the context's warnings and progress to standard error. */
void terminal_attach(prof_context *context, bool quiet);
/* Sets the width and colour that suit standard output. */
void terminal_fit(prof_options *options);
/* From here on, a signal to stop cancels the library's call, so that it can remove its unfinished file. */
void terminal_defer_signals(void);
/* Clears the progress bar, and dies of a deferred signal if there was one. */
void terminal_finish(void);

#endif
