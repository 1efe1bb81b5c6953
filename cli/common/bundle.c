#include "cli/common/bundle.h"

#include "support/field.h"
#include "support/names.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *without_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    bool has_ending = dot && strcmp(dot, ".json") == 0;
    return checked(strndup(path, has_ending ? (size_t)(dot - path) : strlen(path)));
}

/* A copy of its note, or NULL if it is something else, such as a baseline, a model or a log. */
static char *note_of_scenario(const struct bundled_file *file)
{
    json_t *json = json_loadb(file->bytes, file->size, 0, NULL);
    struct field root = field_root(json, NULL, NULL);
    const char *note = json_string_value(field_key(&root, "note").json);
    bool is_scenario = field_key(&root, "pod").json &&
                       (field_key(&root, "jobs").json || field_key(&root, "events").json);
    char *copy = is_scenario ? duplicate_text(note ? note : "") : NULL;
    json_decref(json);
    return copy;
}

static void add_examples(struct bundled_examples *examples, bool in_folders)
{
    for (const struct bundled_file *file = bundled_files; file->path; file++) {
        const char *file_name = path_file_name(file->path);
        char *note = (file_name != file->path) == in_folders ? note_of_scenario(file) : NULL;
        if (note)
            APPEND(*examples,
                   (struct bundled_example){file, file_name, without_ending(file->path), note});
    }
}

struct bundled_examples bundle_examples(void)
{
    struct bundled_examples examples = {0};
    add_examples(&examples, false);
    add_examples(&examples, true);
    return examples;
}

void bundle_release(struct bundled_examples *examples)
{
    for (size_t i = 0; i < examples->count; i++) {
        free(examples->items[i].name);
        free(examples->items[i].note);
    }
    free(examples->items);
    *examples = (struct bundled_examples){0};
}

/* `names` has the `count` whole names, and then the same without their folders. */
static int choose_example(const char *const *names, int count, const char *name,
                          struct podsim_error *err)
{
    int index = find_name(names, name);
    int twin = index >= count ? find_name(names + index + 1, name) : -1;
    if (index >= 0 && twin < 0)
        return index < count ? index : index - count;

    const char *nearest = nearest_name(names, name);
    if (twin >= 0)
        podsim_fail(err, PODSIM_INVALID, "\"%s\" may be %s or %s; write it with its folder",
                    sanitize(name).text, names[index - count], names[index + 1 + twin - count]);
    else if (nearest)
        podsim_fail(err, PODSIM_INVALID, "unknown example \"%s\"; did you mean \"%s\"?",
                    sanitize(name).text, nearest);
    else
        podsim_fail(err, PODSIM_INVALID, "unknown example \"%s\"; podsim init --list shows them",
                    sanitize(name).text);
    return -1;
}

const struct bundled_example *bundle_find(const struct bundled_examples *examples, const char *name,
                                          struct podsim_error *err)
{
    static const char folder[] = "scenarios/"; /* as the docs name them */
    const char **names = allocate(2 * examples->count + 1, sizeof *names);
    for (size_t i = 0; i < examples->count; i++) {
        names[i] = examples->items[i].name;
        names[examples->count + i] = path_file_name(names[i]);
    }
    bool has_folder = starts_with(name, folder);
    char *bare = without_ending(has_folder ? name + strlen(folder) : name);
    int index = choose_example(names, (int)examples->count, bare, err);
    free(bare);
    free(names);
    return index >= 0 ? &examples->items[index] : NULL;
}

void bundle_suggest(const char *path, struct podsim_error *err)
{
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return;
    const struct podsim_error cause = *err;
    struct bundled_examples examples = bundle_examples();
    const struct bundled_example *example = bundle_find(&examples, path, &(struct podsim_error){0});
    if (example)
        podsim_fail(err, PODSIM_INVALID, "%s; `podsim init %s` writes that example here, as %s",
                    cause.message, example->name, example->file_name);
    bundle_release(&examples);
}

/* A scenario may also name a config.json by its folder. */
static bool is_named_in(const char *text, const char *path)
{
    int length = (int)(path_file_name(path) - path) - 1;
    char *folder = format_text("\"%.*s\"", length, path);
    bool named = strstr(text, path) || (length > 0 && strstr(text, folder));
    free(folder);
    return named;
}

static bool is_example(const struct bundled_examples *examples, const struct bundled_file *file)
{
    for (size_t i = 0; i < examples->count; i++)
        if (examples->items[i].file == file)
            return true;
    return false;
}

const char *bundle_companion(const struct bundled_examples *examples,
                             const struct bundled_example *example, const struct bundled_file *file)
{
    size_t folder_length = example->file_name - example->file->path;
    if (strncmp(file->path, example->file->path, folder_length) != 0)
        return NULL;
    const char *path = file->path + folder_length;
    bool shares_name = strncmp(file->path, example->file->path, strlen(example->name) + 1) == 0;
    bool belongs = shares_name || is_named_in(example->file->bytes, path);
    return belongs && !is_example(examples, file) ? path : NULL;
}
