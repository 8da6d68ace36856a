/* The top level, samples, locations and functions are coded directly. Here protobuf-c codes whole random
 * profiles, to compare. */
#include <inttypes.h>

#include "schemas/profile.pb-c.h"
#include "support.h"

enum { PLACES = 300, SAMPLES = 200, MAX_DEPTH = 70, MAX_LINES = 3, STRINGS = PLACES + 5 };

struct random_profile {
    Pprof__Profile profile;
    Pprof__ValueType types[2], *type_list[2];
    Pprof__Function functions[PLACES], *function_list[PLACES];
    Pprof__Location locations[PLACES], *location_list[PLACES];
    Pprof__Line lines[PLACES][MAX_LINES], *line_lists[PLACES][MAX_LINES];
    Pprof__Sample samples[SAMPLES], *sample_list[SAMPLES];
    Pprof__Label labels[SAMPLES][2], *label_lists[SAMPLES][2];
    uint64_t stacks[SAMPLES][MAX_DEPTH];
    int64_t values[SAMPLES][2];
    ProtobufCBinaryData strings[STRINGS];
    char names[STRINGS][8];
};

static void add_places(struct random_profile *made, uint64_t *seed, bool plain)
{
    for (size_t i = 0; i < STRINGS; i++)
        made->strings[i] = (ProtobufCBinaryData){i ? (size_t)sprintf(made->names[i], "s%zu", i) : 0,
                                                 (uint8_t *)made->names[i]};
    for (size_t i = 0; i < PLACES; i++) {
        pprof__function__init(made->function_list[i] = &made->functions[i]);
        pprof__location__init(made->location_list[i] = &made->locations[i]);
        /* Distinct ids of every length. Many varints end alike. */
        made->locations[i].id =
            plain ? i + 1 : (i + 1) << 7 * random_below(seed, 7) | (i + 1) << 54 * (i % 2);
        for (size_t other = 0; other < i; other++)
            if (made->locations[other].id == made->locations[i].id)
                made->locations[i].id = (i + 1) << 53 | 1;
        made->functions[i].id = made->locations[i].id;
        made->functions[i].name = (int64_t)i + 5;
        made->locations[i].n_line = plain ? 1 : 1 + random_below(seed, MAX_LINES);
        made->locations[i].line = made->line_lists[i];
        for (size_t n = 0; n < made->locations[i].n_line; n++) {
            pprof__line__init(made->line_lists[i][n] = &made->lines[i][n]);
            made->lines[i][n].function_id = made->functions[n ? random_below(seed, i + 1) : i].id;
        }
    }
}

static void add_sample(struct random_profile *made, uint64_t *seed, size_t index)
{
    Pprof__Sample *sample = made->sample_list[index] = &made->samples[index];
    const Pprof__Sample *last = index ? sample - 1 : sample;
    pprof__sample__init(sample);
    size_t shared = random_below(seed, last->n_location_id + 1), depth = random_below(seed, MAX_DEPTH + 1);
    for (size_t i = 1; i <= depth; i++)
        made->stacks[index][depth - i] = i <= shared ? last->location_id[last->n_location_id - i]
                                                     : made->locations[random_below(seed, PLACES)].id;
    sample->n_location_id = depth;
    sample->location_id = made->stacks[index];
    sample->n_value = 2;
    sample->value = made->values[index];
    sample->value[0] = (int64_t)random_next(seed) >> (12 + random_below(seed, 52));
    sample->value[1] = (int64_t)random_below(seed, 3);
    /* The first label keeps samples apart, so that none are summed. */
    sample->n_label = 1 + random_below(seed, 2);
    sample->label = made->label_lists[index];
    for (size_t i = 0; i < 2; i++) {
        pprof__label__init(sample->label[i] = &made->labels[index][i]);
        sample->label[i]->key = 3 + (int64_t)i;
        *(i ? &sample->label[i]->str : &sample->label[i]->num) =
            i ? 5 + (int64_t)random_below(seed, 9) : (int64_t)index;
    }
}

static const Pprof__Profile *make_profile(uint64_t seed)
{
    struct random_profile *made = own(calloc(1, sizeof *made));
    add_places(made, &seed, seed % 2);
    for (size_t i = 0; i < SAMPLES; i++)
        add_sample(made, &seed, i);
    for (int i = 0; i < 2; i++) {
        pprof__value_type__init(made->type_list[i] = &made->types[i]);
        made->types[i].type = i + 1;
    }
    Pprof__Profile *profile = &made->profile;
    pprof__profile__init(profile);
    profile->n_sample_type = 2, profile->sample_type = made->type_list;
    profile->n_sample = SAMPLES, profile->sample = made->sample_list;
    profile->n_location = PLACES, profile->location = made->location_list;
    profile->n_function = PLACES, profile->function = made->function_list;
    profile->n_string_table = STRINGS, profile->string_table = made->strings;
    return profile;
}

static void print_string(FILE *out, const Pprof__Profile *profile, int64_t index)
{
    assert_in_range(index, 0, profile->n_string_table - 1);
    fprintf(out, "%.*s ", (int)profile->string_table[index].len,
            index ? (char *)profile->string_table[index].data : "");
}

static void print_location(FILE *out, const Pprof__Profile *profile, uint64_t id)
{
    size_t at = 0;
    while (profile->location[at]->id != id)
        at++;
    for (size_t n = 0; n < profile->location[at]->n_line; n++) {
        size_t function = 0;
        while (profile->function[function]->id != profile->location[at]->line[n]->function_id)
            function++;
        print_string(out, profile, profile->function[function]->name);
    }
    fputs("| ", out);
}

/* Each sample as text that is free of ids, by the number in its first label. */
static void describe(const Pprof__Profile *profile, char *texts[SAMPLES])
{
    assert_int_equal(profile->n_sample, SAMPLES);
    for (size_t i = 0, length; i < SAMPLES; i++) {
        const Pprof__Sample *sample = profile->sample[i];
        FILE *out = open_memstream(&texts[sample->label[0]->num], &length);
        for (size_t n = 0; n < sample->n_location_id; n++)
            print_location(out, profile, sample->location_id[n]);
        for (size_t n = 0; n < sample->n_value; n++)
            fprintf(out, "%" PRId64 " ", sample->value[n]);
        for (size_t n = 0; n < sample->n_label; n++) {
            print_string(out, profile, sample->label[n]->key);
            print_string(out, profile, sample->label[n]->str);
        }
        fclose(out);
    }
}

static void we_read_what_protobuf_c_packs_and_it_unpacks_what_we_write(void **state)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const Pprof__Profile *original = make_profile(seed);
        uint8_t *packed = own(malloc(pprof__profile__get_packed_size(original)));
        prof_buffer ours = convert(prof_input_memory(packed, pprof__profile__pack(original, packed)),
                                   OPTIONS(.format = "pprof"));
        Pprof__Profile *unpacked = pprof__profile__unpack(NULL, ours.length, ours.data);
        assert_non_null(unpacked);

        char *expected[SAMPLES], *actual[SAMPLES];
        describe(original, expected);
        describe(unpacked, actual);
        for (size_t i = 0; i < SAMPLES; i++) {
            assert_string_equal(actual[i], expected[i]);
            free(actual[i]);
            free(expected[i]);
            uint8_t sample[MAX_DEPTH * 10 + 100];
            assert_non_null(
                memmem(ours.data, ours.length, sample, pprof__sample__pack(unpacked->sample[i], sample)));
            assert_int_equal(unpacked->location[i]->id, i + 1);
        }
        for (size_t i = 0; i < unpacked->n_function; i++)
            assert_int_equal(unpacked->function[i]->id, i + 1);
        assert_int_equal(pprof__profile__get_packed_size(unpacked), ours.length);
        pprof__profile__free_unpacked(unpacked, NULL);
    }
}

RUN_TESTS(TEST(we_read_what_protobuf_c_packs_and_it_unpacks_what_we_write))
