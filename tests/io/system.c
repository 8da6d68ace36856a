#include "core/system.h"

#include <limits.h>

#include "core/text.h"
#include "support.h"

static void save_text(const char *name, const char *text)
{
    save_file(name, text, strlen(text));
}

static unsigned quota(void)
{
    return system_cpu_quota(scratch_path(""));
}

static void the_least_quota_of_a_group_and_its_parents_holds(void **state)
{
    assert_int_equal(quota(), UINT_MAX);
    save_text("proc/self/cgroup", "0::/pods/one\n");
    save_text("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
    assert_int_equal(quota(), UINT_MAX);
    save_text("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
    assert_int_equal(quota(), 3);
    save_text("sys/fs/cgroup/pods/one/cpu.max", "20000 100000\n");
    assert_int_equal(quota(), 1);
}

static void a_container_sees_its_group_as_the_root(void **state)
{
    save_text("proc/self/cgroup", "0::/\n");
    save_text("sys/fs/cgroup/cpu.max", "400000 100000\n");
    assert_int_equal(quota(), 4);
    save_text("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n");
    save_text("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    save_text("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota(), UINT_MAX);
    save_text("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(quota(), 2);
}

static void numbers_in_names_go_by_their_value(void **state)
{
    static const char *const names[] = {"a",    "a-",    "a-2",  "a-2.jfr", "a-9",
                                        "a-10", "a-10b", "a-19", "a-100",   "a-b"};
    for (size_t a = 0; a < COUNT_OF(names); a++)
        for (size_t b = 0; b < COUNT_OF(names); b++)
            assert_int_equal(COMPARE(text_compare_numbered(names[a], names[b]), 0), COMPARE(a, b));
}

RUN_TESTS(TEST(the_least_quota_of_a_group_and_its_parents_holds),
          TEST(a_container_sees_its_group_as_the_root), TEST(numbers_in_names_go_by_their_value))
