/* profformat._native: the library's calls, one for one. _native.pyi describes them. */
#include "call.h"

#include <stdlib.h>
#include <string.h>

#define STREAM_CAPSULE "arrow_array_stream"

static void free_object(const char *name, void *object)
{
    if (strcmp(name, CONTEXT_CAPSULE) == 0) {
        prof_context_free(object);
    } else if (strcmp(name, PROFILE_CAPSULE) == 0) {
        prof_profile_free(object);
    } else if (strcmp(name, TABLE_CAPSULE) == 0) {
        prof_table_free(object);
    } else {
        /* A consumer that has taken the stream over has marked this struct as released. */
        struct ArrowArrayStream *stream = object;
        if (stream && stream->release)
            stream->release(stream);
        free(stream);
    }
}

static void free_capsule(PyObject *capsule)
{
    const char *name = PyCapsule_GetName(capsule);
    free_object(name, PyCapsule_GetPointer(capsule, name));
}

/* Takes over the object. If an exception is set, or the object is NULL, this returns NULL. */
static PyObject *wrap(const char *name, void *object)
{
    PyObject *capsule = PyErr_Occurred() ? NULL
                        : object         ? PyCapsule_New(object, name, free_capsule)
                                         : PyErr_NoMemory();
    if (!capsule)
        free_object(name, object);
    return capsule;
}

/* For "O&". */
static int to_profile(PyObject *capsule, void *profile)
{
    return (*(prof_profile **)profile = PyCapsule_GetPointer(capsule, PROFILE_CAPSULE)) != NULL;
}

static PyObject *native_version(PyObject *module, PyObject *nothing)
{
    return PyUnicode_FromString(prof_version());
}

static PyObject *native_options(PyObject *module, PyObject *nothing)
{
    PyObject *rows = PyList_New(0);
    const prof_option *option;
    for (size_t i = 0; rows && (option = prof_option_at(i)); i++) {
        bool repeats = option->type == PROF_OPTION_LIST || option->type == PROF_OPTION_PATTERNS ||
                       option->type == PROF_OPTION_PAIRS;
        if (option->type != PROF_OPTION_HEADING)
            append(&rows, Py_BuildValue("szzN", option->name, option->flag, option->preset,
                                        PyBool_FromLong(repeats)));
    }
    return rows;
}

static PyObject *native_context(PyObject *module, PyObject *nothing)
{
    return wrap(CONTEXT_CAPSULE, call_new_context());
}

static PyObject *native_convert(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting, *inputs, *output;
    if (!PyArg_ParseTuple(arguments, "OOO", &setting, &inputs, &output) ||
        !call_begin(&call, setting, inputs, output))
        return NULL;
    prof_convert(call.context, call.inputs, call.input_count, call.output, call.options, NULL, &call.error);
    return call_end(&call) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *native_read(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting, *inputs;
    Py_ssize_t base_count = -1;
    prof_profile *profile;
    if (!PyArg_ParseTuple(arguments, "OO|n", &setting, &inputs, &base_count) ||
        !call_begin(&call, setting, inputs, NULL))
        return NULL;
    if (base_count < 0)
        prof_read(call.context, call.inputs, call.input_count, call.options, &profile, &call.error);
    else
        prof_read_diff(call.context, call.inputs, (size_t)base_count, call.input_count, call.options,
                       &profile, &call.error);
    call_end(&call);
    return wrap(PROFILE_CAPSULE, profile);
}

static PyObject *native_filter(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting;
    prof_profile *profile, *filtered;
    if (!PyArg_ParseTuple(arguments, "OO&", &setting, to_profile, &profile) ||
        !call_begin(&call, setting, NULL, NULL))
        return NULL;
    prof_filter(profile, call.options, &filtered, &call.error);
    call_end(&call);
    return wrap(PROFILE_CAPSULE, filtered);
}

static PyObject *native_write(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting, *output, *inputs;
    prof_profile *profile;
    if (!PyArg_ParseTuple(arguments, "OO&OO", &setting, to_profile, &profile, &inputs, &output) ||
        !call_begin(&call, setting, inputs, output))
        return NULL;
    if (prof_check_output(call.context, call.inputs, call.input_count, call.output, call.options,
                          &call.error) == PROF_OK)
        prof_write(profile, call.output, call.options, &call.error);
    return call_end(&call) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *native_rank(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting;
    prof_profile *profile;
    const char *question;
    if (!PyArg_ParseTuple(arguments, "OO&s", &setting, to_profile, &profile, &question) ||
        !call_begin(&call, setting, NULL, NULL))
        return NULL;
    __typeof__(prof_top) *rank = strcmp(question, "gate") == 0      ? prof_gate
                                 : strcmp(question, "hot_set") == 0 ? prof_hot_set
                                                                    : prof_top;
    prof_ranking *ranking;
    prof_table *table = NULL;
    size_t index;
    prof_column_role role;
    prof_kind kind = {0};
    if (rank(profile, call.options, &ranking, &call.error) == PROF_OK &&
        prof_choose_weight(profile, call.options, &index, &role, &call.error) == PROF_OK &&
        prof_get_kind(profile, index, &kind))
        prof_table_of_ranking(profile, call.options, ranking, &table, &call.error);
    call_end(&call);
    PyObject *result = wrap(TABLE_CAPSULE, table);
    if (result)
        result =
            Py_BuildValue("NsdN", result, kind.name, ranking->change, PyBool_FromLong(ranking->exceeded));
    prof_ranking_free(ranking);
    return result;
}

static PyObject *native_diagnose(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting;
    prof_profile *profile;
    prof_diagnosis *diagnosis;
    if (!PyArg_ParseTuple(arguments, "OO&", &setting, to_profile, &profile) ||
        !call_begin(&call, setting, NULL, NULL))
        return NULL;
    prof_diagnose(profile, call.options, &diagnosis, &call.error);
    PyObject *result = call_end(&call) ? diagnosis_as_tuples(diagnosis) : NULL;
    prof_diagnosis_free(diagnosis);
    return result;
}

static PyObject *table_of_profile(PyObject *arguments, __typeof__(prof_table_of_samples) *make)
{
    struct call call;
    PyObject *setting;
    prof_profile *profile;
    prof_table *table;
    if (!PyArg_ParseTuple(arguments, "OO&", &setting, to_profile, &profile) ||
        !call_begin(&call, setting, NULL, NULL))
        return NULL;
    make(profile, &table, &call.error);
    call_end(&call);
    return wrap(TABLE_CAPSULE, table);
}

static PyObject *native_samples(PyObject *module, PyObject *arguments)
{
    return table_of_profile(arguments, prof_table_of_samples);
}

static PyObject *native_stacks(PyObject *module, PyObject *arguments)
{
    return table_of_profile(arguments, prof_table_of_stacks);
}

static PyObject *native_events(PyObject *module, PyObject *arguments)
{
    struct call call;
    PyObject *setting, *inputs;
    prof_table *table;
    if (!PyArg_ParseTuple(arguments, "OO", &setting, &inputs) || !call_begin(&call, setting, inputs, NULL))
        return NULL;
    prof_table_of_events(call.context, call.inputs, call.input_count, call.options, &table, &call.error);
    call_end(&call);
    return wrap(TABLE_CAPSULE, table);
}

static PyObject *native_describe_profile(PyObject *module, PyObject *capsule)
{
    prof_profile *profile;
    if (!to_profile(capsule, &profile))
        return NULL;
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    PyObject *kinds = PyList_New(0), *comments = kinds ? PyList_New(0) : NULL;
    prof_kind kind;
    for (size_t i = 0; comments && i < info.comments; i++)
        append(&comments, PyUnicode_FromString(prof_get_comment(profile, i)));
    for (size_t i = 0; comments && kinds && prof_get_kind(profile, i, &kind); i++)
        append(&kinds, PyUnicode_FromString(kind.name));
    return Py_BuildValue("ssNN", info.format, info.producer, kinds, comments);
}

static PyObject *native_describe_table(PyObject *module, PyObject *capsule)
{
    const prof_table *table = PyCapsule_GetPointer(capsule, TABLE_CAPSULE);
    if (!table)
        return NULL;
    PyObject *columns = PyList_New(0);
    const char *name, *unit;
    for (size_t i = 0; columns && (name = prof_table_column(table, i, &unit)); i++)
        append(&columns, Py_BuildValue("ss", name, unit));
    return Py_BuildValue("nN", (Py_ssize_t)prof_table_rows(table), columns);
}

static PyObject *native_stream(PyObject *module, PyObject *capsule)
{
    prof_table *table = PyCapsule_GetPointer(capsule, TABLE_CAPSULE);
    if (!table)
        return NULL;
    struct ArrowArrayStream *stream = malloc(sizeof *stream);
    if (stream && !prof_table_stream(table, stream))
        PyErr_NoMemory();
    return wrap(STREAM_CAPSULE, stream);
}

/* clang-format off */
#define METHOD(name, flags) {#name, native_##name, flags, NULL}

static PyMethodDef methods[] = {
    METHOD(version, METH_NOARGS), METHOD(options, METH_NOARGS), METHOD(context, METH_NOARGS),
    METHOD(convert, METH_VARARGS), METHOD(read, METH_VARARGS), METHOD(filter, METH_VARARGS),
    METHOD(write, METH_VARARGS), METHOD(rank, METH_VARARGS), METHOD(diagnose, METH_VARARGS),
    METHOD(samples, METH_VARARGS), METHOD(stacks, METH_VARARGS), METHOD(events, METH_VARARGS),
    METHOD(describe_profile, METH_O), METHOD(describe_table, METH_O), METHOD(stream, METH_O),
    {NULL},
};
/* clang-format on */

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "profformat._native", .m_methods = methods};
    return PyModuleDef_Init(&module);
}
