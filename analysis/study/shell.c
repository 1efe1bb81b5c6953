#include "analysis/study/shell.h"

#include "support/memory.h"

#include <ctype.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

static const char separators[] = " \t\n;|&<>()";

void shell_append_word(GString *line, const char *word)
{
    const char *end = word;
    while (*end && (isalnum((unsigned char)*end) || strchr("_-+=.,:/%@", *end)))
        end++;
    g_autofree char *quoted = end > word && !*end ? NULL : g_shell_quote(word);
    g_string_append_printf(line, " %s", quoted ? quoted : word);
}

static const char *end_of_word(const char *text)
{
    for (char quote = '\0'; *text && (quote || !strchr(separators, *text)); text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '"' || *text == '\''))
            quote = *text;
    }
    return text;
}

static bool add_if_file(const char *path, GPtrArray *out)
{
    bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    if (is_file)
        g_ptr_array_add(out, duplicate_text(path));
    return is_file;
}

/* The system's own programs differ from machine to machine, and are not the user's policy. */
static void add_from_path(const char *name, GPtrArray *out)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (path && !g_str_has_prefix(path, "/bin/") && !g_str_has_prefix(path, "/usr/bin/"))
        add_if_file(path, out);
}

static void add_word(const char *word, bool is_first, GPtrArray *out)
{
    wordexp_t expanded = {0};
    if (wordexp(word, &expanded, WRDE_NOCMD) != 0)
        return;
    for (size_t i = 0; i < expanded.we_wordc; i++) {
        const char *text = expanded.we_wordv[i];
        const char *equals = strchr(text, '=');
        bool found = add_if_file(text, out) || (equals && add_if_file(equals + 1, out));
        if (!found && is_first && !strchr(text, '/'))
            add_from_path(text, out);
    }
    wordfree(&expanded);
}

GPtrArray *shell_named_files(const char *command)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free);
    for (const char *next = command; *next;) {
        size_t gap = strspn(next, separators);
        const char *end = end_of_word(next + gap);
        g_autofree char *word = g_strndup(next + gap, end - next - gap);
        if (*word && !memchr(next, '>', gap))
            add_word(word, next == command, files);
        next = end;
    }
    return files;
}
