#include "support.h"

#define FIXTURE prof_input_path("tests/data/async-profiler-html/page.html")
#define PAGE(title, settings, calls)                                                                         \
    text_input("<!DOCTYPE html>\n<h1>" title "</h1>\n" settings "\nfunction f(key, level, left) {}\n"        \
               "const cpool = [\n'all',\n' a',\n' b',\n' [main tid=1]'\n];\n" calls)

static void reads_self_weights_names_and_types(void **state)
{
    assert_string_equal(collapse(FIXTURE, OPTIONS(.annotate = true, .kinds = "cpu")),
                        "[no_stack] 1\ndemo/App.main_[j] 3\ndemo/App.main_[j];demo/App.draw_[i];it's a\\b 4\n"
                        "demo/App.main_[j];it's a\\b 2\n");
}

static void reads_version_2_by_its_palette(void **state)
{
    prof_input page =
        text_input("<!DOCTYPE html>\n[0x50e150, 30],\n[0xe17d00, 30],\nfunction f(level, left) {}\n"
                   "f(0,0,5,4,'all')\nf(1,0,5,0,'a')\nf(2,0,2,1,'b\\'s (c)',1,0,0)\nrender();\n");
    assert_string_equal(collapse(page, OPTIONS(.annotate = true)), "a_[j] 3\na_[j];b's (c)_[k] 2\n");
}

static void names_the_kind_only_where_the_page_gives_units(void **state)
{
    prof_input bytes = PAGE("Allocation profile", "const units = 'bytes';", "n(3,64)\nu(8)\nsearch();\n");
    assert_int_equal(kind_named(read_profile(bytes, NULL), "alloc").columns[PROF_TOTAL].sum, 64);
    prof_input silent = PAGE("Allocation profile", "", "n(3,64)\nu(8)\nsearch();\n");
    assert_int_equal(kind_named(read_profile(silent, NULL), "samples").columns[PROF_COUNT].sum, 64);
}

static void turns_reversed_graphs_back(void **state)
{
    assert_string_equal(
        collapse(PAGE("", "let reverse = true;", "n(3,2)\nu(24)\nu(8)\nu(16)\nsearch();\n"), NULL),
        "[main tid=1];b;a 2\n");
    assert_string_equal(warnings, "");
    assert_string_equal(collapse(PAGE("", "let inverted = true;", "n(3,2)\nu(8)\nu(16)\nsearch();\n"), NULL),
                        "b;a 2\n");
    assert_contains(warnings, "`reverse`");
}

static void reports_damage(void **state)
{
    assert_int_equal(read_error(PAGE("", "", "n(3,2)\nu(8)\n"), NULL).code, PROF_ERR_TRUNCATED);
    assert_string_equal(collapse(PAGE("", "", "n(3,2)\nu(8)\nu(1"), OPTIONS(.salvage = true)), "a 2\n");
    assert_int_equal(read_error(PAGE("", "", "n(3,2)\nu(800)\nsearch();\n"), NULL).line, 12);
    assert_int_equal(read_error(PAGE("", "", "n(3,2)\nf(8,5,0)\nsearch();\n"), NULL).line, 12);
    assert_contains(read_error(PAGE("", "", "n(3,2)\nu(8,3)\nsearch();\n"), NULL).message, "narrower");
}

RUN_TESTS(TEST(reads_self_weights_names_and_types), TEST(reads_version_2_by_its_palette),
          TEST(names_the_kind_only_where_the_page_gives_units), TEST(turns_reversed_graphs_back),
          TEST(reports_damage))
