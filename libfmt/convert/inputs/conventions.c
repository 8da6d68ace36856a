/* What the names of files say, where a tool saves one recording several times. */
#include <limits.h>
#include <stdlib.h>

#include "convert/inputs/steps.h"

/* Files with the same recording and fork hold the same samples, and the lowest rank holds the most. */
struct form {
    uint64_t recording; /* a hash; 0 if the name says nothing */
    uint64_t fork;      /* a process id, or 0 */
    size_t rank;
};

/* Takes the digits after the last dot off the name. */
static uint64_t take_fork(struct span *name)
{
    const char *dot = memrchr(name->text, '.', name->length);
    int64_t process;
    if (!dot || !span_to_integer(span_from(*name, (size_t)(dot + 1 - name->text)), &process))
        return 0;
    name->length = (size_t)(dot - name->text);
    return (uint64_t)process + 1;
}

static bool take_suffix(struct span *text, const char *suffix)
{
    bool found = span_ends(*text, suffix);
    text->length -= found ? strlen(suffix) : 0;
    return found;
}

static struct span unpacked_name(struct span name)
{
    const char *suffixes = ".gz,.zst,.lz4,.xz,.bz2,.zip";
    for (struct span suffix; list_next(&suffixes, &suffix);)
        if (name.length >= suffix.length && span_equal(span_from(name, name.length - suffix.length), suffix))
            return (struct span){name.text, name.length - suffix.length};
    return name;
}

/* The folder and the name, less suffixes such as ".csv.gz". */
static struct span stem_of(const struct listed_input *file)
{
    struct span path = unpacked_name(span_of(file->input.name));
    size_t folder = folder_of(file).length;
    const char *dot = memrchr(path.text + folder, '.', path.length - folder);
    if (dot && (dot[1] < '0' || dot[1] > '9'))
        path.length = (size_t)(dot - path.text);
    return path;
}

static const char *kind_of_event(struct job *job, struct input_list *list, struct span event)
{
    return list_has("itimer,ctimer", event) ? "cpu" : arena_copy(job, &list->names, event.text, event.length);
}

static bool names_a_trial(struct span path)
{
    return span_has(path, "-Throughput") || span_has(path, "-AverageTime") || span_has(path, "-SampleTime") ||
           span_has(path, "-SingleShotTime");
}

/*
 * The name of the trial's folder that the file is in, or NULL. JMH names it after the benchmark and its mode,
 * but the user may have called it ".".
 */
static const char *trial_of(struct job *job, struct input_list *list, const struct listed_input *file)
{
    char whole[PATH_MAX];
    struct span folder = folder_of(file);
    while (span_ends(folder, "/./"))
        folder.length -= strlen("./");
    if (names_a_trial(folder))
        folder.length--;
    else if (realpath(file->directory, whole) && names_a_trial(span_of(strrchr(whole, '/'))))
        folder = span_of(whole);
    else
        return NULL;
    const char *slash = memrchr(folder.text, '/', folder.length);
    folder = span_from(folder, slash ? (size_t)(slash + 1 - folder.text) : 0);
    return arena_copy(job, &list->names, folder.text, folder.length);
}

/* JMH writes OUTPUT-EVENT[.PID].SUFFIX for async-profiler, and profile.jfr for the JDK's recorder. */
static struct form jmh_form(struct job *job, struct input_list *list, struct listed_input *file)
{
    static const char *const outputs[][2] = {{"jfr-", ".jfr"},    {"profile", ".jfr"}, {"collapsed-", ".csv"},
                                             {"otlp-", ".pb"},    {"flame-", ".html"}, {"tree-", ".html"},
                                             {"summary-", ".txt"}};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        struct span name = unpacked_name(base_name_of(file));
        if (!span_starts(name, outputs[i][0]) || !take_suffix(&name, outputs[i][1]))
            continue;
        uint64_t fork = take_fork(&name);
        bool reversed = take_suffix(&name, "-reverse");
        take_suffix(&name, "-forward");
        struct span event = span_from(name, MIN(name.length, strlen(outputs[i][0])));
        bool jdk = !span_ends(span_of(outputs[i][0]), "-");
        const char *trial = trial_of(job, list, file);
        if (jdk ? !trial || event.length : !trial && !list_has("cpu,itimer,ctimer,wall,alloc,lock", event))
            continue;
        file->kind = jdk || span_is(event, "profile") ? "cpu" : kind_of_event(job, list, event);
        file->named_by_folder = true;
        /* Outside a trial's folder, anyone might have chosen such a name, so it costs no file its place. */
        if (!trial)
            break;
        file->convertible = false;
        file->trial = trial;
        return (struct form){
            hash_span(span_of(file->kind ? file->kind : ""), hash_span(folder_of(file), job->seed)), fork,
            2 * i + reversed};
    }
    return (struct form){0};
}

/* YourKit exports one snapshot as Call-tree-VIEW.csv and .xml, with the view by thread or merged. */
static struct form yourkit_form(struct job *job, struct listed_input *file)
{
    static const char *const views[] = {"by-thread", "all-threads-merged", "all-threads-together"};
    struct span stem = stem_of(file);
    bool merged = false;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        merged |= take_suffix(&stem, views[i]) && i;
    file->named_by_folder = span_starts(base_name_of(file), "Call-tree");
    return (struct form){hash_span(stem, job->seed), 0,
                         2u * merged + span_ends(unpacked_name(base_name_of(file)), ".csv")};
}

static struct form form_of(struct job *job, struct input_list *list, struct listed_input *file)
{
    if (!file->directory || (file->omission && file->omission != OMIT_REFUSED) || !file->format)
        return (struct form){0};
    struct form form =
        input_format_has(file, PROF_FORMAT_EXPORTED) ? yourkit_form(job, file) : jmh_form(job, list, file);
    form.rank = file->omission ? SIZE_MAX : form.rank;
    return form;
}

void conventions_apply(struct job *job, struct input_list *list)
{
    struct listed_input *files = list->files.items;
    struct form *forms = mem_new(job, list->files.count, sizeof *forms);
    claim_table best = {0}, forked = {0};
    for (size_t i = 0; i < list->files.count && job_ok(job); i++) {
        struct form form = forms[i] = form_of(job, list, &files[i]);
        struct claim *held = form.recording ? claim(job, &best, form.recording + form.fork, &files[i]) : NULL;
        if (held)
            contest(held, &files[i], form.rank < forms[held->file - files].rank, OMIT_OTHER_FORM);
        if (form.fork && form.rank != SIZE_MAX)
            claim(job, &forked, form.recording, &files[i]);
    }
    /* The file without a process id is the last fork's again. A recording's chunks show that by themselves.
     */
    for (size_t i = 0; i < list->files.count && job_ok(job); i++) {
        files[i].among_forks = forms[i].recording && claimant(job, &forked, forms[i].recording);
        if (files[i].among_forks && !forms[i].fork && !input_format_has(&files[i], PROF_FORMAT_CHUNKED))
            files[i].omission = OMIT_COPY;
    }
    table_free(&best);
    table_free(&forked);
    mem_free(forms);
}
