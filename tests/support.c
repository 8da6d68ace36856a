#include "support.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

prof_context *context;
char warnings[8192];

static struct owned {
    struct owned *next;
    void *block;
    prof_profile *profile;
} * owned;
static char scratch[4096];

static void remember(void *block, prof_profile *profile)
{
    struct owned *item = malloc(sizeof *item);
    *item = (struct owned){owned, block, profile};
    owned = item;
}

void *own(void *block)
{
    remember(block, NULL);
    return block;
}

prof_profile *own_profile(prof_profile *profile)
{
    remember(NULL, profile);
    return profile;
}

static void note_warning(void *user, const char *message)
{
    size_t used = strlen(warnings);
    snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

int set_up(void **state)
{
    context = prof_context_new();
    warnings[0] = scratch[0] = '\0';
    if (context)
        prof_context_on_warning(context, note_warning, NULL);
    return !context;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

int tear_down(void **state)
{
    while (owned) {
        struct owned *item = owned;
        owned = item->next;
        free(item->block);
        prof_profile_free(item->profile);
        free(item);
    }
    prof_context_free(context);
    return scratch[0] ? nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : 0;
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text);
    _fail(file, line);
}

prof_input text_input(const char *text)
{
    return prof_input_memory(text, strlen(text));
}

prof_input buffer_input(prof_buffer buffer)
{
    return prof_input_memory(buffer.data, buffer.length);
}

prof_buffer load_file(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    prof_buffer buffer = {own(calloc((size_t)status.st_size + 1, 1)), (size_t)status.st_size};
    FILE *file = fopen(path, "rb");
    assert_int_equal(fread(buffer.data, 1, buffer.length, file), buffer.length);
    fclose(file);
    return buffer;
}

const char *scratch_path(const char *name)
{
    if (!scratch[0]) {
        const char *temporary = getenv("TMPDIR");
        snprintf(scratch, sizeof scratch, "%s/profformat-XXXXXX", temporary ? temporary : P_tmpdir);
        assert_non_null(mkdtemp(scratch));
    }
    char *path;
    assert_true(asprintf(&path, "%s/%s", scratch, name) > 0);
    return own(path);
}

const char *save_file(const char *name, const void *data, size_t length)
{
    char *path = (char *)scratch_path(name);
    for (char *slash = path + strlen(scratch); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void expect_success(prof_status status, const prof_error *error)
{
    if (status != PROF_OK)
        fail_msg("%s", error->message);
}

prof_profile *read_profile(prof_input input, const prof_options *options)
{
    prof_profile *profile;
    prof_error error;
    expect_success(prof_read(context, &input, 1, options, &profile, &error), &error);
    expect_success(prof_validate(own_profile(profile), &error), &error);
    return profile;
}

static prof_buffer own_with_nul(prof_buffer buffer)
{
    char *text = own(realloc(buffer.data, buffer.length + 1));
    text[buffer.length] = '\0';
    return (prof_buffer){text, buffer.length};
}

prof_buffer write_profile(const prof_profile *profile, const prof_options *options)
{
    prof_buffer buffer = {0};
    prof_error error;
    expect_success(prof_write(profile, prof_output_memory(&buffer), options, &error), &error);
    return own_with_nul(buffer);
}

prof_buffer output_of(prof_input input, const prof_options *options)
{
    prof_buffer buffer = {0};
    prof_error error;
    expect_success(prof_convert(context, &input, 1, prof_output_memory(&buffer), options, NULL, &error),
                   &error);
    return own_with_nul(buffer);
}

prof_buffer convert(prof_input input, const prof_options *options)
{
    return write_profile(read_profile(input, options), options);
}

const char *collapse(prof_input input, const prof_options *options)
{
    prof_options collapsed = options ? *options : *OPTIONS();
    collapsed.format = "collapsed";
    return convert(input, &collapsed).data;
}

prof_error read_error(prof_input input, const prof_options *options)
{
    prof_profile *profile;
    prof_error error;
    prof_status status = prof_read(context, &input, 1, options, &profile, &error);
    assert_null(own_profile(profile));
    assert_int_not_equal(status, PROF_OK);
    assert_int_equal(status, error.code);
    return error;
}

prof_kind kind_named(const prof_profile *profile, const char *name)
{
    prof_kind kind = {0};
    for (size_t i = 0; prof_get_kind(profile, i, &kind); i++)
        if (strcmp(kind.name, name) == 0)
            return kind;
    fail_msg("no kind '%s'", name);
    return kind;
}

prof_id add_stack(prof_profile *profile, const char *frames)
{
    prof_id *ids = own(calloc(strlen(frames) + 1, sizeof *ids));
    size_t depth = 0;
    for (char *rest = own(strdup(frames)), *name; *frames && (name = strsep(&rest, ";"));)
        ids[depth++] = prof_add_named_frame(profile, name);
    return prof_add_stack(profile, ids, depth, false);
}

prof_id add_labels(prof_profile *profile, const char *labels)
{
    prof_label *set = own(calloc(strlen(labels) + 1, sizeof *set));
    size_t count = 0;
    for (char *rest = own(strdup(labels)), *text; *labels && (text = strsep(&rest, ","));) {
        const char *key = strsep(&text, "=");
        set[count].key = prof_add_string(profile, key, strlen(key));
        set[count++].text = prof_add_string(profile, text, strlen(text));
    }
    return prof_add_labels(profile, set, count);
}

uint64_t random_next(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (*state ^ *state >> 32) * 0x9E3779B97F4A7C15u;
    return mixed ^ mixed >> 29;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}
