/* What the fault tests share. */
#ifndef TESTS_FAULTS_FAULTS_H
#define TESTS_FAULTS_FAULTS_H

#include "support.h"

#include "command.h"
#include "core/context.h"
#include "examples.h"
#include "rules/rules.h"
#include "wrappers.h"

/* A sanitizer needs more address space than any cap leaves, and several times as long. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
enum { MEMORY_CAP = 0, CPU_SECONDS = 20 };
#else
enum { MEMORY_CAP = 512 << 20, CPU_SECONDS = 2 };
#endif

/* A small file of each format that is read, ended by an item without a format. */
const struct example *example_of_each_format(void);
/* Those, and every other example of up to `largest` bytes. */
const struct example *small_examples(size_t largest);
/* The example profile, written in a format. */
prof_buffer example_file(const char *format, size_t stacks);

prof_buffer own_buffer(prof_buffer buffer);
prof_buffer text_buffer(const char *text);
prof_buffer joined(prof_buffer first, prof_buffer second);
prof_buffer repeated(prof_buffer part, size_t times);
bool same_bytes(prof_buffer a, prof_buffer b);

/* Runs the command under MEMORY_CAP, prints what that took, and fails if it passed CPU_SECONDS or crashed. */
struct run measure(const char *what, struct run run);
/* The same, for a file that must be refused. `format` may be NULL. */
void assert_refused(const char *what, prof_buffer file, const char *format, const char *cause);

/* The number of entries in a directory, hidden ones too. */
size_t count_entries(const char *directory);

#endif
