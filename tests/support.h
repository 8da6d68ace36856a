/* What the tests share. They run in the project's root, so fixtures are at "tests/data/...". */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "profformat.h"

/* Each test gets a new context. What these calls return is freed when the test ends. */
extern prof_context *context;
/* Every warning so far, each on a line. */
extern char warnings[8192];

int set_up(void **state);
int tear_down(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
#define RUN_TESTS(...)                                                                                       \
    int main(void)                                                                                           \
    {                                                                                                        \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                     \
        return cmocka_run_group_tests(tests, NULL, NULL);                                                    \
    }

#define OPTIONS(...) (&(prof_options){.size = sizeof(prof_options), __VA_ARGS__})
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* These take over a block from malloc, or a profile, and return it. */
void *own(void *block);
prof_profile *own_profile(prof_profile *profile);

prof_input text_input(const char *text);
prof_input buffer_input(prof_buffer buffer);
prof_buffer load_file(const char *path);
/* A path in a directory that is empty at the test's start, and removed at its end. */
const char *scratch_path(const char *name);
/* Writes a file there, making directories as needed, and returns its path. */
const char *save_file(const char *name, const void *data, size_t length);

/* These fail the test on an error. Buffers also end with a NUL. */
prof_profile *read_profile(prof_input input, const prof_options *options);
prof_buffer write_profile(const prof_profile *profile, const prof_options *options);
prof_buffer convert(prof_input input, const prof_options *options);
/* The same in one call of prof_convert, which also takes the option `events`. */
prof_buffer output_of(prof_input input, const prof_options *options);
/* Converts to collapsed text; `options` may be NULL. */
const char *collapse(prof_input input, const prof_options *options);
/* Fails the test unless reading fails. */
prof_error read_error(prof_input input, const prof_options *options);

/* Fails the test if there is no such kind. */
prof_kind kind_named(const prof_profile *profile, const char *name);
/* A stack of frames with only names, from "root;...;leaf". */
prof_id add_stack(prof_profile *profile, const char *frames);
/* A label set from "key=text,key=text". */
prof_id add_labels(prof_profile *profile, const char *labels);

/* The same numbers for the same seed, on any machine. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
