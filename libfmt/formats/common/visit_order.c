#include "formats/common/visit_order.h"

int order_by_frame_ids(const void *left, const void *right, void *user)
{
    const struct stacks *stacks = user;
    const struct stack_visit *a = left, *b = right;
    if (stack_is_truncated(stacks, a->stack) != stack_is_truncated(stacks, b->stack))
        return stack_is_truncated(stacks, a->stack) ? 1 : -1;
    size_t a_length, b_length;
    const prof_id *a_run = stack_run(stacks, a->stack, &a_length),
                  *b_run = stack_run(stacks, b->stack, &b_length);
    for (size_t i = 0; i < MIN(a_length, b_length); i++)
        if (a_run[i] != b_run[i])
            return COMPARE(a_run[i], b_run[i]);
    return a_length != b_length ? COMPARE(a_length, b_length) : b->ends - a->ends;
}
