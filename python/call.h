/* One call from Python into the library: its arguments, its callbacks and its failure. */
#ifndef PYTHON_CALL_H
#define PYTHON_CALL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "profformat_arrow.h"

/* The names of the capsules that own the library's objects. */
#define CONTEXT_CAPSULE "profformat.context"
#define PROFILE_CAPSULE "profformat.profile"
#define TABLE_CAPSULE "profformat.table"

struct call {
    prof_context *context;
    prof_options *options;
    prof_input *inputs;
    size_t input_count;
    prof_output output;
    prof_error error;

    PyObject *warnings;    /* a list, borrowed */
    PyThreadState *thread; /* while the interpreter's lock is released */
    struct call *outer;    /* the call whose callback made this one, or NULL */
    int64_t next_signal_check;
};

/* A context whose warnings and progress go to the call that is running on the thread. NULL if out of memory.
 */
prof_context *call_new_context(void);

/*
 * Takes the arguments that _native.pyi describes, and releases the interpreter's lock. `inputs` and `output`
 * may be NULL. Returns false, with an exception set, if the call cannot be made.
 */
bool call_begin(struct call *call, PyObject *setting, PyObject *inputs, PyObject *output);
/* Takes the lock back. Returns false, with an exception set, if the call or one of its callbacks failed. */
bool call_end(struct call *call);

/* Takes over the item, which may be NULL. On failure the list is freed, and becomes NULL. */
static inline void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

/* NULL, with an exception set, on failure. */
PyObject *diagnosis_as_tuples(const prof_diagnosis *diagnosis);

#endif
