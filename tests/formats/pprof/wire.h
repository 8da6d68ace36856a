/* Protobuf messages spelled as text, with no help from the library. */
#ifndef TESTS_WIRE_H
#define TESTS_WIRE_H

#include "support.h"

/*
 * Each field is its number and then:  :5 a varint,  =5 a fixed64,  [1 2] packed varints,  (1 2) packed
 * fixed64s,  'text' bytes,  or {fields} a message. The arguments are as for printf.
 */
prof_buffer wire_bytes(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define wire(...) buffer_input(wire_bytes(__VA_ARGS__))

prof_buffer joined(prof_buffer first, prof_buffer second);

#endif
