#include <stdlib.h>

#include "formats/jfr/fold.h"

static int compare_starts(const void *first, const void *second)
{
    return COMPARE((*(struct contribution *const *)first)->start,
                   (*(struct contribution *const *)second)->start);
}

static int compare_contributions(const void *first, const void *second)
{
    const struct contribution *a = *(struct contribution *const *)first,
                              *b = *(struct contribution *const *)second;
    if (a->kind != b->kind)
        return COMPARE(a->kind->name, b->kind->name);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : compare_starts(first, second);
}

/* Whether the two overlap by at least half of the shorter. */
static bool cover_same_time(const struct contribution *a, const struct contribution *b)
{
    int64_t overlap = MIN(a->end, b->end) - MAX(a->start, b->start);
    return overlap >= 0 && overlap >= MIN(a->end - a->start, b->end - b->start) - overlap;
}

/* `better` is sorted by start, and reach[i] is the latest end of its first i + 1 contributions. */
static bool is_covered(const struct contribution *contribution, struct contribution *const *better,
                       const int64_t *reach, size_t count)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (better[middle]->start <= contribution->end)
            low = middle + 1;
        else
            count = middle;
    }
    for (; low > 0 && reach[low - 1] >= contribution->start; low--)
        if (cover_same_time(contribution, better[low - 1]))
            return true;
    return false;
}

/* The JDK lists its leak candidates anew at each dump, and they have no weights to add to another profiler's.
 */
static void supersede_leak_candidates(struct contribution *const *sorted, size_t count)
{
    const struct contribution *best = NULL, *later = NULL;
    for (size_t i = 0; i < count; i++) {
        best = best && best->kind == sorted[i]->kind ? best : sorted[i];
        sorted[i]->superseded |= sorted[i]->lists_candidates && !best->lists_candidates;
    }
    for (size_t i = count; i-- > 0;) {
        if (!sorted[i]->lists_candidates)
            continue;
        sorted[i]->outdated =
            later && later->recording == sorted[i]->recording && later->kind == sorted[i]->kind;
        sorted[i]->superseded |= sorted[i]->outdated;
        later = sorted[i];
    }
}

void ranks_supersede(struct job *job, struct contribution *contributions, size_t count)
{
    struct contribution **sorted = mem_new(job, count, sizeof(struct contribution *));
    int64_t *reach = mem_new(job, count, sizeof *reach);
    if (sorted && reach) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = &contributions[i];
        qsort(sorted, count, sizeof(struct contribution *), compare_contributions);
        supersede_leak_candidates(sorted, count);
    }
    for (size_t first = 0, end = 0; sorted && reach && first < count; first = end) {
        const struct contribution *rank = sorted[first];
        for (; end < count && sorted[end]->kind == rank->kind && sorted[end]->rank == rank->rank; end++)
            reach[end] = MAX(sorted[end]->end, end > first ? reach[end - 1] : 0);
        for (size_t worse = end; worse < count && sorted[worse]->kind == rank->kind; worse++)
            sorted[worse]->superseded |=
                is_covered(sorted[worse], sorted + first, reach + first, end - first);
    }
    mem_free(sorted);
    mem_free(reach);
}

int64_t ranks_native_in_cpu(struct job *job, struct contribution *contributions, size_t count)
{
    struct contribution **cpu = mem_new(job, count, sizeof(struct contribution *));
    int64_t *reach = mem_new(job, count, sizeof *reach), overlap = 0;
    size_t found = 0;
    for (size_t i = 0; cpu && reach && i < count; i++)
        if (contributions[i].sees_native_code && !contributions[i].superseded)
            cpu[found++] = &contributions[i];
    if (found)
        qsort(cpu, found, sizeof(struct contribution *), compare_starts);
    for (size_t i = 0; i < found; i++)
        reach[i] = MAX(cpu[i]->end, i ? reach[i - 1] : 0);
    for (const struct contribution *native = contributions; found && native < contributions + count; native++)
        if (native->rule->estimate == ESTIMATE_NATIVE_CPU && is_covered(native, cpu, reach, found))
            overlap = saturating_add(overlap, native->notes.totals[BY_THREAD_CPU][1]);
    mem_free(cpu);
    mem_free(reach);
    return overlap;
}
