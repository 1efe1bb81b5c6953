#include "analysis/report/page/page.h"

#include "support/document.h"
#include "support/markup.h"
#include "support/memory.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>

static void write_pieces(const char *const *pieces, FILE *stream)
{
    for (; *pieces; pieces++)
        fputs(*pieces, stream);
}

/* Without its layout, and without any '<' that could end the script around it. */
static void write_data(const json_t *data, FILE *stream)
{
    size_t size = 0;
    char *text = document_text(data, &size);
    for (const char *next = text; *next;) {
        size_t length = strcspn(next, "<\n");
        fwrite(next, 1, length, stream);
        next += length;
        if (*next == '<')
            fputs("\\u003c", stream);
        if (*next)
            next += 1 + (*next == '\n' ? strspn(next + 1, " ") : 0);
    }
    free(text);
}

void page_write(const struct page *page, const char *title, json_t *data, FILE *stream)
{
    write_pieces(page->before_title, stream);
    write_xml_text(sanitize(title).text, stream);
    write_pieces(page->before_data, stream);
    write_data(data, stream);
    write_pieces(page->after_data, stream);
    json_decref(data);
}
