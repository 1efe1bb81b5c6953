#include "sim/program/hlo/internal/parser.h"

#include "support/sanitize.h"

#include <stdarg.h>
#include <stdio.h>

bool instruction_fail(struct parser *parser, const struct hlo_instruction *it, const char *format,
                      ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (scan_peek(&parser->scanner))
        parser->scanner.line = it->line;
    return scan_fail(&parser->scanner, "%%%s: %s", sanitize(it->name).text, cause);
}

int index_of_name(GHashTable *names, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(names, name)) - 1;
}

bool add_name(GHashTable *names, const char *name, int index)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to keep an integer */
    return g_hash_table_insert(names, (char *)name, GINT_TO_POINTER(index + 1));
}

const char *read_name(struct parser *parser, const char *what)
{
    const char *word = scan_word(&parser->scanner, what);
    return word ? g_string_chunk_insert(parser->module->names, word) : NULL;
}
