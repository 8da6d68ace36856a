/* YourKit's CSV export, also as a spreadsheet saves it again: with other separators, and fewer quotes. */
#include "formats/yourkit/yourkit.h"
#include "io/decimal.h"

enum column_of { NAME, TIME, SAMPLES, LEVEL, COLUMNS };

struct layout {
    char separator;
    size_t places[COLUMNS]; /* from 1; 0 if absent */
    bool flat;
};

/* Takes a cell off the line, without its quotes; those within it stay doubled. False if a quote is left open.
 */
static bool take_cell(struct span *line, char separator, struct span *cell)
{
    struct span rest;
    while (span_starts(*line, " "))
        *line = span_from(*line, 1);
    if (!span_starts(*line, "\"")) {
        span_take(line, separator, cell);
        return true;
    }
    size_t end = 1;
    for (;; end += 2) {
        const char *quote = memchr(line->text + end, '"', line->length - end);
        if (!quote)
            return false;
        end = (size_t)(quote - line->text);
        if (!span_starts(span_from(*line, end), "\"\""))
            break;
    }
    *cell = (struct span){line->text + 1, end - 1};
    *line = span_from(*line, end + 1);
    span_take(line, separator, &rest);
    return true;
}

static bool parse_header(struct span header, struct layout *layout)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        *layout = (struct layout){.separator = *separator, .places[NAME] = 1};
        struct span line = header, cell;
        for (size_t place = 1; line.length && take_cell(&line, *separator, &cell); place++) {
            cell = span_trim(cell);
            layout->flat |= span_is_in_any_case(cell, "Method");
            enum column_of column =
                span_is_in_any_case(cell, "Call Tree") || span_is_in_any_case(cell, "Name") ? NAME
                : span_is_in_any_case(cell, "Time (ms)")                                    ? TIME
                : span_is_in_any_case(cell, "Samples")                                      ? SAMPLES
                : span_is_in_any_case(cell, "Level")                                        ? LEVEL
                                                                                            : COLUMNS;
            if (column != COLUMNS)
                layout->places[column] = place;
        }
        const size_t *places = layout->places;
        if (places[TIME] && (places[LEVEL] || layout->flat) && places[NAME] != places[TIME] &&
            places[NAME] != places[LEVEL])
            return true;
    }
    return false;
}

static bool is_empty_row(struct span row)
{
    for (size_t i = 0; i < row.length; i++)
        if (!strchr(",;\"\t ", row.text[i]))
            return false;
    return true;
}

/* A title may come before the header, and Excel for the Mac ends rows with CR. */
enum yourkit_view yourkit_csv_view(const uint8_t *head, size_t length)
{
    struct span text = {(const char *)head, MIN(length, 1024)}, line, row;
    struct layout layout;
    if (!span_has(text, "(ms)") && !span_has(text, "(MS)"))
        return YOURKIT_NONE;
    while (text.length) {
        span_take(&text, '\n', &line);
        while (line.length) {
            span_take(&line, '\r', &row);
            if (parse_header(row, &layout))
                return layout.flat ? YOURKIT_LIST : YOURKIT_TREE;
        }
    }
    return YOURKIT_NONE;
}

struct reader {
    struct layout layout;
    struct tree tree;
    byte_vec name;
    int64_t first_level;
};

static const char *take_row(struct reader *reader, struct span line)
{
    struct span cells[COLUMNS] = {span_of(""), span_of(""), span_of(""), span_of("")}, cell;
    for (size_t place = 1; line.length; place++) {
        if (!take_cell(&line, reader->layout.separator, &cell))
            return "a quote is not closed";
        for (enum column_of column = NAME; column < COLUMNS; column++)
            cells[column] = reader->layout.places[column] == place ? cell : cells[column];
    }
    int64_t level;
    if (!decimal_parse(span_trim(cells[LEVEL]), 0, &level) || level < 0)
        return "a row has no number as its level";
    reader->first_level = reader->tree.nodes.count ? reader->first_level : level;
    if (level < reader->first_level)
        return "a row is above the first; were the rows sorted?";
    reader->name.count = 0;
    for (struct span rest = cells[NAME], plain; rest.length;) {
        bool quote = span_take(&rest, '"', &plain);
        bytes_add(&reader->tree.profile->job, &reader->name, (struct span){plain.text, plain.length + quote});
        span_skip(&rest, "\"");
    }
    return yourkit_add_row(&reader->tree,
                           (struct yourkit_row){(size_t)(level - reader->first_level),
                                                span_of_bytes(&reader->name), cells[TIME], cells[SAMPLES],
                                                reader->layout.separator == ';'});
}

static prof_status read_csv(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {.tree.profile = profile};
    bool has_header = false;
    uint64_t extra_rows = 0;
    for (struct span line, row; source_line(source, &line);) {
        while (line.length && job_ok(job)) {
            bool more = span_take(&line, '\r', &row), cut = line_is_cut(source, row);
            const char *fault = has_header && !is_empty_row(row) ? take_row(&reader, row) : NULL;
            has_header = has_header || (parse_header(row, &reader.layout) && !reader.layout.flat);
            /* Without its last rows, a tree would give their time to their callers. */
            if (fault)
                job_fail_line(job, cut ? PROF_ERR_TRUNCATED : PROF_ERR_CORRUPT, source->line + extra_rows,
                              "%s%s", fault, cut ? "; the export seems cut short" : "");
            extra_rows += more;
        }
    }
    if (!has_header)
        job_fail(job, PROF_ERR_CORRUPT,
                 "a YourKit call tree has the columns 'Call Tree', 'Time (ms)' and 'Level'");
    yourkit_finish(&reader.tree);
    vec_free(&reader.name);
    return job_status(job);
}

static unsigned probe_csv(const uint8_t *head, size_t length, bool whole)
{
    return yourkit_csv_view(head, length) == YOURKIT_TREE ? BID_STRUCTURE : 0;
}

const prof_format format_yourkit_csv = {
    .name = "yourkit-csv",
    .description = "YourKit call trees, exported as CSV",
    .flags = PROF_FORMAT_EXPORTED,
    .probe = probe_csv,
    .read = read_csv,
};
