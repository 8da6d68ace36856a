#include "command.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

enum { LONGEST_RUN_SECONDS = 120 };

static void cap(int resource, size_t most)
{
    if (most)
        setrlimit(resource, &(struct rlimit){most, most});
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void run_start(struct run *run)
{
    const char *arguments[12] = {getenv("PROF_CONVERT")};
    assert_non_null(arguments[0]);
    memcpy(arguments + 1, run->arguments, sizeof run->arguments);
    int messages[2];
    assert_int_equal(pipe2(messages, O_CLOEXEC), 0);
    run->started = now();
    run->pid = fork();
    assert_true(run->pid >= 0);
    if (!run->pid) {
        dup2(run->output ? run->output : open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(messages[1], STDERR_FILENO);
        cap(RLIMIT_AS, run->memory_cap);
        cap(RLIMIT_FSIZE, run->largest_file);
        /* A test that runs in the background inherits these as ignored. */
        signal(SIGINT, SIG_DFL);
        signal(SIGHUP, SIG_DFL);
        alarm(LONGEST_RUN_SECONDS);
        execv(arguments[0], (char **)arguments);
        _exit(127);
    }
    close(messages[1]);
    run->message_pipe = messages[0];
}

void run_wait(struct run *run)
{
    FILE *messages = fdopen(run->message_pipe, "r");
    run->messages[fread(run->messages, 1, sizeof run->messages - 1, messages)] = '\0';
    fclose(messages);
    int status;
    struct rusage usage;
    assert_int_equal(wait4(run->pid, &status, 0, &usage), run->pid);
    run->seconds = now() - run->started;
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    run->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    run->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    run->peak_kib = usage.ru_maxrss;
}

struct run run_to_end(struct run run)
{
    run_start(&run);
    run_wait(&run);
    return run;
}
