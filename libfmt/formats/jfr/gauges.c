#include "formats/jfr/gauges.h"

bool gauges_clear(struct gauges *gauges, struct job *job)
{
    gauges->async = (struct async_settings){0};
    gauges->machine = (struct machine){0};
    gauges->settings.count = gauges->period_changes.count = gauges->thread_loads.count = 0;
    gauges->process_loads.count = gauges->exceptions.count = gauges->gaps.count = gauges->points.count = 0;
    gauges->pauses.count = 0;
    gauges->largest_later_allocation = 0;
    gauges->datadog = (struct datadog_counts){0};
    table_clear(&gauges->threads);
    table_clear(&gauges->collections);
    return vec_extend(job, &gauges->settings, job_rules(job)->events.count);
}

void gauges_free(struct gauges *gauges)
{
    vec_free(&gauges->settings);
    vec_free(&gauges->period_changes);
    table_free(&gauges->threads);
    vec_free(&gauges->thread_loads);
    vec_free(&gauges->process_loads);
    vec_free(&gauges->exceptions);
    vec_free(&gauges->pauses);
    vec_free(&gauges->gaps);
    vec_free(&gauges->points);
    table_free(&gauges->collections);
}

static size_t place_in(const char *list, struct span name)
{
    size_t index = 0;
    for (struct span item; list_next(&list, &item) && !span_equal(item, name);)
        index++;
    return index;
}

size_t interval_named(struct span name)
{
    return place_in(ASYNC_INTERVALS, name);
}

size_t rate_limit_of(const struct event_rule *rule)
{
    return place_in(ASYNC_RATE_LIMITS, span_of(rule->interval ? rule->interval : rule->kind));
}

int compare_times(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

size_t count_before(const void *items, size_t count, size_t size, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const int64_t *)((const char *)items + middle * size) < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
