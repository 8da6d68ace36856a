#include "io/json_string.h"

void sink_json_string(prof_sink *sink, struct span text)
{
    sink_write(sink, "\"", 1);
    const char *plain = text.text;
    while (text.length) {
        const char *at = text.text;
        uint32_t character = utf8_next(&text);
        bool control = character < ' ' || (character >= 0x7F && character < 0xA0);
        if (!control && character != '"' && character != '\\' && character != 0xFFFD)
            continue;
        sink_write(sink, plain, (size_t)(at - plain));
        sink_printf(sink, character == '"' || character == '\\' ? "\\%c" : "\\u%04x", character);
        plain = text.text;
    }
    sink_write(sink, plain, (size_t)(text.text - plain));
    sink_write(sink, "\"", 1);
}
