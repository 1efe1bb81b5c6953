#include "support/markup.h"

#include "support/utf8.h"

#include <string.h>

void write_with_entities(const char *text, const char *marks, FILE *stream)
{
    while (*text) {
        uint32_t code = 0;
        size_t length = utf8_decode(text, &code);
        if (length == 0 || code < ' ' || (code >= 0x7f && code < 0xa0) || (code | 1) == 0xffff)
            fputc('?', stream);
        else if (strchr(marks, *text))
            fprintf(stream, "&#%d;", *text);
        else
            fwrite(text, 1, length, stream);
        text += length > 0 ? length : 1;
    }
}

void write_xml_text(const char *text, FILE *stream)
{
    write_with_entities(text, "<>&\"'", stream);
}
