/* A diagnosis as tuples, each in the order of the fields of its class in _diagnosis.py. */
#include "call.h"

/* The format "L" takes a long long, which int64_t need not be. */
#define LONG(value) ((long long)(value))

static PyObject *finding(const void *item)
{
    const prof_finding *it = item;
    return Py_BuildValue("sssssssLL", it->type, it->text, it->command, it->kind, it->function, it->label,
                         it->value, LONG(it->from), LONG(it->to));
}

static PyObject *pauses(const prof_pauses *it)
{
    return Py_BuildValue("LLL", LONG(it->count), LONG(it->sum), LONG(it->longest));
}

static PyObject *health(const prof_health *it)
{
    return Py_BuildValue("NNLLLddLL", pauses(&it->gc_pauses), pauses(&it->other_pauses), LONG(it->first_heap),
                         LONG(it->last_heap), LONG(it->cpus), it->process_load, it->machine_load,
                         LONG(it->process_cpu), LONG(it->sampled_cpu));
}

static PyObject *caveat(const void *item)
{
    const prof_caveat *it = item;
    return Py_BuildValue("sss", it->type, it->kind, it->text);
}

static PyObject *group(const void *item)
{
    const prof_group *it = item;
    return Py_BuildValue("ssLLLLLL", it->site, it->value, LONG(it->weight), LONG(it->base_weight),
                         LONG(it->count), LONG(it->median), LONG(it->percentile_99), LONG(it->longest));
}

static PyObject *slow_event(const void *item)
{
    const prof_slow_event *it = item;
    return Py_BuildValue("ssssLL", it->kind, it->site, it->value, it->thread, LONG(it->time),
                         LONG(it->length));
}

static PyObject *list_of(PyObject *(*convert)(const void *), const void *items, size_t count, size_t size)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        append(&list, convert((const char *)items + i * size));
    return list;
}

#define LIST_OF(convert, items, count) list_of(convert, items, count, sizeof *(items))

PyObject *diagnosis_as_tuples(const prof_diagnosis *it)
{
    return Py_BuildValue("NNNNNN", LIST_OF(finding, it->findings, it->finding_count), health(&it->health),
                         LIST_OF(caveat, it->caveats, it->caveat_count),
                         LIST_OF(group, it->sites, it->site_count), LIST_OF(group, it->by, it->by_count),
                         LIST_OF(slow_event, it->slowest, it->slowest_count));
}
