/* The parts of a Java method's name: "java/util/Map.get", or with dots, "java.util.Map.get". */
#ifndef MODEL_JAVA_NAMES_H
#define MODEL_JAVA_NAMES_H

#include "core/text.h"

/* The length of the class, which ends at the last dot before any parameters. 0 if the name has none. */
static inline size_t java_class_length(struct span name)
{
    const char *parameters = span_ends(name, ")") ? memchr(name.text, '(', name.length) : NULL;
    size_t length = parameters ? (size_t)(parameters - name.text) : name.length;
    const char *dot = memrchr(name.text, '.', length);
    return dot && dot + 1 < name.text + length ? (size_t)(dot - name.text) : 0;
}

/* The length of a class's package with its last separator. One before a digit starts a hidden class's tail.
 */
static inline size_t java_package_length(struct span class_name)
{
    for (size_t at = class_name.length; at-- > 1;) {
        char before = class_name.text[at - 1], first = class_name.text[at];
        if ((before == '/' || before == '.') && (first < '0' || first > '9'))
            return at;
    }
    return 0;
}

#endif
