/* A context's life. */
#include "core/context.h"

#include <stdlib.h>

#include "convert/table.h"
#include "core/system.h"
#include "rules/rules.h"

struct context_with_rules {
    prof_context context;
    struct rules rules;
};

static void destroy(prof_context *context)
{
    rules_free(context->rules);
    for (size_t i = 0; i < context->added_formats.count; i++)
        mem_free(context->added_formats.items[i]);
    mem_free(context->built_in_formats);
    vec_free(&context->added_formats);
    pthread_mutex_destroy(&context->crew_lock);
    heap_close(&context->heap);
    free(context);
}

prof_context *prof_context_new(void)
{
    struct context_with_rules *both = calloc(1, sizeof *both);
    if (!both)
        return NULL;
    prof_context *context = &both->context;
    *context = (prof_context){.threads = 1,
                              .crew_lock = PTHREAD_MUTEX_INITIALIZER,
                              .heap = {.lock = PTHREAD_MUTEX_INITIALIZER},
                              .rules = &both->rules,
                              .holders = 1,
                              .destroy = destroy};
    for (size_t i = 0; i < LIMIT_COUNT; i++)
        context->limits[i] = limit_table[i].initial;
    context->seed = system_random();

    struct job job;
    job_init(&job, context, "built-in rules");
    if (formats_add_built_in(&job) && rules_add_built_in(&job, context->rules))
        return context;
    destroy(context);
    return NULL;
}

void prof_context_free(prof_context *context)
{
    if (!context)
        return;
    /* Its profiles may live on, while what the callbacks use is gone. */
    context->on_warning = NULL;
    context->on_progress = NULL;
    context_release(context);
}
