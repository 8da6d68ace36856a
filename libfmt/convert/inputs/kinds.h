#ifndef CONVERT_INPUTS_KINDS_H
#define CONVERT_INPUTS_KINDS_H

#include "convert/inputs/inputs.h"
#include "convert/plan.h"

/*
 * Once all inputs are in `profile`: keeps one kind if the output holds no more, and names the inputs that
 * lack what was asked for.
 */
void kinds_settle(struct job *job, const struct plan *plan, const struct input_list *list,
                  prof_profile *profile);

#endif
