/*
 * A sampling profiler that profiles itself. Usage: sampler OUTPUT.pb.gz
 * Link with -rdynamic, so that dladdr can name the program's own functions.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <execinfo.h>
#include <profformat.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { SAMPLES = 30, MAX_DEPTH = 64, PERIOD_NS = 10000000, HANDLER_FRAMES = 2 };

/* The library allocates, so a signal handler cannot call it. The handler only stores addresses. */
static void *addresses[SAMPLES][MAX_DEPTH];
static int depths[SAMPLES];
static volatile sig_atomic_t taken;

static void take_sample(int signal_number)
{
    if (taken < SAMPLES) {
        depths[taken] = backtrace(addresses[taken], MAX_DEPTH);
        taken++;
    }
}

__attribute__((noinline)) void spin(void)
{
    while (taken < SAMPLES)
        ;
}

static void record(void)
{
    backtrace(addresses[0], 1); /* its first call loads a library, which a handler must not */
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_sample}, NULL);
    struct timeval period = {.tv_usec = PERIOD_NS / 1000};
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    spin();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

static prof_id add_stack(prof_profile *profile, void *const *leaf_first, int depth)
{
    prof_id frames[MAX_DEPTH];
    size_t count = 0;
    for (int i = depth - 1; i >= HANDLER_FRAMES; i--) {
        Dl_info symbol;
        bool named = dladdr(leaf_first[i], &symbol) && symbol.dli_sname;
        frames[count++] = prof_add_named_frame(profile, named ? symbol.dli_sname : "[unknown]");
    }
    return prof_add_stack(profile, frames, count, depth == MAX_DEPTH);
}

static prof_status save(prof_profile *profile, const char *path, prof_error *error)
{
    size_t cpu = prof_add_kind(profile, "cpu", "nanoseconds", PERIOD_NS);
    for (int i = 0; i < SAMPLES; i++) {
        prof_sample sample = {.stack = add_stack(profile, addresses[i], depths[i]), .values = {1, PERIOD_NS}};
        prof_add_sample(profile, cpu, &sample, NULL); /* prof_write reports the first failure */
    }
    return prof_write(profile, prof_output_path(path), NULL, error);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: sampler OUTPUT.pb.gz\n", stderr);
        return 2;
    }
    record();

    prof_context *context = prof_context_new();
    prof_profile *profile = context ? prof_profile_new(context) : NULL;
    prof_error error = {.code = PROF_ERR_MEMORY, .message = "out of memory"};
    bool done = profile && save(profile, argv[1], &error) == PROF_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    prof_profile_free(profile);
    prof_context_free(context);
    return !done;
}
