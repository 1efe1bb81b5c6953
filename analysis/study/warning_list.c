#include "analysis/study/warning_list.h"

#include "support/path.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct study_warning *warning_add(struct warning_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    APPEND(*list, (struct study_warning){.text = g_utf8_make_valid(text, -1)});
    return &list->items[list->count - 1];
}

/* A path starts a warning, or follows the point that it is about. */
static json_t *without_folder(const char *warning, const char *folder)
{
    g_autoptr(GString) text = g_string_new(warning);
    g_autofree char *after_point = format_text(": %s", folder);
    if (g_str_has_prefix(warning, folder))
        g_string_erase(text, 0, (gssize)strlen(folder));
    g_string_replace(text, after_point, ": ", 1);
    return json_string(text->str);
}

json_t *warnings_document(const struct warning_list *list, const char *file)
{
    struct sanitized_text folder = sanitize_path(file ? file : "");
    folder.text[path_file_name(folder.text) - folder.text] = '\0';
    json_t *texts = checked(json_array());
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(texts, without_folder(list->items[i].text, folder.text));
    return texts;
}

void warnings_release(struct warning_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        g_free(list->items[i].text);
    free(list->items);
    *list = (struct warning_list){0};
}
