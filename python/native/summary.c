/* Adding a report that Python holds to a creak_summary. */
#include "native.h"

/* The strings are borrowed from the tuple. */
static bool take_finding(PyObject *given, creak_finding *out) {
    Py_ssize_t size;
    long long first_row = 0, rows = 0;
    bool is_taken = PyArg_ParseTuple(given, "iiyyyz#LL", &out->code, &out->verdict, &out->reason, &out->message,
                                     &out->advice, &out->writer_bug, &size, &first_row, &rows);
    out->first_lost_row = first_row;
    out->lost_rows = rows;
    return is_taken;
}

PyObject *summary_add_result(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *given, *counts, *findings;
    long long rows;
    Py_ssize_t errors;
    creak_result result = {0};
    if (!PyArg_ParseTuple(arguments, "OyiLO!O!nz", &given, &result.file, &result.verdict, &rows, &PyTuple_Type, &counts,
                          &PyTuple_Type, &findings, &errors, &result.picture))
        return NULL;
    handle *summary = handle_of(given, &summary_type);
    Py_ssize_t counter_count = PyTuple_Size(counts), finding_count = PyTuple_Size(findings);
    int64_t *numbers = calloc((size_t)counter_count + 1, sizeof *numbers);
    creak_finding *found = calloc((size_t)finding_count + 1, sizeof *found);
    bool is_taken = summary && ((numbers && found) || PyErr_NoMemory());
    for (Py_ssize_t i = 0; is_taken && numbers && i < counter_count; i++)
        is_taken = (numbers[i] = PyLong_AsLongLong(PyTuple_GetItem(counts, i))) != -1 || !PyErr_Occurred();
    for (Py_ssize_t i = 0; is_taken && found && i < finding_count; i++)
        is_taken = take_finding(PyTuple_GetItem(findings, i), &found[i]);
    if (is_taken && found) {
        result.rows = rows;
        result.counts = numbers;
        result.counter_count = (size_t)counter_count;
        result.errors = found;
        result.error_count = (size_t)(errors >= 0 && errors < finding_count ? errors : finding_count);
        result.warnings = found + result.error_count;
        result.warning_count = (size_t)finding_count - result.error_count;
        creak_summary_add_result(summary->object, &result);
    }
    free(numbers);
    free(found);
    return is_taken ? Py_NewRef(Py_None) : NULL;
}
