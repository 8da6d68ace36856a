/* The ways to draw a report. */
#ifndef RENDER_REPORT_WRITERS_H
#define RENDER_REPORT_WRITERS_H

#include "analysis/report.h"
#include "io/sink.h"

void report_write_text(const struct report *report, prof_sink *sink);
void report_write_json(const struct report *report, prof_sink *sink);
void report_write_markdown(const struct report *report, prof_sink *sink);
prof_status baseline_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
