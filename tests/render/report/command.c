#ifdef __APPLE__
/* It is in util.h, which zig's copy of the headers lacks. */
#include <sys/ioctl.h>
#include <termios.h>
int openpty(int *, int *, char *, struct termios *, struct winsize *);
#else
#include <pty.h>
#endif
#include <sys/wait.h>
#include <unistd.h>

#include "profiles.h"

struct outcome {
    int status;
    char text[8192]; /* both streams */
};

/* Runs a shell command in the scratch directory, where $P is prof-convert. With `columns`, on a terminal. */
static struct outcome run(const char *command, unsigned short columns)
{
    struct outcome outcome = {0};
    int ends[2];
    assert_int_equal(columns ? openpty(&ends[0], &ends[1], NULL, NULL, &(struct winsize){.ws_col = columns})
                             : pipe(ends),
                     0);
    const char *directory = scratch_path("."), *program = own(realpath(getenv("PROF_CONVERT"), NULL));
    pid_t child = fork();
    if (!child) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        if (chdir(directory) == 0 && setenv("P", program, true) == 0)
            execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    close(ends[1]);
    for (ssize_t length = 0, more;
         (more = read(ends[0], outcome.text + length, sizeof outcome.text - 1 - (size_t)length)) > 0;)
        length += more;
    close(ends[0]);
    waitpid(child, &outcome.status, 0);
    outcome.status = WIFEXITED(outcome.status) ? WEXITSTATUS(outcome.status) : -1;
    return outcome;
}

#define assert_run(command, expected_status, part)                                                           \
    do {                                                                                                     \
        struct outcome outcome = run(command, 0);                                                            \
        assert_contains(outcome.text, part);                                                                 \
        assert_int_equal(outcome.status, expected_status);                                                   \
    } while (0)

static void save(const char *name, const char *text)
{
    save_file(name, text, strlen(text));
}

static void save_sides(void)
{
    save("base.txt", "m;a/very/long/package/name/for/a/narrow/terminal/Slow.run 200\nm;rest 800\n");
    save("new.txt", "m;a/very/long/package/name/for/a/narrow/terminal/Slow.run 600\nm;rest 800\n");
}

static void one_input_gives_the_report(void **state)
{
    save_sides();
    assert_run("$P base.txt", 0, "800  80.0%  80.0%  rest\n");
    assert_run("$P -o json - < base.txt", 0,
               "{\"name\": \"rest\", \"self\": {\"value\": 800, \"share\": 80}");
    assert_run("$P base.txt new.txt - -o top", 0, "Self share in each source\n");
    assert_run("$P base.txt --top-k 50", 0, "Hot set: 1 function for the top 50% of samples\n");
    assert_run("$P base.txt out.json && grep -c '\"version\": 1' out.json", 0, "1\n");
}

static void only_a_terminal_gets_colour_and_short_names(void **state)
{
    save_sides();
    struct outcome piped = run("TERM=xterm NO_COLOR= $P base.txt", 0);
    assert_null(strchr(piped.text, '\033'));
    assert_contains(piped.text, "a/very/long/package/name/for/a/narrow/terminal/Slow.run");
    assert_non_null(strchr(run("TERM=xterm NO_COLOR= $P base.txt", 60).text, '\033'));
    struct outcome plain = run("TERM=xterm NO_COLOR=1 $P base.txt", 60);
    assert_null(strchr(plain.text, '\033'));
    assert_contains(plain.text, "  a/v/l/p/n/f/a/n/t/Slow.run");
    assert_null(strchr(run("TERM=xterm NO_COLOR= $P -q -o top base.txt file; cat file", 60).text, '\033'));
}

static void the_gate_sets_the_exit_status_whatever_the_output(void **state)
{
    save_sides();
    assert_run("$P --diff base.txt new.txt", 0, "Slow.run gained 22.9 points of samples.\n");
    assert_run("$P --diff base.txt new.txt --max-change 23", 0, "within the limit of 23 points");
    assert_run("$P --diff base.txt new.txt --max-change 10", 3, "over the limit of 10 points");
    assert_run("$P --diff base.txt base.txt --max-change 0", 0, "within the limit of 0 points");
    assert_run("$P -q --diff base.txt new.txt diff.pb.gz --max-change 10", 3, "+22.9 points  a/very/long");
    assert_run("$P diff.pb.gz --max-change 10", 3, "over the limit of 10 points");
    assert_run("$P --diff base.txt new.txt -", 0, "m;rest 1120 800\n");
    assert_run("$P --diff base.txt new.txt two.txt", 0, "with the base scaled to the new side");
}

static void both_sides_get_stable_names_in_their_own_format(void **state)
{
    save("base.txt", "Job$$Lambda$14/0x0000000800c01200.run;work 5\n");
    save("new.txt", "Job$$Lambda/0x00007f3a10004a00.run;work 3\nJob$$Lambda/0x00007f3a10009c00.run;work 2\n");
    assert_string_equal(run("$P -q --diff base.txt new.txt - --keep-hidden", 0).text,
                        "Job$$Lambda.run;work 5 5\n");
}

static void the_art_rule_works_on_art_profiles_with_overloads(void **state)
{
    save("old", "100/0/0\nvoid a.B.a()/50/1\nvoid a.B.b()/25/1\nvoid a.B.c()/10/1\nvoid "
                "a.B.d(int)/10/1\nvoid a.B.d(long)/5/1\n");
    save("new", "100/0/0\nvoid a.B.a()/50/1\nvoid a.B.b()/25/1\nvoid a.B.c()/10/1\nvoid a.B.d(int)/5/1\nvoid "
                "a.B.d(long)/10/1\n");
    assert_run("$P --diff old new --change-rule art --max-change 10", 3, "changed by 25.0%");
    assert_run("$P --diff old new out.txt --change-rule art --max-change 10", 3, "a.B.d(J)V");
    assert_run("$P -q old -o baseline", 0, "HLa/B;->c()V\nHLa/B;->d(I)V\n");
}

static void mistakes_are_named(void **state)
{
    save_sides();
    assert_run("$P", 2, "name an input");
    assert_run("$P --diff base.txt", 2, "BASE NEW [OUTPUT]");
    assert_run("$P --diff - - < base.txt", 2, "only one side");
    assert_run("$P --diff base.txt new.txt base.txt -f", 1, "is also an input");
    assert_run("$P base.txt --max-change 5", 2, "needs a comparison");
    assert_run("$P base.txt out.pb.gz --top-k 5", 2, "--top-k is for the report");
    assert_run("$P base.txt --change-rule x", 2, "share or art");
    assert_run("$P base.txt --peek '('", 2, "(");
    assert_run("$P base.txt -o baseline", 1, "descriptors");
}

RUN_TESTS(TEST(one_input_gives_the_report), TEST(only_a_terminal_gets_colour_and_short_names),
          TEST(the_gate_sets_the_exit_status_whatever_the_output),
          TEST(both_sides_get_stable_names_in_their_own_format),
          TEST(the_art_rule_works_on_art_profiles_with_overloads), TEST(mistakes_are_named))
