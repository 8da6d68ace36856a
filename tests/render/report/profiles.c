#include "profiles.h"

prof_profile *add_lines(prof_profile *profile, const char *kind, int64_t period, const char *labels,
                        const char *lines)
{
    size_t index = prof_add_kind(profile, kind, period ? "nanoseconds" : NULL, period);
    char *rest = own(strdup(lines));
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        char *space = strrchr(line, ' ');
        *space = '\0';
        int64_t count = strtoll(space + 1, NULL, 10);
        prof_sample sample = {.stack = add_stack(profile, line),
                              .labels = labels ? add_labels(profile, labels) : 0,
                              .values = {count, count * period}};
        assert_int_equal(prof_add_sample(profile, index, &sample, NULL), PROF_OK);
    }
    return profile;
}

prof_profile *profile_of(const char *lines)
{
    return add_lines(own_profile(prof_profile_new(context)), "cpu", 0, NULL, lines);
}

prof_profile *diff_of(const char *base, const char *changed)
{
    prof_profile *diff = profile_of(base);
    assert_int_equal(prof_diff(diff, profile_of(changed), NULL), PROF_OK);
    assert_int_equal(prof_validate(diff, NULL), PROF_OK);
    return diff;
}

const char *random_lines(uint64_t *random, int count)
{
    char *text = own(calloc((size_t)count + 1, 200)), *end = text;
    while (count--) {
        for (uint64_t shared = random_below(random, 3) * 15; shared > 0; shared--)
            end += sprintf(end, "r%d;", (int)shared % 4);
        for (uint64_t depth = random_below(random, 5) + 1; depth > 0; depth--)
            end += sprintf(end, "f%d%c", (int)random_below(random, 8), depth > 1 ? ';' : ' ');
        end += sprintf(end, "%d\n", (int)random_below(random, 50) + 1);
    }
    return text;
}
