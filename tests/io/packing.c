#include "support.h"

/* Lines whose text repeats from near its start, or is random, in sizes around those of a block. */
static void gzip_reads_back_at_any_size(void **state)
{
    static const size_t sizes[] = {1, 4, 5, 6, 100, 524285, 524286, 524292, 1000000};
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        char *text = own(malloc(sizes[i] + 4));
        for (size_t at = 0; at < sizes[i]; at++)
            text[at] = (char)('A' + (i % 2 ? at % 7 : random_below(&random, 26)));
        memcpy(text + sizes[i], " 1\n", 4);
        prof_buffer packed =
            convert(text_input(text), OPTIONS(.format = "collapsed.gz", .input_format = "collapsed"));
        assert_memory_equal(packed.data, "\x1F\x8B", 2);
        assert_string_equal(collapse(buffer_input(packed), OPTIONS(.input_format = "collapsed")), text);
    }
}

/* About one address in a thousand changed the output. */
static void gzip_does_not_depend_on_where_memory_lies(void **state)
{
    const prof_options *options = OPTIONS(.format = "collapsed.gz");
    prof_profile *profile = read_profile(text_input("abcdefghijklmnopqrstuvwxyz-cdefghijklmnopqrstuvwxyz+"
                                                    "abcdefghij-bcdefghijklmnopqrstuvwxyz-0123456789 1\n"),
                                         options);
    prof_buffer first = write_profile(profile, options);
    for (int i = 0; i < 4000; i++) {
        own(malloc(64 << 10));
        prof_buffer again = write_profile(profile, options);
        assert_int_equal(again.length, first.length);
        assert_memory_equal(again.data, first.data, first.length);
    }
}

RUN_TESTS(TEST(gzip_reads_back_at_any_size), TEST(gzip_does_not_depend_on_where_memory_lies))
