#include "call.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Taking the lock can mean waiting for another thread, so signals are looked for only this often. */
enum { SIGNAL_CHECK_MILLISECONDS = 50 };

/* A context outlives its calls, and the library runs callbacks on the thread that made the call. */
static _Thread_local struct call *running;

/* An exception that a callback raised stays set until call_end, and no Python code may run meanwhile. */
static bool enter_python(struct call *call)
{
    PyEval_RestoreThread(call->thread);
    return !PyErr_Occurred();
}

static bool leave_python(struct call *call)
{
    bool sound = !PyErr_Occurred();
    call->thread = PyEval_SaveThread();
    if (!sound)
        errno = EIO;
    return sound;
}

static void on_warning(void *user, const char *message)
{
    struct call *call = running;
    if (enter_python(call)) {
        PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
        if (text)
            PyList_Append(call->warnings, text);
        Py_XDECREF(text);
    }
    leave_python(call);
}

static bool on_progress(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    struct call *call = running;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t milliseconds = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (milliseconds < call->next_signal_check)
        return true;
    if (enter_python(call) && PyErr_CheckSignals() == 0)
        call->next_signal_check = milliseconds + SIGNAL_CHECK_MILLISECONDS;
    return leave_python(call);
}

static ptrdiff_t on_read(void *read, void *buffer, size_t size)
{
    struct call *call = running;
    PyObject *bytes = enter_python(call) ? PyObject_CallFunction(read, "n", (Py_ssize_t)size) : NULL;
    char *data;
    Py_ssize_t length = 0;
    if (bytes && PyBytes_AsStringAndSize(bytes, &data, &length) == 0) {
        if ((size_t)length <= size)
            memcpy(buffer, data, (size_t)length);
        else
            PyErr_SetString(PyExc_ValueError, "the file's read() gave more bytes than it was asked for");
    }
    Py_XDECREF(bytes);
    return leave_python(call) ? length : -1;
}

static bool on_write(void *write, const void *data, size_t size)
{
    struct call *call = running;
    if (enter_python(call) && size)
        Py_XDECREF(PyObject_CallFunction(write, "y#", data, (Py_ssize_t)size));
    return leave_python(call);
}

prof_context *call_new_context(void)
{
    prof_context *context = prof_context_new();
    if (context) {
        prof_context_set_threads(context, 0);
        prof_context_on_warning(context, on_warning, NULL);
        prof_context_on_progress(context, on_progress, NULL);
    }
    return context;
}

/* What is borrowed from these tuples holds for the whole call, since a tuple cannot change. */
static bool take_inputs(struct call *call, PyObject *inputs)
{
    Py_ssize_t count = PyTuple_Size(inputs);
    if (count < 0)
        return false;
    call->inputs = calloc((size_t)count + 1, sizeof *call->inputs);
    if (!call->inputs)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name;
        PyObject *content;
        if (!PyArg_ParseTuple(PyTuple_GetItem(inputs, i), "yO", &name, &content))
            return false;
        if (content == Py_None)
            call->inputs[i] = prof_input_path(name);
        else if (PyBytes_Check(content))
            call->inputs[i] = prof_input_memory(PyBytes_AsString(content), (size_t)PyBytes_Size(content));
        else
            call->inputs[i] = prof_input_callback(on_read, content);
        call->inputs[i].name = name;
    }
    call->input_count = (size_t)count;
    return true;
}

static bool take_output(struct call *call, PyObject *output)
{
    const char *name;
    PyObject *write;
    if (!PyArg_ParseTuple(output, "yO", &name, &write))
        return false;
    call->output = write == Py_None ? prof_output_path(name) : prof_output_callback(on_write, write);
    call->output.name = name;
    return true;
}

/* Setting an option can read a file of rules and warn of it, so it is a part of the call. */
static bool set_options(struct call *call, PyObject *options)
{
    call->options = prof_options_new(call->context);
    if (!call->options)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < PyTuple_Size(options) && call->error.code == PROF_OK; i++) {
        const char *name, *value;
        if (!PyArg_ParseTuple(PyTuple_GetItem(options, i), "sy", &name, &value))
            return false;
        leave_python(call);
        prof_options_set(call->options, name, value, &call->error);
        if (!enter_python(call))
            return false;
    }
    return call->error.code == PROF_OK;
}

bool call_begin(struct call *call, PyObject *setting, PyObject *inputs, PyObject *output)
{
    *call = (struct call){.outer = running};
    running = call;
    PyObject *context, *options;
    bool ready = PyArg_ParseTuple(setting, "OO!O!", &context, &PyTuple_Type, &options, &PyList_Type,
                                  &call->warnings) &&
                 (call->context = PyCapsule_GetPointer(context, CONTEXT_CAPSULE)) &&
                 (!inputs || take_inputs(call, inputs)) && (!output || take_output(call, output)) &&
                 set_options(call, options);
    leave_python(call);
    return ready || call_end(call);
}

static void raise_error(const prof_error *error)
{
    PyObject *errors = PyImport_ImportModule("profformat._errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "fail", "iyLL", (int)error->code, error->message,
                                       (long long)error->offset, (long long)error->line));
    Py_XDECREF(errors);
}

bool call_end(struct call *call)
{
    running = call->outer;
    prof_options_free(call->options);
    free(call->inputs);
    if (enter_python(call) && call->error.code != PROF_OK)
        raise_error(&call->error);
    return !PyErr_Occurred();
}
