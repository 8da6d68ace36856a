/* YourKit's XML export: a <view> of nested <node> elements. */
#include <expat.h>

#include "formats/yourkit/yourkit.h"

enum { PIECE_SIZE = 64 << 10 };

struct reader {
    struct job *job;
    XML_Parser parser;
    struct tree tree;
    size_t level, nesting;
    uint64_t unparsed; /* bytes since the last element */
};

static void fail(struct reader *reader, prof_status code, const char *cause)
{
    job_fail_line(reader->job, code, XML_GetCurrentLineNumber(reader->parser), "%s", cause);
}

static void on_start(void *user, const char *element, const char **attributes)
{
    struct reader *reader = user;
    reader->unparsed = 0;
    if (job_within(reader->job, PROF_LIMIT_NESTING, ++reader->nesting) && job_ok(reader->job) &&
        strcmp(element, "node") == 0) {
        struct yourkit_row row = {reader->level++, span_of(""), span_of(""), span_of(""), false};
        for (; *attributes; attributes += 2) {
            struct span key = span_of(attributes[0]), value = span_of(attributes[1]);
            row.name = span_is(key, "name") || span_is(key, "call_tree") ? value : row.name;
            row.time = span_is(key, "time_ms") ? value : row.time;
            row.samples = span_is(key, "samples") ? value : row.samples;
        }
        const char *fault = yourkit_add_row(&reader->tree, row);
        if (fault)
            fail(reader, PROF_ERR_CORRUPT, fault);
    }
    if (!job_ok(reader->job))
        XML_StopParser(reader->parser, XML_FALSE);
}

static void on_end(void *user, const char *element)
{
    struct reader *reader = user;
    reader->unparsed = 0;
    reader->nesting--;
    reader->level -= strcmp(element, "node") == 0;
}

/* Entities could make a small file huge. */
static void on_doctype(void *user, const char *name, const char *system, const char *public, int has_subset)
{
    struct reader *reader = user;
    if (!has_subset)
        return;
    fail(reader, PROF_ERR_CORRUPT, "a YourKit export declares no entities");
    XML_StopParser(reader->parser, XML_FALSE);
}

static void parse(struct reader *reader, prof_source *source)
{
    for (bool last = false; !last && job_ok(reader->job);) {
        struct span piece = source_peek(source, 1);
        piece.length = MIN(piece.length, PIECE_SIZE);
        last = !piece.length;
        /* expat scans an unfinished tag anew with each piece. */
        if (!job_within(reader->job, PROF_LIMIT_STRING, reader->unparsed))
            return;
        if (XML_Parse(reader->parser, piece.text, (int)piece.length, last) == XML_STATUS_OK) {
            reader->unparsed += piece.length;
            source_consume(source, piece.length);
        } else if (XML_GetErrorCode(reader->parser) == XML_ERROR_NO_MEMORY) {
            job_fail_memory(reader->job);
        } else if (last) {
            fail(reader, PROF_ERR_TRUNCATED, "the XML is cut short");
        } else {
            job_fail_line(reader->job, PROF_ERR_CORRUPT, XML_GetCurrentLineNumber(reader->parser),
                          "bad XML (%s)", XML_ErrorString(XML_GetErrorCode(reader->parser)));
        }
    }
}

static prof_status read_xml(prof_source *source, prof_profile *profile, const prof_options *options)
{
    /* UTF-16 has become UTF-8 by now, whatever the declaration says. */
    struct span head = source_peek(source, 64);
    bool latin = span_has((struct span){head.text, MIN(head.length, 64)}, "8859-1");
    struct reader reader = {.job = source->job,
                            .parser = XML_ParserCreate(latin ? "ISO-8859-1" : "UTF-8"),
                            .tree.profile = profile};
    if (!reader.parser) {
        job_fail_memory(reader.job);
        return job_status(reader.job);
    }
    source_consume(source, (size_t)(span_trim(head).text - head.text));
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
    parse(&reader, source);
    XML_ParserFree(reader.parser);
    yourkit_finish(&reader.tree);
    return job_status(reader.job);
}

static unsigned probe_xml(const uint8_t *head, size_t length, bool whole)
{
    return yourkit_xml_view(head, length) == YOURKIT_TREE ? BID_STRUCTURE : 0;
}

const prof_format format_yourkit_xml = {
    .name = "yourkit-xml",
    .description = "YourKit call trees, exported as XML",
    .flags = PROF_FORMAT_EXPORTED,
    .probe = probe_xml,
    .read = read_xml,
};
