/* pfz, our own format. schemas/pfz.md gives the layout; the names here follow it. */
#ifndef FORMATS_PFZ_H
#define FORMATS_PFZ_H

#include "io/sink.h"
#include "io/source.h"
#include "model/model.h"

prof_status pfz_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status pfz_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
