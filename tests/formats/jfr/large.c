/* Chunks that are large enough for threads to share each step, held to the text that they were made from. */
#include <fcntl.h>
#include <unistd.h>

#include "builder.h"
#include "jfr/varints.h"

enum { ALLOCATION = FIRST_FREE, THREAD };
enum { METHODS = 3000, TRACES = 6000, DEEPEST = 90, EVENTS = 120000, THREADS = 7, CHUNKS = 3 };

struct trace {
    size_t depth;
    uint16_t methods[DEEPEST]; /* root first */
    int64_t bytes[THREADS];
};

static void put(FILE *out, uint64_t value)
{
    uint8_t bytes[JFR_VARINT_SIZE];
    fwrite(bytes, 1, (size_t)(put_jfr_varint(bytes, value) - bytes), out);
}

static void put_name(FILE *out, const char *stem, size_t number)
{
    char name[32];
    put(out, 3);
    put(out, (uint64_t)snprintf(name, sizeof name, "%s%zu", stem, number));
    fputs(name, out);
}

/* Most traces branch off an earlier one, as real ones do. */
static struct trace *draw_traces(uint64_t *random)
{
    struct trace *traces = own(calloc(TRACES, sizeof *traces));
    for (size_t i = 0; i < TRACES; i++) {
        traces[i] = traces[random_below(random, i + 1)];
        size_t kept = random_below(random, traces[i].depth + 1);
        size_t added = 1 + random_below(random, 40);
        traces[i].depth = MIN(kept + added, DEEPEST);
        for (size_t frame = kept; frame < traces[i].depth; frame++)
            traces[i].methods[frame] = (uint16_t)random_below(random, METHODS);
    }
    return traces;
}

/* A key means another method in each chunk, and some keys take all nine bytes. */
static uint64_t key_of(size_t method, size_t chunk)
{
    return 10 + (method + chunk) % METHODS + (method % 500 ? 0 : UINT64_C(1) << 63);
}

static void put_pools(FILE *out, const struct trace *traces, size_t chunk)
{
    put(out, 5);
    put(out, FRAME_TYPE), put(out, 1), put(out, 0), put_name(out, "type", 0);
    put(out, THREAD), put(out, THREADS);
    for (size_t thread = 0; thread < THREADS; thread++)
        put(out, thread + 1), put_name(out, "t", thread);
    put(out, SYMBOL), put(out, METHODS);
    for (size_t method = 0; method < METHODS; method++)
        put(out, 10 + method), put_name(out, "m", method);
    put(out, METHOD), put(out, METHODS);
    for (size_t method = 0; method < METHODS; method++)
        put(out, key_of(method, chunk)), put(out, 1), put(out, 10 + method);
    put(out, TRACE), put(out, TRACES);
    for (size_t i = 0; i < TRACES; i++) {
        put(out, i + 1), put(out, false), put(out, traces[i].depth);
        for (size_t frame = traces[i].depth; frame-- > 0;)
            put(out, key_of(traces[i].methods[frame], chunk)), put(out, 7), put(out, frame), put(out, 0);
    }
}

static void patch(FILE *out, long at, uint64_t value)
{
    long end = ftell(out);
    fseek(out, at, SEEK_SET);
    for (int shift = 56; shift >= 0; shift -= 8)
        fputc((uint8_t)(value >> shift), out);
    fseek(out, end, SEEK_SET);
}

/* The builder's small chunk, and after it the events and one more checkpoint. */
static void put_chunk(FILE *out, struct trace *traces, size_t chunk, uint64_t *random)
{
    struct chunk_builder *builder = chunk_without_traces("method:11* lineNumber:4 bytecodeIndex:4 type:12*");
    declare(builder, ALLOCATION, "jdk.ObjectAllocationOutsideTLAB",
            "startTime:5 eventThread:19* stackTrace:14* allocationSize:5");
    declare(builder, THREAD, "java.lang.Thread", "javaName:7");
    prof_buffer head = join_chunks(builder, NULL);
    long start = ftell(out);
    fwrite(head.data, 1, head.length, out);
    for (size_t i = 0; i < EVENTS; i++) {
        uint64_t trace = random_below(random, TRACES), thread = random_below(random, THREADS);
        uint64_t size = 1 + random_below(random, 127);
        traces[trace].bytes[thread] += (int64_t)size;
        put(out, 4 + varint_size(i) + varint_size(trace + 1)), put(out, ALLOCATION);
        put(out, i), put(out, thread + 1), put(out, trace + 1), put(out, size);
    }
    prof_buffer pools = {0};
    uint64_t checkpoint = (uint64_t)(ftell(out) - start);
    FILE *fields = open_memstream((char **)&pools.data, &pools.length);
    put(fields, 1), put(fields, 0), put(fields, 0), put(fields, builder->last_checkpoint - checkpoint),
        put(fields, 0);
    put_pools(fields, traces, chunk);
    fclose(fields);
    put(out, pools.length + varint_size(pools.length));
    fwrite(own(pools.data), 1, pools.length, out);
    patch(out, start + 8, (uint64_t)(ftell(out) - start));
    patch(out, start + 16, checkpoint);
}

static prof_input text_of(const struct trace *traces)
{
    prof_buffer text = {0};
    FILE *out = open_memstream((char **)&text.data, &text.length);
    for (const struct trace *trace = traces; trace < traces + TRACES; trace++) {
        for (size_t thread = 0; thread < THREADS; thread++) {
            for (size_t frame = 0; trace->bytes[thread] && frame <= trace->depth; frame++)
                fprintf(out, frame ? ";p/C.m%d" : "t%d", frame ? trace->methods[frame - 1] : (int)thread);
            if (trace->bytes[thread])
                fprintf(out, " %lld\n", (long long)trace->bytes[thread]);
        }
    }
    fclose(out);
    own(text.data);
    return buffer_input(text);
}

/* Returns the collapsed text that the file at `path` must give. */
static const char *make_recording(const char *path, const char *preamble)
{
    uint64_t random = 1;
    struct trace *traces = draw_traces(&random);
    FILE *out = fopen(path, "wb");
    fputs(preamble, out);
    for (size_t chunk = 0; chunk < CHUNKS; chunk++)
        put_chunk(out, traces, chunk, &random);
    assert_true(ftell(out) > CHUNKS << 20);
    fclose(out);
    return collapse(text_of(traces), NULL);
}

#define BY_THREAD OPTIONS(.roots = "thread", .weight = PROF_WEIGHT_TOTAL)

static ptrdiff_t read_stream(void *user, void *buffer, size_t size)
{
    return (ptrdiff_t)fread(buffer, 1, size, user);
}

static void any_threads_and_any_medium_give_the_same_bytes_and_the_right_sums(void **state)
{
    static const char *const formats[] = {"pb.gz", "pb", "pfz"};
    const char *path = scratch_path("large.jfr"), *expected = make_recording(path, "");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        FILE *stream = fopen(path, "rb");
        prof_input inputs[] = {prof_input_path(path), buffer_input(load_file(path)),
                               prof_input_callback(read_stream, stream)};
        prof_context_set_threads(context, 1);
        prof_buffer alone = convert(inputs[0], OPTIONS(.format = formats[i]));
        assert_true(strcmp(collapse(buffer_input(alone), BY_THREAD), expected) == 0);
        for (unsigned medium = 0; medium < COUNT_OF(inputs); medium++) {
            prof_context_set_threads(context, 2u << medium);
            prof_buffer shared = convert(inputs[medium], OPTIONS(.format = formats[i]));
            assert_int_equal(shared.length, alone.length);
            assert_true(memcmp(shared.data, alone.data, alone.length) == 0);
        }
        fclose(stream);
    }
}

static void a_descriptor_is_read_from_where_it_stands_to_its_end(void **state)
{
    const char *path = scratch_path("large.jfr"), *expected = make_recording(path, "preamble");
    int descriptor = open(path, O_RDONLY);
    lseek(descriptor, strlen("preamble"), SEEK_SET);
    prof_context_set_threads(context, 3);
    assert_true(strcmp(collapse(prof_input_descriptor(descriptor), BY_THREAD), expected) == 0);
    assert_int_equal(read(descriptor, &(char){0}, 1), 0);
    close(descriptor);
}

static bool cut_the_file(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    return done < total || truncate(user, (off_t)total - 1000) == 0;
}

static void a_file_that_shrinks_before_its_chunk_is_fetched_is_an_error(void **state)
{
    const char *path = scratch_path("large.jfr");
    make_recording(path, "");
    prof_context_on_progress(context, cut_the_file, (void *)path);
    assert_contains(read_error(prof_input_path(path), NULL).message, "the file shrank while it was read");
}

RUN_TESTS(TEST(any_threads_and_any_medium_give_the_same_bytes_and_the_right_sums),
          TEST(a_descriptor_is_read_from_where_it_stands_to_its_end),
          TEST(a_file_that_shrinks_before_its_chunk_is_fetched_is_an_error))
