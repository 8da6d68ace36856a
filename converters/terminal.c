/* Messages, the progress bar and signals. */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

enum { BAR_WIDTH = 30, USUAL_WIDTH = 80, FIRST_DRAW_MS = 500, REDRAW_MS = 100 };

static volatile sig_atomic_t deferred_signal;
static bool bar_wanted, bar_drawn, writing_file, defers_signals;
static int64_t next_draw_ms;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void clear_bar(void)
{
    if (bar_drawn)
        fputs("\r\033[K", stderr);
    bar_drawn = false;
}

__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list arguments)
{
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        bool c1_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (c1_control)
            *at++ = '?';
        if (c1_control || *at < ' ' || *at == 0x7F)
            *at = '?';
    }
    clear_bar();
    fprintf(stderr, "prof-convert: %s\n", message);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    exit(EXIT_BAD_USAGE);
}

enum exit_status report_error(const prof_error *error)
{
    terminal_finish();
    say("%s", error->message);
    return error->code == PROF_ERR_USAGE ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

static void on_warning(void *user, const char *message)
{
    say("warning: %s", message);
}

static void defer_signal(int number)
{
    deferred_signal = number;
}

static void defer_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    defers_signals = true;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action = {.sa_handler = defer_signal}, old;
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

static bool on_progress(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    if (stage == PROF_WRITING && writing_file && !defers_signals)
        defer_signals();
    /* A bar would mix with the output itself. */
    bool draws = bar_wanted && (stage == PROF_READING || !isatty(STDOUT_FILENO) || writing_file);
    if (!draws)
        clear_bar();
    if (draws && now_ms() >= next_draw_ms) {
        char bar[BAR_WIDTH + 1] = "";
        for (uint64_t i = 0; total && i < BAR_WIDTH; i++)
            bar[i] = i * total < done * BAR_WIDTH ? '#' : '.';
        fprintf(stderr, "\r%s %s%s%llu MB\033[K", stage == PROF_READING ? "reading" : "writing", bar,
                total ? " " : "", (unsigned long long)(done / 1000000));
        bar_drawn = true;
        next_draw_ms = now_ms() + REDRAW_MS;
    }
    return !deferred_signal;
}

static bool takes_escapes(int descriptor)
{
    const char *term = getenv("TERM");
    return isatty(descriptor) && !(term && strcmp(term, "dumb") == 0);
}

void terminal_fit(prof_options *options)
{
    const char *no_color = getenv("NO_COLOR");
    struct winsize size;
    options->color = takes_escapes(STDOUT_FILENO) && !(no_color && *no_color);
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        options->width = size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void terminal_attach(prof_context *context, bool quiet, bool to_file)
{
    writing_file = to_file;
    bar_wanted = !quiet && takes_escapes(STDERR_FILENO);
    next_draw_ms = now_ms() + FIRST_DRAW_MS;
    prof_context_on_warning(context, on_warning, NULL);
    prof_context_on_progress(context, on_progress, NULL);
    /* Past a file size limit, the write then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

void terminal_finish(void)
{
    clear_bar();
    if (deferred_signal) {
        signal(deferred_signal, SIG_DFL);
        raise(deferred_signal);
    }
}
