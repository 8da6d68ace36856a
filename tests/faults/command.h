/* Runs prof-convert as a child process. */
#ifndef TESTS_FAULTS_COMMAND_H
#define TESTS_FAULTS_COMMAND_H

#include <stddef.h>
#include <sys/types.h>

struct run {
    const char *arguments[10];
    int output;          /* its standard output; 0 discards it */
    size_t memory_cap;   /* on its address space; 0 for none */
    size_t largest_file; /* that it may write; 0 for no limit */

    pid_t pid;
    int message_pipe;
    int status, signal; /* -1 and the signal if it was killed, or else its status and 0 */
    double started, seconds, cpu_seconds;
    long peak_kib;
    char messages[4096];
};

void run_start(struct run *run);
void run_wait(struct run *run);
struct run run_to_end(struct run run);
#define RUN(...) run_to_end((struct run){.arguments = {__VA_ARGS__}})

#endif
