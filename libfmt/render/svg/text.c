#include "model/java_names.h"
#include "render/svg/svg.h"

enum { CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xFFFD };

/* Close enough for any font: accents take no room, and the scripts of East Asia and emoji take two columns.
 */
static size_t columns_of(uint32_t character)
{
    bool joins = (character >= 0x300 && character < 0x370) || (character >= 0x200B && character <= 0x200D) ||
                 (character >= 0xFE00 && character <= 0xFE0F);
    return joins ? 0 : character >= 0x2600 || (character >= 0x1100 && character < 0x1200) ? 2 : 1;
}

size_t svg_columns(struct span text)
{
    size_t columns = 0;
    while (text.length)
        columns += columns_of(utf8_next(&text));
    return columns;
}

/* XML forbids most control characters, even as references, so they are shown by their symbols. */
static uint32_t shown_as(uint32_t character)
{
    if (character < ' ' || character == 0x7F)
        return CONTROL_PICTURES + MIN(character, 0x21);
    bool forbidden = (character >= 0x80 && character < 0xA0) || character == 0xFFFE || character == 0xFFFF;
    return forbidden ? REPLACEMENT : character;
}

void svg_text(prof_sink *sink, struct span text, size_t columns)
{
    bool cut = text.length > columns && svg_columns(text) > columns;
    for (size_t room = columns - cut; text.length;) {
        uint32_t character = utf8_next(&text);
        uint8_t *out = sink_reserve(sink, sizeof "&amp;");
        if (!out)
            return;
        if (columns_of(character) > room)
            break;
        room -= columns_of(character);
        const char *entity = character == '<'   ? "&lt;"
                             : character == '>' ? "&gt;"
                             : character == '&' ? "&amp;"
                                                : NULL;
        sink_commit(sink, entity ? mempcpy(out, entity, strlen(entity))
                                 : out + utf8_encode(out, shown_as(character)));
    }
    if (cut)
        sink_text(sink, span_of("\u2026"));
}

struct span svg_short_name(struct span name)
{
    struct span class_name = {name.text, java_class_length(name)};
    bool is_java = class_name.length && name.text[0] != '/' && !memchr(name.text, ' ', class_name.length) &&
                   !span_has(class_name, "::");
    return is_java ? span_from(name, java_package_length(class_name)) : name;
}
