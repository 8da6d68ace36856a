#include "formats/yourkit/yourkit.h"

#include <strings.h>

#include "io/decimal.h"

enum { TIME, SAMPLES };
enum { NANOSECOND_DIGITS = 6 };

/* Whether exactly three digits follow, after something other than a lone zero. */
static bool groups_thousands(struct span text, size_t at)
{
    size_t end = at + 1;
    while (end < text.length && is_digit(text.text[end]))
        end++;
    return end == at + 4 && at > 0 && text.text[0] != '0';
}

/* Takes numbers as a spreadsheet saves them too: "42,736", "42 736", "0,5". "< 0.1" is too little to count.
 */
static bool parse_cell(struct span text, unsigned scale, bool decimal_comma, int64_t *value)
{
    char plain[48];
    size_t length = 0;
    text = span_trim(text);
    *value = 0;
    if (!text.length || text.text[0] == '<')
        return true;
    for (size_t i = 0; i < text.length && text.length < sizeof plain; i++) {
        char c = text.text[i];
        bool separator = c == ',' || (c == '.' && decimal_comma);
        if (c != ' ' && c != '\'' && !(c & 0x80) && !(separator && groups_thousands(text, i)))
            plain[length++] = (char)(c == ',' ? '.' : c);
    }
    return decimal_parse((struct span){plain, length}, scale, value) && *value >= 0;
}

static size_t find_any_case(struct span text, const char *part)
{
    size_t length = strlen(part);
    for (size_t at = 0; at + length <= text.length; at++)
        if (text.text[at] == part[0] && strncasecmp(text.text + at, part, length) == 0)
            return at;
    return text.length;
}

static void drop_prefix(struct span *text, const char *prefix)
{
    if (span_skip(text, prefix))
        *text = span_trim(*text);
}

/* "[File.java:64 ][[Wall Time] ]pkg.Class.method(Type, Type)". The place is in the parent. */
static struct span take_call_site(struct span name, int32_t *line)
{
    drop_prefix(&name, "<...>");
    struct span rest = name, word, file;
    int64_t number;
    bool more = span_take(&rest, ' ', &word);
    if (span_has(word, ".") && !span_has(word, "(")) {
        bool numbered = span_take(&word, ':', &file) && span_to_integer(word, &number);
        *line = numbered && number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
        if (numbered || (more && span_ends(rest, ")")))
            name = span_trim(rest);
        drop_prefix(&name, "(native)");
    }
    drop_prefix(&name, "<...>");
    drop_prefix(&name, "[Wall Time]");
    return name;
}

static bool is_method(struct span name)
{
    struct span before;
    int32_t line;
    name = take_call_site(name, &line);
    return span_ends(name, ")") && span_take(&name, '(', &before) && !span_has(before, " ");
}

/* "main native ID: 0x2AA group: 'main'", in either order and case, or "main [RUNNABLE] [DAEMON]" */
static struct span thread_name(struct span row)
{
    static const char *const ends[] = {" native ID: ", " group: '",  " [DAEMON]", " [RUNNABLE]",
                                       " [SLEEPING]",  " [WAITING]", " [BLOCKED]"};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        row.length = find_any_case(row, ends[i]);
    return row;
}

const char *yourkit_add_row(struct tree *tree, struct yourkit_row row)
{
    prof_profile *profile = tree->profile;
    struct tree_node node = {0};
    if (!parse_cell(row.time, NANOSECOND_DIGITS, row.decimal_comma, &node.values[TIME]) ||
        !parse_cell(row.samples, 0, row.decimal_comma, &node.values[SAMPLES]))
        return "a time or a count is not a number";
    struct span name = span_trim(row.name), thread = row.level < 2 ? thread_name(name) : name, method;
    if (!name.length)
        return "a row has no name";
    if (thread.length < name.length || (!row.level && !is_method(name))) {
        prof_label label = model_text_label(profile, LABEL_THREAD, thread, PROF_LABEL_RECORDED);
        node.labels = span_is(name, "<All threads>") ? 0 : model_labels(profile, &label, 1);
    } else if ((name = take_call_site(name, &node.call_line)).length) {
        span_take(&name, '(', &method);
        node.frame = java_frame(profile, method, 0);
    }
    return tree_add_at(tree, row.level, node) == NO_ID ? "a row is more than one level below the row before"
                                                       : NULL;
}

void yourkit_finish(struct tree *tree)
{
    prof_profile *profile = tree->profile;
    int64_t excess[TREE_VALUES] = {0};
    bool has_samples = tree->nodes.count && tree->nodes.items[0].values[SAMPLES];
    tree_subtract_children(tree, excess);
    profile->header.producer = model_cstring(profile, "YourKit");
    struct kind *kind =
        job_ok(&profile->job) && tree_resolve(tree) ? tree_add_times(tree, TIME, "cpu") : NULL;
    if (kind && has_samples) {
        model_usual_column(profile, kind, PROF_COUNT, NULL);
        tree_add_samples(tree, SAMPLES, kind, PROF_COUNT);
    }
    char text[DECIMAL_SIZE];
    text_decimal(text, excess[TIME], NANOSECOND_DIGITS);
    if (kind && excess[TIME])
        model_report_loss(
            profile, "some rows have less time than their children, so the total is %s ms more than stated",
            text);
    tree_free(tree);
}

enum yourkit_view yourkit_xml_view(const uint8_t *head, size_t length)
{
    struct span text = span_trim((struct span){(const char *)head, MIN(length, 2048)}), tag;
    while ((span_starts(text, "<?") || span_starts(text, "<!")) && span_take(&text, '>', &tag))
        text = span_trim(text);
    span_take(&text, '>', &tag);
    if (!span_starts(tag, "<view") || !span_has(tag, "description"))
        return YOURKIT_NONE;
    return find_any_case(tag, "Call tree") < tag.length ? YOURKIT_TREE : YOURKIT_LIST;
}
