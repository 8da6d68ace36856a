#ifndef OPS_LEAK_H
#define OPS_LEAK_H

#include "model/model.h"

/* Keeps, of one process's native allocations, those never freed and not made in the last `tail` of its time.
 */
bool leak_keep_unfreed(prof_profile *profile, const char *tail);

#endif
