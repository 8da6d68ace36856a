/* What must hold for any input, beyond the library's survival. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples.h"
#include "fuzz.h"
#include "model/model.h"
#include "model/units.h"

void require(bool holds, const char *format, ...)
{
    if (holds)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs("finding: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void check_message(void *user, const char *message)
{
    bool printable = *message && utf8_is_valid(span_of(message));
    for (const char *at = message; *at; at++)
        printable &= (uint8_t)*at >= ' ';
    require(printable, "a message is empty or not fit to print");
}

void check_refusal(prof_status status, const prof_error *error)
{
    require(status == error->code, "the status is not the error's code");
    check_message(NULL, error->message);
    require(status != PROF_ERR_IO && status != PROF_ERR_MEMORY && status != PROF_ERR_USAGE,
            "bad bytes are taken for another failure: %s", error->message);
}

/* A sum at the finest scale; with `in_base_unit`, in nanoseconds or bytes. Equal sums wrap alike. */
static unsigned __int128 exact_sum(const prof_profile *profile, const struct column *column,
                                   bool in_base_unit)
{
    unsigned __int128 sum = (unsigned __int128)column->sum;
    for (uint32_t scale = column->scale; scale < MAX_SCALE; scale++)
        sum *= 10;
    return in_base_unit ? sum * (uint64_t)unit_parse(model_text(profile, column->unit)).size : sum;
}

static const struct column *chosen_column(const prof_profile *profile, const prof_options *options)
{
    size_t kind = 0;
    prof_column_role role = PROF_COUNT;
    prof_error error;
    require(prof_choose_weight(profile, options, &kind, &role, &error) == PROF_OK, "no weight: %s",
            error.message);
    return &profile->kinds.items[kind]->columns[role];
}

static bool same_sum(const prof_profile *profile, struct weight weight, const prof_profile *again,
                     struct weight other)
{
    const struct column *before = weight_column(weight), *after = weight_column(other);
    return after->present && (exact_sum(again, after, false) == exact_sum(profile, before, false) ||
                              exact_sum(again, after, true) == exact_sum(profile, before, true));
}

/* A writer may lengthen a name to keep it distinct, and replace punctuation that other tools refuse. */
static bool stands_for(struct span written, struct span name)
{
    bool same = written.length >= name.length;
    for (size_t i = 0; same && i < name.length; i++)
        same = written.text[i] == name.text[i] || (written.text[i] == '_' && ispunct((uint8_t)name.text[i]));
    return same;
}

/* Pairs each column that was written with one of its own among those that were read back. */
struct pairing {
    const prof_profile *profile, *again;
    bool has_one_column;
    struct partner {
        struct weight written;
        size_t last_search;
    } * partners; /* by column that was read back: twice its kind's index, plus its role */
    size_t search;
};

/* A column is known by its kind and role, or by its name where a format has no kinds, or is the only one. */
static bool may_pair(const struct pairing *pairing, struct weight weight, size_t index)
{
    const prof_profile *profile = pairing->profile, *again = pairing->again;
    struct weight other = {again->kinds.items[index / 2], (prof_column_role)(index % 2)};
    bool same_kind = weight.role == other.role &&
                     span_equal(model_text(again, other.kind->name), model_text(profile, weight.kind->name));
    return same_sum(profile, weight, again, other) &&
           (pairing->has_one_column || same_kind ||
            stands_for(model_text(again, weight_column(other)->name),
                       model_column_name(profile, weight_column(weight))));
}

/* Takes a free partner, or else one whose column can move on to another. */
static bool find_partner(struct pairing *pairing, struct weight weight)
{
    for (int may_displace = 0; may_displace <= 1; may_displace++) {
        for (size_t i = 0; i < 2 * pairing->again->kinds.count; i++) {
            struct partner *partner = &pairing->partners[i];
            if ((partner->written.kind && !may_displace) || partner->last_search == pairing->search ||
                !may_pair(pairing, weight, i))
                continue;
            partner->last_search = pairing->search;
            if (!partner->written.kind || find_partner(pairing, partner->written)) {
                partner->written = weight;
                return true;
            }
        }
    }
    return false;
}

static void check_sums(const prof_profile *profile, const prof_profile *again, const prof_format *format,
                       const prof_options *options)
{
    const struct column *only = format->holds & PROF_HOLDS_KINDS ? NULL : chosen_column(profile, options);
    struct pairing pairing = {profile, again, only,
                              calloc(2 * again->kinds.count + 1, sizeof(struct partner))};
    if (!pairing.partners)
        abort();
    for (size_t i = 0; i < 2 * profile->kinds.count; i++) {
        struct weight weight = {profile->kinds.items[i / 2], (prof_column_role)(i % 2)};
        const struct column *column = weight_column(weight);
        bool may_round = column->scale && (format->flags & PROF_FORMAT_FOR_PEOPLE);
        pairing.search++;
        require(!column->sum || (only && column != only) || may_round || find_partner(&pairing, weight),
                "%s does not give back the sum of '%s' in the kind '%s', %lld at scale %u", format->name,
                model_text(profile, column->name).text, model_text(profile, weight.kind->name).text,
                (long long)column->sum, column->scale);
    }
    free(pairing.partners);
}

static void check_reading_back(prof_context *context, const prof_profile *profile, prof_buffer written,
                               const prof_format *format, const prof_options *options)
{
    prof_input input = prof_input_memory(written.data, written.length);
    prof_options strict = {.size = sizeof strict, .input_format = format->name, .strict = true};
    prof_profile *again;
    prof_error error;
    prof_status status = prof_read(context, &input, 1, &strict, &again, &error);
    if (status == PROF_ERR_LIMIT)
        return;
    /* Samples without weight may be left out. */
    if (status == PROF_ERR_EMPTY)
        again = prof_profile_new(context);
    require(again && prof_validate(again, &error) == PROF_OK, "what was written as %s cannot be read: %s",
            format->name, error.message);
    if (again)
        check_sums(profile, again, format, options);
    prof_profile_free(again);
}

static bool has_negatives(const prof_profile *profile)
{
    for (size_t i = 0; i < profile->kinds.count; i++)
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (profile->kinds.items[i]->columns[role].sum !=
                profile->kinds.items[i]->columns[role].magnitude)
                return true;
    return false;
}

/* A format without labels shows a comparison in a form of its own. */
static bool shows_two_sides(const prof_profile *profile, const prof_format *format)
{
    return !(format->holds & PROF_HOLDS_LABELS) && model_find_string(profile, span_of(LABEL_BASE)) != NO_ID;
}

void check_writer(prof_context *context, const prof_profile *profile, const prof_options *options)
{
    const prof_format *format = prof_context_find_format(context, options->format);
    prof_buffer written = {0};
    prof_error error;
    prof_status status = prof_write(profile, prof_output_memory(&written), options, &error);
    if (status != PROF_OK) {
        check_refusal(status, &error);
        bool does_not_fit = !(format->holds & PROF_HOLDS_NEGATIVES) && has_negatives(profile);
        require(status == PROF_ERR_LIMIT || status == PROF_ERR_OVERFLOW || !writes_any_stacks(format) ||
                    (status == PROF_ERR_UNSUPPORTED && does_not_fit),
                "%s refuses what its row says that it holds: %s", format->name, error.message);
        require(!written.data, "%s leaves an output after a failure", format->name);
    } else if (format->read && !shows_two_sides(profile, format)) {
        check_reading_back(context, profile, written, format, options);
    }
    if (written.length && !(format->flags & PROF_FORMAT_BINARY))
        require(utf8_is_valid((struct span){written.data, written.length}), "%s is not UTF-8", format->name);
    free(written.data);
}
