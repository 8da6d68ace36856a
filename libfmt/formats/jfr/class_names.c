/* Between the JVM's names for classes and those of Java source, which labels have. */
#include "formats/jfr/jfr.h"

static const char letters[] = "BCDFIJSZ";
static const char *const primitives[] = {"byte", "char", "double", "float",
                                         "int",  "long", "short",  "boolean"};

static void add_replacing(struct job *job, byte_vec *out, struct span name, char from, char to)
{
    size_t start = out->count;
    bytes_add(job, out, name);
    for (size_t i = start; i < out->count; i++)
        if (out->items[i] == (uint8_t)from)
            out->items[i] = (uint8_t)to;
}

void jfr_label_of_class(struct job *job, struct span name, byte_vec *label)
{
    size_t dimensions = 0;
    while (dimensions < name.length && name.text[dimensions] == '[')
        dimensions++;
    name = span_from(name, dimensions);
    const char *letter =
        dimensions && name.length == 1 ? memchr(letters, name.text[0], sizeof letters - 1) : NULL;
    if (letter)
        name = span_of(primitives[letter - letters]);
    else if (dimensions && span_starts(name, "L") && span_ends(name, ";"))
        name = (struct span){name.text + 1, name.length - 2};
    add_replacing(job, label, name, '/', '.');
    while (dimensions--)
        bytes_add(job, label, span_of("[]"));
}

void jfr_class_of_label(struct job *job, struct span label, byte_vec *name)
{
    bool is_array = span_ends(label, "[]");
    for (; span_ends(label, "[]"); label.length -= 2)
        vec_push(job, name, '[');
    for (size_t i = 0; is_array && i < COUNT_OF(primitives); i++) {
        if (span_is(label, primitives[i])) {
            vec_push(job, name, (uint8_t)letters[i]);
            return;
        }
    }
    bytes_add(job, name, span_of(is_array ? "L" : ""));
    add_replacing(job, name, label, '.', '/');
    bytes_add(job, name, span_of(is_array ? ";" : ""));
}
