#include "formats/pfz/archive/guesses.h"

#include <math.h>

/* schemas/pfz.md defines these. */
enum method { AS_THEY_ARE, FROM_GUESS, BY_DISTANCE, BY_RANK, METHODS };
enum { CODE_FRESH, CODE_GUESSED, CODE_FIRST_REPEAT };
enum { TRIAL_ROWS = 16384 };

struct choice {
    enum method method;
    uint64_t context; /* 0, or how many fields before this one it is */
    bool rising;      /* the fresh values are stored against the highest so far */
};

/* Fills `earlier`, and `ranks` unless that is NULL. */
static bool find_earlier(struct job *job, struct guesser *guesser, const uint64_t *values, size_t count,
                         id_vec *earlier, id_vec *ranks)
{
    table_clear(&guesser->seen);
    if (!vec_extend(job, earlier, count) || (ranks && !vec_extend(job, ranks, count)))
        return false;
    for (uint32_t row = 0, rank = 0; row < count; row++) {
        struct seen_value item = {values[row], NO_ID};
        if ((!row || values[row] != values[row - 1]) &&
            (rank = table_intern(job, &guesser->seen, &item, sizeof item.value)) == NO_ID)
            return false;
        earlier->items[row] = guesser->seen.items[rank].last_row;
        guesser->seen.items[rank].last_row = row;
        if (ranks)
            ranks->items[row] = rank;
    }
    return true;
}

/* The value that went with the context's value last time; failing that, the value before. */
ALWAYS_INLINE uint64_t guess_at(const uint64_t *values, const uint32_t *context_earlier, size_t row)
{
    return context_earlier && context_earlier[row] != NO_ID ? values[context_earlier[row]]
           : row                                            ? values[row - 1]
                                                            : 0;
}

/* Fills the guesser's `codes` and `fresh`. */
static void make_codes(struct guesser *guesser, const uint64_t *values, size_t count, struct choice choice)
{
    const uint32_t *context = choice.context ? guesser->context_earlier.items : NULL;
    const uint32_t *earlier = guesser->earlier.items;
    uint64_t *codes = guesser->codes.items, *fresh = guesser->fresh.items;
    for (size_t row = 0; choice.method != AS_THEY_ARE && row < count; row++) {
        uint64_t guess = guess_at(values, context, row);
        if (choice.method == FROM_GUESS)
            codes[row] = zigzag((int64_t)(values[row] - guess));
        else if (earlier[row] == NO_ID)
            codes[row] = CODE_FRESH, *fresh++ = values[row];
        else if (values[row] == guess)
            codes[row] = CODE_GUESSED;
        else
            codes[row] = CODE_FIRST_REPEAT +
                         (choice.method == BY_RANK ? guesser->ranks.items[row] : row - earlier[row] - 1);
    }
    if (choice.method == AS_THEY_ARE && count)
        fresh = mempcpy(fresh, values, count * sizeof *values);
    guesser->codes.count = choice.method == AS_THEY_ARE ? 0 : count;
    guesser->fresh.count = (size_t)(fresh - guesser->fresh.items);
}

/*
 * Constants are numbered as they are met, so a new one is just above the highest so far. Returns false, and
 * leaves `out` useless, if a value is too large for the bit that this takes.
 */
static bool make_rising(const number_vec *values, uint64_t *out)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < values->count; i++) {
        uint64_t value = values->items[i];
        out[i] = value > highest ? (value - highest) << 1 : value << 1 | 1;
        highest = MAX(highest, value);
    }
    return highest <= INT64_MAX;
}

/* About what the numbers take as tokens. Low bits that are 0 in all of them go into the column's factor. */
static double bits_of(const uint64_t *numbers, size_t count, bool deltas)
{
    uint32_t tokens[256] = {0};
    uint64_t raw = 0, differing = 0, least = count ? numbers[0] : 0;
    for (size_t i = 1; i < count; i++) {
        differing |= numbers[i] - numbers[0];
        least = (int64_t)numbers[i] < (int64_t)least ? numbers[i] : least;
    }
    if (!differing)
        return 0;
    int shift = __builtin_ctzll(differing);
    for (size_t i = deltas; i < count; i++) {
        uint64_t step =
            deltas ? zigzag((int64_t)(numbers[i] - numbers[i - 1]) >> shift) : (numbers[i] - least) >> shift;
        unsigned width;
        tokens[token_of(step, &width)]++;
        raw += width;
    }
    double bits = (double)raw;
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        if (tokens[i])
            bits += tokens[i] * log2((double)count / tokens[i]) + 4;
    return bits;
}

static double fewest_bits(const uint64_t *numbers, size_t count)
{
    double plain = bits_of(numbers, count, false), deltas = bits_of(numbers, count, true);
    return MIN(plain, deltas);
}

/* Also decides whether the fresh values are to be stored as rising. */
static double bits_of_fresh(struct guesser *guesser, struct choice *choice)
{
    size_t count = guesser->fresh.count;
    double plain = fewest_bits(guesser->fresh.items, count);
    double rising = make_rising(&guesser->fresh, guesser->spare.items)
                        ? bits_of(guesser->spare.items, count, false)
                        : plain;
    choice->rising = rising < plain;
    return MIN(plain, rising);
}

static bool find_context(struct job *job, struct guesser *guesser, const number_vec *before,
                         size_t before_count, uint64_t context, size_t count)
{
    return !context || find_earlier(job, guesser, before[before_count - context].items, count,
                                    &guesser->context_earlier, NULL);
}

static struct choice choose(struct job *job, struct guesser *guesser, const number_vec *values,
                            const number_vec *before, size_t before_count)
{
    size_t rows = MIN(values->count, TRIAL_ROWS);
    struct choice best = {AS_THEY_ARE}, repeats = {BY_DISTANCE};
    make_codes(guesser, values->items, rows, best);
    double fewest = bits_of_fresh(guesser, &best);
    if (fewest == 0 && rows == values->count)
        return best;
    make_codes(guesser, values->items, rows, repeats);
    double fresh_bits = bits_of_fresh(guesser, &repeats);
    for (uint64_t context = 0; context <= MIN(before_count, MOST_CONTEXTS); context++) {
        if ((context && before[before_count - context].count != values->count) ||
            !find_context(job, guesser, before, before_count, context, rows))
            continue;
        for (enum method method = context ? FROM_GUESS : BY_DISTANCE; method < METHODS; method++) {
            struct choice choice = {method, context, method != FROM_GUESS && repeats.rising};
            make_codes(guesser, values->items, rows, choice);
            double bits =
                bits_of(guesser->codes.items, rows, false) + (method == FROM_GUESS ? 0 : fresh_bits);
            /* A method that is more work to undo must earn it. */
            if (bits * 1.01 + 64 < fewest) {
                fewest = bits;
                best = choice;
            }
        }
    }
    return best;
}

/* Packs a plain column, in the form that suits its numbers. Overwrites them. */
static bool column_pack_well(struct job *job, struct guesser *guesser, number_vec *numbers, byte_vec *out)
{
    size_t rows = MIN(numbers->count, TRIAL_ROWS), start = out->count;
    double plain = bits_of(numbers->items, rows, false), deltas = bits_of(numbers->items, rows, true);
    unsigned form = deltas < plain ? FORM_DELTAS : 0;
    /* Tokens win on noise. Numbers that repeat or follow a pattern can do better as varints. */
    bool is_noise = rows == TRIAL_ROWS && MIN(plain, deltas) > 12.0 * TRIAL_ROWS;
    guesser->spare.count = guesser->trial.count = 0;
    if (!is_noise && vec_append(job, &guesser->spare, numbers->items, numbers->count))
        column_pack(job, &guesser->codec, &guesser->spare, form, &guesser->trial);
    column_pack(job, &guesser->codec, numbers, form | FORM_TOKENS, out);
    if (!is_noise && guesser->trial.count < out->count - start) {
        out->count = start;
        bytes_add(job, out, span_of_bytes(&guesser->trial));
    }
    return job_ok(job);
}

bool guessed_pack(struct job *job, struct guesser *guesser, const number_vec *values,
                  const number_vec *before, size_t before_count, byte_vec *out)
{
    size_t count = values->count;
    guesser->codes.count = guesser->fresh.count = guesser->spare.count = 0;
    if (!vec_reserve(job, &guesser->codes, count) || !vec_reserve(job, &guesser->fresh, count) ||
        !vec_reserve(job, &guesser->spare, count) ||
        !find_earlier(job, guesser, values->items, MIN(count, TRIAL_ROWS), &guesser->earlier,
                      &guesser->ranks))
        return false;
    struct choice choice = choose(job, guesser, values, before, before_count);
    if (count > TRIAL_ROWS && choice.method >= BY_DISTANCE)
        find_earlier(job, guesser, values->items, count, &guesser->earlier, &guesser->ranks);
    if (!find_context(job, guesser, before, before_count, choice.context, count) || !job_ok(job))
        return false;
    make_codes(guesser, values->items, count, choice);
    choice.rising = choice.rising && make_rising(&guesser->fresh, guesser->spare.items);
    if (choice.rising)
        memcpy(guesser->fresh.items, guesser->spare.items, guesser->fresh.count * sizeof(uint64_t));
    bytes_add_varint(job, out, choice.context << 3 | (unsigned)choice.rising << 2 | choice.method);
    return (choice.method == AS_THEY_ARE || column_pack_well(job, guesser, &guesser->codes, out)) &&
           (choice.method == FROM_GUESS || column_pack_well(job, guesser, &guesser->fresh, out));
}

static void undo_rising(number_vec *numbers)
{
    uint64_t highest = 0;
    for (uint64_t *at = numbers->items, *end = at + numbers->count; at < end; at++)
        *at = *at & 1 ? *at >> 1 : (highest += *at >> 1);
}

/* Turns the codes in `values` into the values. */
static bool undo_codes(struct guesser *guesser, struct choice choice, number_vec *values)
{
    const uint32_t *context = choice.context ? guesser->context_earlier.items : NULL;
    const number_vec *fresh = &guesser->fresh;
    uint64_t *items = values->items;
    for (size_t row = 0, used = 0; row < values->count; row++) {
        uint64_t code = items[row], repeat = code - CODE_FIRST_REPEAT;
        if (choice.method == FROM_GUESS)
            items[row] = guess_at(items, context, row) + (uint64_t)unzigzag(code);
        else if (code == CODE_GUESSED)
            items[row] = guess_at(items, context, row);
        else if (code == CODE_FRESH && used < fresh->count)
            items[row] = fresh->items[used++];
        else if (repeat < (choice.method == BY_RANK ? used : row))
            items[row] = choice.method == BY_RANK ? fresh->items[repeat] : items[row - 1 - repeat];
        else
            return false;
    }
    return true;
}

bool guessed_unpack(struct job *job, struct guesser *guesser, struct cursor *in, const number_vec *before,
                    size_t before_count, number_vec *values)
{
    uint64_t packed = cursor_varint(in);
    struct choice choice = {(enum method)(packed & 3), packed >> 3, packed >> 2 & 1};
    if (choice.context > before_count || !column_unpack(job, &guesser->codec, in, values))
        return false;
    if (choice.method >= BY_DISTANCE && !column_unpack(job, &guesser->codec, in, &guesser->fresh))
        return false;
    if (choice.rising && choice.method != FROM_GUESS)
        undo_rising(choice.method == AS_THEY_ARE ? values : &guesser->fresh);
    return choice.method == AS_THEY_ARE ||
           ((!choice.context || before[before_count - choice.context].count == values->count) &&
            find_context(job, guesser, before, before_count, choice.context, values->count) &&
            undo_codes(guesser, choice, values));
}

void guesser_free(struct guesser *guesser)
{
    codec_free(&guesser->codec);
    table_free(&guesser->seen);
    vec_free(&guesser->earlier);
    vec_free(&guesser->context_earlier);
    vec_free(&guesser->ranks);
    vec_free(&guesser->codes);
    vec_free(&guesser->fresh);
    vec_free(&guesser->spare);
    vec_free(&guesser->trial);
}
