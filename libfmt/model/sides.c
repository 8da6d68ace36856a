#include "model/sides.h"

prof_id diff_key(const prof_profile *profile)
{
    prof_id key = model_find_string(profile, span_of(LABEL_BASE));
    for (size_t k = 0; key != NO_ID && k < profile->kinds.count; k++)
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++)
            if (diff_side(profile, key, &profile->kinds.items[k]->rows.items[i]) == BASE)
                return key;
    return NO_ID;
}
