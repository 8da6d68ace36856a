#ifndef FORMATS_COMMON_VISIT_ORDER_H
#define FORMATS_COMMON_VISIT_ORDER_H

#include "model/stacks.h"

/* For stacks_walk, with the stacks as `user`. Siblings that start alike become neighbours; truncated ones go
 * last. */
visit_order_fn order_by_frame_ids;

#endif
