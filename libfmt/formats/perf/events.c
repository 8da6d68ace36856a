/* Each event is a kind, with a count and the sum of its periods. */
#include "formats/perf/perf.h"

static bool are_modifiers(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!strchr("ukhIGHpPSDWebR", text.text[i]))
            return false;
    return true;
}

/* Whether the terms between an event's slashes only say how to sample it, as "period=1000" does. */
static bool are_settings(struct span terms)
{
    static const char settings[] = "period,freq,time,call-graph,stack-size,max-stack,nr,inherit,no-inherit,"
                                   "overwrite,no-overwrite,percore,aux-output,aux-sample-size";
    struct span term, key;
    for (bool more = true; more;) {
        more = span_take(&terms, '+', &term);
        span_take(&term, '=', &key);
        if (!list_has(settings, key))
            return false;
    }
    return true;
}

/* "cycles" for "cycles:ppp" and "cycles/freq=99/u", but not "sched" for "sched:sched_switch". */
static struct span without_modifiers(struct span event)
{
    struct span modifiers = span_after_last(event, '/');
    if (modifiers.length < event.length && are_modifiers(span_from(modifiers, span_starts(modifiers, ":")))) {
        event = span_to(event, modifiers.text);
        struct span terms = {event.text, event.length - 1}, name;
        if (!span_take(&terms, '/', &name) || !are_settings(terms))
            return event;
        event = name;
    }
    modifiers = span_after_last(event, ':');
    return modifiers.length < event.length && are_modifiers(modifiers) ? span_to(event, modifiers.text - 1)
                                                                       : event;
}

/* The counters of a processor's cores. A hybrid processor has one such unit for each kind of core. */
static bool is_core_unit(struct span unit)
{
    return list_has("cpu,cpu_core,cpu_atom,cpu_lowpower", unit) || span_starts(unit, "armv") ||
           span_starts(unit, "apple_");
}

/* Leaves the unit out of "cpu_atom/cycles/u", so that the event is one kind on every core. */
static void add_event_name(struct job *job, byte_vec *name, struct span event)
{
    struct span rest = event, unit, terms, own;
    if (span_take(&rest, '/', &unit) && is_core_unit(unit) && span_take(&rest, '/', &terms)) {
        span_take(&terms, ',', &own);
        /* A raw code, as in "event=0x3c", means something else on another kind of core. */
        if (own.length && !span_has(own, "=")) {
            bytes_add(job, name, own);
            if (terms.length)
                bytes_printf(job, name, "/%.*s/", SPAN_ARGS(terms));
            else if (rest.length && !span_starts(rest, ":"))
                vec_push(job, name, ':');
            event = rest;
        }
    }
    bytes_add(job, name, event);
    /* A comma would split the name in a list of kinds. */
    for (size_t i = 0; i < name->count; i++)
        name->items[i] = name->items[i] == ',' ? '+' : name->items[i];
}

static bool is_clock(struct span event)
{
    event = without_modifiers(event);
    return span_is(event, "cpu-clock") || span_is(event, "task-clock");
}

static struct kind *new_kind(prof_profile *profile, const struct perf_header *header)
{
    byte_vec name = {0};
    add_event_name(&profile->job, &name, header->event.length ? header->event : span_of("events"));
    const char *unit = header->period == ABSENT         ? NULL
                       : is_clock(span_of_bytes(&name)) ? "nanoseconds"
                                                        : "count";
    struct kind *kind = header->event.length || unit ? model_kind(profile, span_of_bytes(&name), unit)
                                                     : model_unnamed_kind(profile);
    vec_free(&name);
    if (kind && !kind->rows.count)
        kind->period = MAX(header->period, 0);
    return kind;
}

static struct kind *kind_of(prof_profile *profile, struct perf_events *events,
                            const struct perf_header *header)
{
    if (!events->list.count ||
        !span_equal(model_text(profile, events->list.items[events->last].name), header->event)) {
        struct perf_event event = {.name = model_string(profile, header->event)};
        uint32_t id = table_intern(&profile->job, &events->list, &event, sizeof event.name);
        if (id == NO_ID)
            return NULL;
        events->last = id;
    }
    struct perf_event *event = &events->list.items[events->last];
    return event->kind ? event->kind : (event->kind = new_kind(profile, header));
}

prof_id perf_labels(prof_profile *profile, const struct perf_header *header)
{
    prof_label labels[4];
    size_t count = 0;
    if (header->command.length)
        labels[count++] = model_text_label(profile, LABEL_THREAD, header->command, PROF_LABEL_RECORDED);
    if (header->thread != ABSENT)
        labels[count++] = model_number_label(profile, LABEL_THREAD_ID, header->thread, PROF_LABEL_DETAIL);
    if (header->process != ABSENT)
        labels[count++] = model_number_label(profile, LABEL_PROCESS_ID, header->process, PROF_LABEL_DETAIL);
    if (header->cpu != ABSENT)
        labels[count++] = model_number_label(profile, "cpu", header->cpu, PROF_LABEL_DETAIL);
    return model_labels(profile, labels, count);
}

void perf_add_sample(prof_profile *profile, struct perf_events *events, const struct perf_header *header,
                     prof_sample sample)
{
    struct kind *kind = kind_of(profile, events, header);
    if (!kind)
        return;
    sample.values[PROF_COUNT] = 1;
    sample.values[PROF_TOTAL] = header->period == ABSENT ? 1 : header->period;
    sample.time = header->time == ABSENT ? 0 : MAX(header->time, 1);
    if (kind->columns[PROF_TOTAL].present && kind->period != sample.values[PROF_TOTAL]) {
        kind->period = 0;
        kind->mixed_rates = true;
    }
    cover_time(&profile->header, sample.time);
    model_add(profile, kind, sample);
}

static void rename_kind(prof_profile *profile, struct kind *kind, struct span name)
{
    if (!name.length || model_find_kind(profile, name))
        return;
    kind->name = model_string(profile, name);
    for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++)
        if (kind->columns[role].present)
            model_usual_column(profile, kind, role, model_text(profile, kind->columns[role].unit).text);
}

void perf_name_kinds(prof_profile *profile)
{
    for (size_t i = 0; i < profile->kinds.count; i++) {
        struct kind *kind = profile->kinds.items[i];
        struct span name = model_text(profile, kind->name), bare = without_modifiers(name);
        size_t namesakes = 0;
        for (size_t other = 0; other < profile->kinds.count; other++)
            namesakes +=
                span_equal(without_modifiers(model_text(profile, profile->kinds.items[other]->name)), bare);
        if (is_clock(name) && !model_find_kind(profile, span_of("cpu")))
            rename_kind(profile, kind, span_of("cpu"));
        else if (namesakes <= 1)
            rename_kind(profile, kind, bare);
    }
    if (!profile->kinds.count)
        return;
    const struct kind *shown = model_find_kind(profile, span_of("cpu"));
    const struct column *columns = (shown ? shown : profile->kinds.items[0])->columns;
    profile->header.default_column = columns[columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT].name;
}
