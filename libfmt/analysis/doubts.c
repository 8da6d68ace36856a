/* How far a profile can be trusted: the stacks that its producer could not record in full. */
#include "analysis/report.h"

/* Profilers put such names where a frame should be. */
static unsigned doubts_of_name(struct span name)
{
    if (span_starts(name, "[") && span_ends(name, "]") && name.length > 1)
        name = (struct span){name.text + 1, name.length - 2};
    if (list_has("truncated,frame_buffer_overflow", name))
        return 1 << DOUBT_TRUNCATED;
    if (list_has("stale_jmethodID,jvmtiError", name))
        return 1 << DOUBT_STALE;
    if (list_has("unknown,no_stack,unknown_Java,unknown_not_Java,unknown_state,unknown_nmethod,"
                 "not_walkable_Java,not_walkable_not_Java",
                 name))
        return 1 << DOUBT_UNKNOWN;
    return 0;
}

static void mark_stacks(const struct tally *tally, uint8_t *by_frame, uint8_t *by_stack)
{
    const struct stacks *stacks = &tally->profile->stacks;
    for (size_t frame = 1; frame < tally->profile->frames.count; frame++)
        by_frame[frame] = (uint8_t)doubts_of_name(tally_name(tally, tally->functions.of_frame[frame]));
    by_stack[STACK_EMPTY_TRUNCATED] = 1 << DOUBT_TRUNCATED;
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        uint8_t marks = by_stack[stack_parent(stacks, stack)];
        for (size_t i = 0; i < length; i++)
            marks |= by_frame[run[i]];
        by_stack[stack] = marks;
    }
    by_stack[STACK_EMPTY] = 1 << DOUBT_UNKNOWN;
}

/* The kind that is shown is weighed as its tables are. In a comparison, the worse side counts. */
static struct doubts weigh_doubts(const struct tally *tally, const struct kind *kind, const uint8_t *by_stack)
{
    bool shown = kind == tally->weight.kind;
    prof_column_role role = kind->columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT;
    int64_t doubtful[SIDES][DOUBTS] = {{0}}, whole[SIDES] = {0};
    for (size_t i = 0; i < kind->rows.count; i++) {
        const struct row *row = &kind->rows.items[i];
        if (shown && tally_is_idle(tally, row))
            continue;
        enum side side = diff_side(tally->profile, tally->base_key, row);
        int64_t weight = magnitude_of(row->values[shown ? tally->weight.role : role]);
        for (int doubt = 0; doubt < DOUBTS; doubt++)
            doubtful[side][doubt] += by_stack[row->stack] & 1u << doubt ? weight : 0;
        whole[side] += weight;
    }
    struct doubts doubts;
    for (int doubt = 0; doubt < DOUBTS; doubt++)
        doubts.shares[doubt] =
            MAX(percentage(doubtful[NEW][doubt], whole[NEW]), percentage(doubtful[BASE][doubt], whole[BASE]));
    return doubts;
}

void report_find_doubts(struct report *report)
{
    const struct tally *tally = &report->tally;
    const prof_profile *profile = tally->profile;
    uint8_t *by_frame = mem_new(tally->job, profile->frames.count, 1);
    uint8_t *by_stack = mem_new(tally->job, profile->stacks.nodes.count, 1);
    report->doubts = mem_new(tally->job, profile->kinds.count, sizeof *report->doubts);
    if (job_ok(tally->job)) {
        mark_stacks(tally, by_frame, by_stack);
        for (size_t i = 0; i < profile->kinds.count; i++)
            report->doubts[i] = weigh_doubts(tally, profile->kinds.items[i], by_stack);
    }
    mem_free(by_frame);
    mem_free(by_stack);
}
