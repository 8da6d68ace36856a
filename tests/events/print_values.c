/*
 * Prints every value of every event through the public calls, for tests/interop/SameEvents.java, which
 * describes the lines. Usage: print-values RECORDING
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "profformat.h"

enum { CELL_SIZE = 32, DEEPEST = 2000, KNOWN_BITS = 18 };

static prof_events *events;

static uint64_t mix(uint64_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)text[i]) * 0x100000001B3;
    return hash;
}

/* Leaves out what the JDK's parser garbles in the JVM's modified UTF-8: NUL, and characters past U+FFFF. */
static uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = 1;
    for (const char *at = text; at < text + length; at++) {
        if ((uint8_t)*at >= 0xF0)
            at += 3;
        else if (strncmp(at, "\uFFFD", 3) == 0)
            at += 2;
        else if (*at)
            hash = mix(hash, at, 1);
    }
    return hash;
}

static void make_cell(const prof_value *value, char cell[CELL_SIZE], unsigned depth);

static prof_value *parts_of(const prof_value *value)
{
    prof_value *parts = calloc(value->count + 1, sizeof *parts);
    if (!parts)
        abort();
    prof_value_parts(events, value, parts, value->count);
    return parts;
}

static uint64_t hash_parts(const prof_value *value, unsigned depth)
{
    prof_value *parts = parts_of(value);
    uint64_t hash = 1;
    for (size_t i = 0; i < value->count && parts[i].field; i++) {
        char cell[CELL_SIZE];
        make_cell(&parts[i], cell, depth + 1);
        if (value->sort == PROF_SORT_STRUCT)
            hash = mix(hash, parts[i].field->name, strlen(parts[i].field->name));
        hash = mix(mix(hash, cell, strlen(cell)), ",", 1);
    }
    free(parts);
    return hash;
}

/* A constant is hashed once for a chunk, as far as there is room to remember it. */
static uint64_t hash_struct(const prof_value *value, unsigned depth)
{
    static struct known {
        const void *place, *type;
        uint64_t chunk, hash;
    } known[1 << KNOWN_BITS];
    struct known *slot = &known[(uintptr_t)value->place * 0x9E3779B97F4A7C15 >> (64 - KNOWN_BITS)];
    uint64_t chunk = prof_events_chunk(events);
    if (slot->place != value->place || slot->type != value->type || slot->chunk != chunk) {
        uint64_t hash = hash_parts(value, depth);
        *slot = (struct known){value->place, value->type, chunk, hash};
    }
    return slot->hash;
}

static void make_cell(const prof_value *value, char cell[CELL_SIZE], unsigned depth)
{
    size_t length;
    uint64_t number = (uint64_t)value->integer;
    char mark = 'i';
    if (value->sort == PROF_SORT_NULL || depth > DEEPEST) {
        mark = 'n';
        number = 0;
    } else if (value->sort == PROF_SORT_REAL) {
        mark = 'r';
        memcpy(&number, &(double){isnan(value->real) ? NAN : value->real}, sizeof number);
    } else if (value->sort == PROF_SORT_TIME || value->sort == PROF_SORT_DURATION) {
        mark = value->sort == PROF_SORT_TIME ? 't' : 'd';
    } else if (value->sort == PROF_SORT_TEXT) {
        const char *text = prof_value_text(events, value, &length);
        mark = 's';
        number = hash_text(text, length);
    } else if (value->sort >= PROF_SORT_STRUCT) {
        mark = value->sort == PROF_SORT_STRUCT ? 'o' : 'a';
        number = value->sort == PROF_SORT_STRUCT ? hash_struct(value, depth) : hash_parts(value, depth);
    }
    snprintf(cell, CELL_SIZE, "%c%" PRId64, mark, (int64_t)number);
}

int main(int argc, char **argv)
{
    prof_context *context = prof_context_new();
    if (argc != 2 || !context)
        return 2;
    prof_input input = prof_input_path(argv[1]);
    prof_options options = {.size = sizeof options, .keep_secrets = true};
    prof_error error;
    prof_status status = prof_events_open(context, &input, 1, &options, &events, &error);
    for (prof_value event; events && prof_events_next(events, &event); putchar('\n')) {
        prof_value *parts = parts_of(&event);
        fputs(event.type->name, stdout);
        for (size_t i = 0; i < event.count; i++) {
            char cell[CELL_SIZE];
            make_cell(&parts[i], cell, 0);
            printf("\t%s", cell);
        }
        free(parts);
    }
    if (events)
        status = prof_events_close(events, &error);
    if (status != PROF_OK)
        fprintf(stderr, "%s\n", error.message);
    prof_context_free(context);
    return status != PROF_OK;
}
