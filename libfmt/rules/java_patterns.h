/* What a Java method's name says, for inputs that do not mark their frames. */
#ifndef RULES_JAVA_PATTERNS_H
#define RULES_JAVA_PATTERNS_H

#include "core/pattern.h"

/* Matches the names of methods that the JVM leaves out of its own stack traces. */
struct pattern *java_hidden_pattern(struct job *job);
/* Matches names that have a package, a class and a method, and no name from C, C++, Go or Rust. */
struct pattern *java_method_pattern(struct job *job);

#endif
