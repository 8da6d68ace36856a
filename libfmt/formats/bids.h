/* What every codec needs: bytes to read and write, and a way to say how sure its probe is. */
#ifndef FORMATS_BIDS_H
#define FORMATS_BIDS_H

#include "io/sink.h"
#include "io/source.h"

enum { BID_GUESS = 10, BID_STRUCTURE = 50, BID_MAGIC = 100 };

#endif
