#include "sim/program/chakra/internal/rank_files.h"

#include "support/limits.h"
#include "support/path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Of "PREFIX.RANK.et" or "PREFIX.RANK.et.gz", stores the prefix's length and returns the rank.
 * Otherwise -1. */
static long split_name(const char *name, size_t *prefix)
{
    size_t end = strlen(name) - (g_str_has_suffix(name, ".gz") ? 3 : 0);
    if (end < 3 || strncmp(name + end - 3, ".et", 3) != 0)
        return -1;
    size_t first = end -= 3;
    while (first > 0 && g_ascii_isdigit(name[first - 1]))
        first--;
    if (first == end || first == 0 || name[first - 1] != '.')
        return -1;
    *prefix = first - 1;
    return strtol(name + first, NULL, 10);
}

char *trace_prefix(const char *path)
{
    size_t length = strlen(path);
    split_name(path, &length);
    return format_text("%.*s", (int)length, path);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* In the order of their names, so a plain file comes before its gzipped copy. */
static GPtrArray *paths_with_prefix(const char *path)
{
    g_autofree char *prefix = trace_prefix(path);
    g_autofree char *folder = g_path_get_dirname(prefix);
    const char *stem = path_file_name(prefix);
    GPtrArray *paths = g_ptr_array_new_with_free_func(free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    size_t length = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (split_name(name, &length) >= 0 && length == strlen(stem) &&
            g_str_has_prefix(name, stem))
            g_ptr_array_add(paths, format_text("%s%s", prefix, name + length));
    g_ptr_array_sort(paths, by_name);
    return paths;
}

bool has_rank_files(const char *path)
{
    size_t length;
    if (split_name(path, &length) < 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GPtrArray) paths = paths_with_prefix(path);
    return paths->len > 0;
}

bool list_rank_files(const char *path, bool may_lack, struct text_list *out,
                     struct podsim_error *err)
{
    g_autoptr(GPtrArray) paths = paths_with_prefix(path);
    for (unsigned i = 0; i < paths->len; i++) {
        size_t length;
        long rank = split_name(paths->pdata[i], &length);
        if (rank < 0 || rank >= MAX_FLEET_CHIPS)
            return podsim_fail(err, PODSIM_INVALID, "%s: is past the limit of %s ranks",
                               sanitize_path(paths->pdata[i]).text,
                               show_count(MAX_FLEET_CHIPS).text);
        while (out->count <= (size_t)rank)
            APPEND(*out, NULL);
        if (!out->items[rank])
            out->items[rank] = duplicate_text(paths->pdata[i]);
    }
    g_autofree char *prefix = trace_prefix(path);
    for (size_t rank = 0; rank == 0 || (rank < out->count && !may_lack); rank++)
        if (out->count == 0 || !out->items[rank])
            return podsim_fail(err, PODSIM_INVALID,
                               "%s.%zu.et: there is no such file, so rank %zu of %zu is missing",
                               sanitize_path(prefix).text, rank, rank, out->count);
    return true;
}
