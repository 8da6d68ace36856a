/* Full disks, closed pipes, signals, files that change, and outputs that are no ordinary new file. */
#include "faults.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* An earlier output of ours. */
#define OLD_TEXT "old 1\n# #profformat.origin=0,0,0123456789abcdef,\n"

static const char *save(const char *name, prof_buffer bytes)
{
    return save_file(name, bytes.data, bytes.length);
}

static const char *large_input(void)
{
    return save("in.folded", example_file("collapsed", 12000));
}

static const char *old_output(void)
{
    return save("out/old.txt", text_buffer(OLD_TEXT));
}

static struct stat status_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

/* A limit on the size of files stands in for a disk that fills up halfway. */
static void a_full_disk_leaves_the_old_file(void **state)
{
    const char *input = large_input(), *output = old_output();
    struct run run = run_to_end((struct run){{"-f", input, output}, .largest_file = 600000});
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "old.txt: cannot write");
    run = run_to_end((struct run){{input, scratch_path("out/new.pb.gz")}, .largest_file = 1000});
    assert_int_equal(run.status, 1);
    assert_string_equal(load_file(output).data, OLD_TEXT);
    assert_int_equal(count_entries(scratch_path("out")), 1);
}

/* As a descriptor, so that no fault in the library can replace the device. */
static void a_full_device_is_an_error(void **state)
{
    int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    struct run run = run_to_end((struct run){{save("a.txt", text_buffer("a 1\n")), "-"}, .output = full});
    close(full);
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "No space left");
}

static void a_closed_pipe_ends_the_command(void **state)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    close(ends[0]);
    struct run start = {{large_input(), "-"}, .output = ends[1]};
    signal(SIGPIPE, SIG_IGN);
    struct run ignoring = run_to_end(start);
    signal(SIGPIPE, SIG_DFL);
    struct run usual = run_to_end(start);
    close(ends[1]);
    assert_int_equal(ignoring.status, 1);
    assert_contains(ignoring.messages, "Broken pipe");
    assert_int_equal(usual.signal, SIGPIPE);
    assert_string_equal(usual.messages, "");
}

/* Returns whether the signal came while the output was being written. */
static bool signal_while_writing(const char *input, int number)
{
    const char *output = old_output();
    struct pollfd watch = {inotify_init1(IN_CLOEXEC), POLLIN, 0};
    assert_true(inotify_add_watch(watch.fd, scratch_path("out"), IN_CREATE) >= 0);
    struct run run = {{"-f", "--count", input, output}};
    run_start(&run);
    assert_int_equal(poll(&watch, 1, 60000), 1);
    kill(run.pid, number);
    run_wait(&run);
    close(watch.fd);
    prof_buffer left = load_file(output);
    if (same_bytes(left, load_file(input)))
        return false;
    assert_string_equal(left.data, OLD_TEXT);
    assert_int_equal(run.signal, number);
    return true;
}

static void a_signal_leaves_the_old_file(void **state)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};
    const char *input = save("in.folded", example_file("collapsed", 60000));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        for (int attempts = 1; !signal_while_writing(input, numbers[i]); attempts++)
            assert_true(attempts < 50);
        if (numbers[i] != SIGKILL)
            assert_int_equal(count_entries(scratch_path("out")), 1);
    }
}

struct change {
    const char *path;
    off_t size;
};

/* The first report of progress comes after the file is opened, and before it is read. */
static bool resize_file(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    const struct change *change = user;
    return truncate(change->path, change->size) == 0;
}

static void an_input_that_grows_or_shrinks(void **state)
{
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        prof_context_on_progress(context, NULL, NULL);
        const prof_options *options = OPTIONS(.input_format = example->input_format, .salvage = true);
        const char *expected = collapse(buffer_input(example->bytes), options);
        struct change change = {save("changing", example->bytes), (off_t)example->bytes.length + 1000};
        prof_context_on_progress(context, resize_file, &change);
        assert_string_equal(collapse(prof_input_path(change.path), options), expected);

        save("changing", example->bytes);
        change.size = (off_t)example->bytes.length / 2;
        prof_error error = read_error(prof_input_path(change.path), options);
        assert_int_equal(error.code, PROF_ERR_IO);
        assert_contains(error.message, "shrank");
    }
}

static void the_output_is_never_an_input(void **state)
{
    const char *input = old_output(), *hard = scratch_path("hard.txt"), *soft = scratch_path("soft.txt");
    assert_int_equal(link(input, hard) | symlink(input, soft), 0);
    int appending = open(input, O_WRONLY | O_APPEND | O_CLOEXEC);
    const struct run runs[] = {
        RUN("-f", input, input),
        RUN("-f", save("other.txt", text_buffer("a 1\n")), input, scratch_path("out/../out/old.txt")),
        RUN("-f", input, hard),
        RUN("-f", input, soft),
        RUN("-f", soft, input),
        run_to_end((struct run){{input, "-"}, .output = appending}),
    };
    close(appending);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_int_equal(runs[i].status, 1);
        assert_contains(runs[i].messages, "is also an input");
    }
    assert_string_equal(load_file(input).data, OLD_TEXT);
}

static void a_fifo_is_read_and_written(void **state)
{
    const char *from = scratch_path("from"), *to = scratch_path("to.txt");
    assert_int_equal(mkfifo(from, 0600) | mkfifo(to, 0600), 0);
    int reading = open(to, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct run run = {{from, to}};
    run_start(&run);
    save("from", text_buffer("a;b 2\n"));
    run_wait(&run);
    char text[16] = "";
    assert_int_equal(read(reading, text, sizeof text - 1), 6);
    close(reading);
    assert_int_equal(run.status, 0);
    assert_string_equal(text, "a;b 2\n");
    assert_true(S_ISFIFO(status_of(to).st_mode));
}

/* A terminal of the test's own is the device. */
static void a_device_is_written_not_replaced(void **state)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && unlockpt(terminal) == 0);
    const char *device = ptsname(terminal);
    int held_open = open(device, O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_int_equal(RUN("-f", "-o", "collapsed", save("a.txt", text_buffer("a 1\n")), device).status, 0);
    char text[4] = "";
    assert_int_equal(read(terminal, text, 3), 3);
    assert_string_equal(text, "a 1");
    assert_true(S_ISCHR(status_of(device).st_mode));
    close(held_open);
    close(terminal);
}

static void a_link_stays_a_link_and_a_private_file_private(void **state)
{
    const char *output = old_output(), *soft = scratch_path("soft.txt");
    assert_int_equal(chmod(output, 0600) | symlink(output, soft), 0);
    assert_int_equal(RUN("-f", save("a.folded", text_buffer("a 1\n")), soft).status, 0);
    assert_true(S_ISLNK(status_of(soft).st_mode));
    assert_int_equal(status_of(output).st_mode & 0777, 0600);
    assert_string_equal(load_file(output).data, "a 1\n");
}

static void a_link_to_no_file_stays_a_link(void **state)
{
    const char *input = save("out/a.folded", text_buffer("a 1\n")), *soft = scratch_path("soft.txt");
    assert_int_equal(symlink("out/step", soft) | symlink("../new.txt", scratch_path("out/step")), 0);
    assert_int_equal(RUN(input, soft).status, 0);
    assert_true(S_ISLNK(status_of(soft).st_mode));
    assert_string_equal(load_file(scratch_path("new.txt")).data, "a 1\n");
    assert_int_equal(symlink("loop.txt", scratch_path("loop.txt")), 0);
    assert_contains(RUN("-f", input, scratch_path("loop.txt")).messages, "loop.txt: cannot create");
}

static void a_replaced_file_keeps_its_group_and_mode(void **state)
{
    const char *output = old_output();
    gid_t groups[64] = {12345};
    int count = geteuid() ? getgroups(COUNT_OF(groups), groups) : 1;
    gid_t group = count > 0 ? groups[count - 1] : getegid();
    assert_int_equal(chown(output, (uid_t)-1, group) | chmod(output, 0664), 0);
    assert_int_equal(RUN("-f", save("a.folded", text_buffer("a 1\n")), output).status, 0);
    assert_int_equal(status_of(output).st_gid, group);
    assert_int_equal(status_of(output).st_mode & 0777, 0664);
}

static void a_descriptor_that_is_named_is_added_to(void **state)
{
    const char *input = save("a.folded", text_buffer("a 1\n")), *log = save("log", text_buffer("earlier\n"));
    const char *names[] = {"/dev/stdout", "/dev/fd/1", scratch_path("soft")};
    assert_int_equal(symlink("/dev/stdout", names[2]), 0);
    int appending = open(log, O_WRONLY | O_APPEND | O_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(
            run_to_end((struct run){{"-f", "-o", "collapsed", input, names[i]}, .output = appending}).status,
            0);
    close(appending);
    assert_string_equal(load_file(log).data, "earlier\na 1\na 1\na 1\n");
}

static void a_profile_that_we_did_not_write_is_never_replaced(void **state)
{
    const char *other = save("other.folded", text_buffer("a;b 1\n"));
    for (const struct example *example = example_of_each_format(); example->format; example++) {
        const char *input = save("d/input", example->bytes), *output = save("output", example->bytes);
        const prof_format *format = example->format;
        /* Our own JFR says so by itself, and other examples of ours may name their origins. */
        if (example->input_format || format->replaceable ||
            memmem(example->bytes.data, example->bytes.length, "#profformat.origin", 18))
            continue;
        assert_contains(RUN("-f", "-o", "pprof", format->write ? input : other, output).messages,
                        "name an output after it");
        assert_int_equal(RUN("-f", "-o", "pprof", scratch_path("d"), output).status, 1);
        assert_true(same_bytes(load_file(output), example->bytes));
    }
}

static void whatever_we_wrote_can_be_replaced(void **state)
{
    const char *input = save("in.pb", example_file("pprof", 20));
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        const char *output = scratch_path(format->name);
        for (int round = 0; round < 2 && writes_any_stacks(format); round++) {
            struct run run = RUN("-f", "-o", format->name, input, output);
            if (run.status)
                fail_msg("%s", run.messages);
        }
    }
}

/* Copies from a pipe to a pipe, both non-blocking, with a child that is slow at the other ends. */
static void pipes_that_do_not_block_are_waited_for(void **state)
{
    prof_buffer text = example_file("collapsed", 12000);
    int in[2], out[2];
    assert_int_equal(pipe(in) | pipe(out), 0);
    pid_t child = fork();
    if (!child) {
        close(out[1]);
        usleep(50000);
        size_t left = (size_t)write(in[1], text.data, text.length);
        close(in[1]);
        usleep(200000);
        for (ssize_t length; (length = read(out[0], text.data, text.length)) > 0;)
            left -= (size_t)length;
        _exit(left != 0);
    }
    assert_int_equal(close(in[1]) | close(out[0]) | fcntl(in[0], F_SETFL, O_NONBLOCK) |
                         fcntl(out[1], F_SETFL, O_NONBLOCK),
                     0);
    prof_input input = prof_input_descriptor(in[0]);
    prof_status status = prof_convert(context, &input, 1, prof_output_descriptor(out[1]),
                                      OPTIONS(.format = "collapsed"), NULL, NULL);
    int child_status = close(in[0]) | close(out[1]);
    waitpid(child, &child_status, 0);
    assert_int_equal(status, PROF_OK);
    assert_int_equal(child_status, 0);
}

static void no_name_drives_a_terminal(void **state)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && unlockpt(terminal) == 0);
    int screen = open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *input = save("a.folded", text_buffer("m;a\x1b]0,x\a\xe2\x80\xaez\xc2\x9b 1\n"));
    for (const char *const *format = (const char *[]){"collapsed", "top", "speedscope", NULL}; *format;
         format++) {
        assert_int_equal(run_to_end((struct run){{"-o", *format, input, "-"}, .output = screen}).status, 0);
        assert_int_equal(write(screen, "<end>", 5), 5);
        char text[8000] = "";
        for (size_t length = 0; !strstr(text, "<end>");)
            length += (size_t)read(terminal, text + length, sizeof text - 1 - length);
        assert_contains(text, "]0,x");
        assert_false(strstr(text, "\x1b]") || strchr(text, '\a') || strstr(text, "\xe2\x80\xae") ||
                     strstr(text, "\xc2\x9b"));
    }
    close(screen);
    close(terminal);
}

static bool create_output(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    return stage != PROF_WRITING || save("late.txt", text_buffer(OLD_TEXT));
}

static void a_file_that_appears_meanwhile_is_kept(void **state)
{
    prof_input input = text_input("a 1\n");
    prof_output output = prof_output_path(scratch_path("late.txt"));
    prof_context_on_progress(context, create_output, NULL);
    assert_int_equal(prof_convert(context, &input, 1, output, NULL, NULL, NULL), PROF_ERR_EXISTS);
    assert_string_equal(load_file(output.name).data, OLD_TEXT);
    assert_int_equal(count_entries(scratch_path("")), 1);
}

static void paths_that_cannot_be_used(void **state)
{
    const char *input = old_output();
    assert_contains(RUN(scratch_path("none.txt"), "-").messages, "none.txt: cannot open");
    assert_contains(RUN(input, scratch_path("none/a.txt")).messages, "a.txt: cannot create");
    assert_contains(RUN("-f", "-o", "collapsed", input, scratch_path("out")).messages, "is a directory");
}

RUN_TESTS(TEST(a_full_disk_leaves_the_old_file), TEST(a_full_device_is_an_error),
          TEST(a_closed_pipe_ends_the_command), TEST(a_signal_leaves_the_old_file),
          TEST(an_input_that_grows_or_shrinks), TEST(the_output_is_never_an_input),
          TEST(a_fifo_is_read_and_written), TEST(a_device_is_written_not_replaced),
          TEST(a_link_stays_a_link_and_a_private_file_private), TEST(a_file_that_appears_meanwhile_is_kept),
          TEST(paths_that_cannot_be_used), TEST(a_link_to_no_file_stays_a_link),
          TEST(a_replaced_file_keeps_its_group_and_mode), TEST(a_descriptor_that_is_named_is_added_to),
          TEST(a_profile_that_we_did_not_write_is_never_replaced), TEST(whatever_we_wrote_can_be_replaced),
          TEST(pipes_that_do_not_block_are_waited_for), TEST(no_name_drives_a_terminal))
