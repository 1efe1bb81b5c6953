#include "support/markup.h"

#include <glib.h>
#include <string.h>

void write_with_entities(const char *text, const char *marks, FILE *stream)
{
    for (const char *next; *text; text = next) {
        gunichar code = g_utf8_get_char_validated(text, -1);
        next = g_unichar_validate(code) ? g_utf8_next_char(text) : text + 1;
        if (!g_unichar_validate(code) || g_unichar_iscntrl(code) || (code | 1) == 0xffff)
            fputc('?', stream);
        else if (strchr(marks, *text))
            fprintf(stream, "&#%d;", *text);
        else
            fwrite(text, 1, (size_t)(next - text), stream);
    }
}

void write_xml_text(const char *text, FILE *stream)
{
    write_with_entities(text, "<>&\"'", stream);
}
