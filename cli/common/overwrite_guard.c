#include "cli/common/overwrite_guard.h"

#include "support/atomic_file.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <glib.h>
#include <string.h>

/* Also if neither file exists yet. */
static bool is_same_place(const char *a, const char *b)
{
    g_autofree char *folder_a = g_path_get_dirname(a);
    g_autofree char *folder_b = g_path_get_dirname(b);
    return strcmp(a, b) == 0 || is_same_file(a, b) ||
           (strcmp(path_file_name(a), path_file_name(b)) == 0 && is_same_file(folder_a, folder_b));
}

/* `owner` is the option that names `path`, or NULL. */
static bool guard_path(const struct arguments *arguments, const char *path,
                       const struct option *owner, struct podsim_error *err)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct option *option = arguments->options.items[i].option;
        const char *written = option->writes ? option_value(arguments, option->name) : NULL;
        if (!written || option == owner || !(owner ? is_same_place : is_same_file)(written, path))
            continue;
        if (owner && owner->writes)
            return podsim_fail(err, PODSIM_INVALID,
                               "--%s: needs a file of its own, not that of --%s", owner->name,
                               option->name);
        return podsim_fail(err, PODSIM_INVALID, "--%s: would replace %s; name another file",
                           option->name, sanitize_path(written).text);
    }
    return true;
}

bool guard_model(const struct arguments *arguments, const struct device_model *model,
                 struct podsim_error *err)
{
    return !model->path || guard_path(arguments, model->path, NULL, err);
}

bool guard_operands(const struct arguments *arguments, struct podsim_error *err)
{
    bool safe = true;
    for (size_t i = 0; safe && i < arguments->operands.count; i++)
        safe = guard_path(arguments, arguments->operands.items[i], NULL, err);
    return safe;
}

bool guard_options(const struct arguments *arguments, struct podsim_error *err)
{
    bool safe = true;
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        bool takes_files = given->option->value && strstr(given->option->value, "FILE");
        for (size_t j = 0; safe && takes_files && j < given->values.count; j++)
            safe = guard_path(arguments, given->values.items[j], given->option, err);
    }
    return safe;
}

bool guard_named_files(const struct arguments *arguments, const struct scenario *scenario,
                       struct podsim_error *err)
{
    bool safe = true;
    for (size_t i = 0; safe && i < scenario->named_files.count; i++)
        safe = guard_path(arguments, scenario->named_files.items[i], NULL, err);
    return safe;
}

bool guard_folder_file(const char *folder, const char *name, const struct scenario *scenario,
                       struct podsim_error *err)
{
    g_autofree char *path = path_within(folder, name);
    bool is_input = is_same_file(path, scenario->file);
    for (size_t i = 0; !is_input && i < scenario->named_files.count; i++)
        is_input = is_same_file(path, scenario->named_files.items[i]);
    return !is_input ||
           podsim_fail(err, PODSIM_INVALID, "--out: would replace %s; name another folder",
                       sanitize_path(path).text);
}
