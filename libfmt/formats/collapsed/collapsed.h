/* Collapsed stacks: a line for each stack, its frames root first and joined by ';', then a count. */
#ifndef FORMATS_COLLAPSED_H
#define FORMATS_COLLAPSED_H

#include "formats/table.h"
#include "model/model.h"

/* The letter of each frame type's suffix, as in _[j]; 0 where there is none. */
extern const char collapsed_type_letters[PROF_FRAME_WAKER + 1];

prof_status collapsed_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
