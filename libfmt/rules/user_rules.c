#include "core/context.h"
#include "io/source.h"
#include "rules/rules.h"

enum { LARGEST_RULES = 1 << 20 };

prof_status prof_context_add_rules(prof_context *context, prof_input rules, prof_error *error)
{
    struct job job;
    job_init(&job, context, rules.name);
    prof_source *source = source_open(&job, rules, false);
    struct span yaml = source ? source_peek(source, LARGEST_RULES + 1) : span_of("");
    if (yaml.length > LARGEST_RULES)
        job_fail(&job, PROF_ERR_LIMIT, "rules may take at most %d bytes", LARGEST_RULES);
    if (job_ok(&job))
        rules_add(&job, context->rules, yaml);
    source_close(source);
    return job_finish(&job, error);
}
