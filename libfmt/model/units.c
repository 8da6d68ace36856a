#include "model/units.h"

#include <stdio.h>

static const struct {
    const char *name, *symbol, *shown;
    struct unit unit;
} units[] = {
    {"nanosecond", "ns", "ns", {UNIT_TIME, 1}},        {"microsecond", "us", "us", {UNIT_TIME, 1000}},
    {"millisecond", "ms", "ms", {UNIT_TIME, 1000000}}, {"second", "s", "s", {UNIT_TIME, 1000000000}},
    {"hour", "h", "h", {UNIT_TIME, 3600000000000}},    {"byte", "b", "B", {UNIT_SIZE, 1}},
    {"kilobyte", "kb", "KiB", {UNIT_SIZE, 1ll << 10}}, {"megabyte", "mb", "MiB", {UNIT_SIZE, 1ll << 20}},
    {"gigabyte", "gb", "GiB", {UNIT_SIZE, 1ll << 30}}, {"terabyte", "tb", "TiB", {UNIT_SIZE, 1ll << 40}},
    {"petabyte", "pb", "PiB", {UNIT_SIZE, 1ll << 50}},
};

struct unit unit_parse(struct span name)
{
    struct span singular = {name.text, name.length - (span_ends(name, "s") || span_ends(name, "S"))};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_is_in_any_case(singular, units[i].name) || span_is_in_any_case(name, units[i].symbol))
            return units[i].unit;
    return (struct unit){UNIT_OTHER, 1};
}

int64_t nanos_in_unit(struct span symbol)
{
    static const struct {
        const char *symbols;
        int64_t nanos;
    } lengths[] = {{"ns", 1},
                   {"us", 1000},
                   {"ms", 1000000},
                   {"s", 1000000000},
                   {"m,min", 60000000000},
                   {"h,hr", 3600000000000},
                   {"d,day", 86400000000000}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        if (list_has(lengths[i].symbols, symbol))
            return lengths[i].nanos;
    return 0;
}

/* Integers only, so that the program's locale cannot change the point. */
static void write_number(char *out, double value, unsigned places)
{
    char digits[DECIMAL_SIZE];
    for (unsigned i = 0; i < places; i++)
        value *= 10;
    value = MAX(MIN(value, 9.2e18), -9.2e18);
    size_t length = text_decimal(digits, (int64_t)(value + (value < 0 ? -0.5 : 0.5)), places);
    size_t whole = strcspn(digits, ".");
    for (size_t i = 0; i <= length; i++) {
        if (i && i < whole && (whole - i) % 3 == 0 && digits[i - 1] != '-')
            *out++ = ',';
        *out++ = digits[i];
    }
}

const char *unit_format(char out[HUMAN_SIZE], double value, struct unit unit)
{
    double size = (value < 0 ? -value : value) * (double)unit.size, divisor = 1;
    const char *shown = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].unit.dimension == unit.dimension && (!shown || size >= (double)units[i].unit.size)) {
            shown = units[i].shown;
            divisor = (double)units[i].unit.size;
        }
    }
    size /= divisor;
    write_number(out, value < 0 ? -size : size, size < 10 ? 2 : size < 100 ? 1 : 0);
    if (shown)
        snprintf(out + strlen(out), HUMAN_SIZE - strlen(out), " %s", shown);
    return out;
}
