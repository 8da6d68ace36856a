#ifndef IO_DECIMAL_H
#define IO_DECIMAL_H

#include "core/text.h"

/*
 * Parses all of `text`, such as "-12.5" or "1e3", as a whole number of units of 10^-scale, rounded half away
 * from zero. It is exact, and the same in any locale. False if it is no number, or does not fit.
 */
bool decimal_parse(struct span text, unsigned scale, int64_t *value);

#endif
