/* YourKit's CSV export, also as a spreadsheet saves it again: with other separators, and fewer quotes. */
#include <strings.h>

#include "formats/systems/yourkit.h"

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
    while (end < line->length && (line->text[end] != '"' || span_starts(span_from(*line, end), "\"\"")))
        end += line->text[end] == '"' ? 2 : 1;
    if (end >= line->length)
        return false;
    *cell = (struct span){line->text + 1, end - 1};
    *line = span_from(*line, end + 1);
    span_take(line, separator, &rest);
    return true;
}

static bool is_titled(struct span cell, const char *title)
{
    return cell.length == strlen(title) && strncasecmp(cell.text, title, cell.length) == 0;
}

static bool parse_header(struct span header, struct layout *layout)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        *layout = (struct layout){.separator = *separator, .places[NAME] = 1};
        struct span line = header, cell;
        for (size_t place = 1; line.length && take_cell(&line, *separator, &cell); place++) {
            cell = span_trim(cell);
            layout->flat |= is_titled(cell, "Method");
            enum column_of column = is_titled(cell, "Call Tree") || is_titled(cell, "Name") ? NAME
                                    : is_titled(cell, "Time (ms)")                          ? TIME
                                    : is_titled(cell, "Samples")                            ? SAMPLES
                                    : is_titled(cell, "Level")                              ? LEVEL
                                                                                            : COLUMNS;
            if (column != COLUMNS)
                layout->places[column] = place;
        }
        if (layout->places[TIME] && (layout->places[LEVEL] || layout->flat))
            return true;
    }
    return false;
}

/* A blank row, or the line by which Excel is told the separator. */
static bool says_nothing(struct span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (!strchr(",;\"\t\r ", line.text[i]))
            return span_starts(line, "sep=") && line.length < 8;
    return true;
}

enum yourkit_view yourkit_csv_view(const uint8_t *head, size_t length)
{
    struct span text = {(const char *)head, MIN(length, 2048)}, line = span_of("");
    struct layout layout;
    while (text.length && says_nothing(line))
        span_take(&text, '\n', &line);
    return !parse_header(span_trim(line), &layout) ? YOURKIT_NONE : layout.flat ? YOURKIT_LIST : YOURKIT_TREE;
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
    if (!span_to_count(cells[LEVEL], &level))
        return "a row has no level";
    reader->first_level = reader->tree.nodes.count ? reader->first_level : level;
    if (level < reader->first_level)
        return "a row is above the first; were the rows sorted?";
    reader->name.count = 0;
    for (size_t i = 0; i < cells[NAME].length; i += span_starts(span_from(cells[NAME], i), "\"\"") ? 2 : 1)
        vec_push(&reader->tree.profile->job, &reader->name, (uint8_t)cells[NAME].text[i]);
    return yourkit_add_row(&reader->tree,
                           (struct yourkit_row){(size_t)(level - reader->first_level),
                                                span_of_bytes(&reader->name), cells[TIME], cells[SAMPLES],
                                                reader->layout.separator == ';'});
}

static prof_status read_csv(prof_source *source, prof_profile *profile, const prof_options *options)
{
    struct job *job = source->job;
    struct reader reader = {.tree.profile = profile};
    for (struct span line; source_line(source, &line);) {
        if (says_nothing(line))
            continue;
        const char *fault = NULL;
        if (reader.layout.separator)
            fault = take_row(&reader, line);
        else if (!parse_header(line, &reader.layout) || reader.layout.flat)
            fault = "a YourKit call tree has the columns 'Time (ms)' and 'Level'";
        /* Without its last rows, a tree would give their time to their callers. */
        if (fault)
            job_fail_line(job, source->ended ? PROF_ERR_TRUNCATED : PROF_ERR_CORRUPT, source->line, "%s%s",
                          fault, source->ended ? "; the export seems cut short" : "");
    }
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
    .probe = probe_csv,
    .read = read_csv,
};
