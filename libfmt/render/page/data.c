#include "core/pipeline.h"
#include "model/sides.h"
#include "render/page/page.h"

/* Building the tree and gathering the report take about as long, so they run side by side. */
struct task {
    struct page *page;
    bool builds_tree;
};

/* The page ranks functions itself. Only a comparison's verdict needs the whole report. */
static void gather_report(struct page *page, struct job *job)
{
    struct report *report = &page->report;
    if (diff_key(page->profile) != NO_ID)
        report_gather(report, job, page->profile, &page->for_analysis);
    else if (report_gather_findings(report, job, page->profile, &page->for_analysis))
        list_caveats(job, page->profile, &report->caveats);
    if (job_ok(job) && !report->tally.idleness.by_stack)
        idleness_find(&report->tally.idleness, job, page->profile);
}

static void work(void *user, void *argument, struct job *job)
{
    const struct task *task = argument;
    struct page *page = task->page;
    if (task->builds_tree)
        call_tree_build(&page->tree, job, call_tree_of_profile(page->profile, page->options));
    else
        gather_report(page, job);
}

static void release(void *argument)
{
}

static void analyse(struct page *page)
{
    static const struct pipeline_steps steps = {sizeof(struct task), work, NULL, release};
    struct pipeline *pipeline = pipeline_new(page->job, page->job->threads, &steps, NULL);
    struct task *task;
    for (int i = 0; i < 2 && pipeline && (task = pipeline_take(pipeline, 0)); i++) {
        *task = (struct task){page, i == 0};
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
    page->report.tally.job = page->job;
    page->judged_functions = page->report.tally.functions.list.count;
    if (job_ok(page->job))
        call_tree_name_mark(&page->tree, page->job, &page->report.tally.functions);
}

void page_write_data(prof_sink *data, const prof_profile *profile, const prof_options *options)
{
    struct job *job = data->job;
    struct discreet_profile discreet;
    struct page page = {
        job, data, &discreet.view, options, *options, timeline_plan(profile), &discreet.numbered_keys};
    page.for_analysis.reverse = profile->header.reversed;
    if (discreet_profile_make(&discreet, job, profile, options))
        analyse(&page);
    if (job_ok(job)) {
        page_write_header(&page);
        page_write_tree(&page);
    }
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++)
        page_write_samples(&page, profile->kinds.items[i]);
    call_tree_free(&page.tree);
    report_free(&page.report);
    discreet_profile_free(&discreet);
}
