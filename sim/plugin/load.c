#include "sim/plugin/load.h"

#include "collective/build.h"
#include "sim/plugin/proxy.h"
#include "sim/plugin/watchdog.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_ALGORITHMS = 64, MAX_NAME_LENGTH = 40 };

/* By handle. */
static LIST(const void *) loaded;

/* Such a name is safe in a flag, a list of values and every kind of result file. */
static bool is_valid_name(const char *name)
{
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    return g_ascii_isalpha(*name) && length <= MAX_NAME_LENGTH && !name[length];
}

static bool is_reserved(enum algorithm_kind kind, const char *name)
{
    if (kind == KIND_COLLECTIVE)
        return same_name(name, "auto") || same_name(name, "all");
    return kind == KIND_POLICY && same_name(name, COMMAND_POLICY);
}

static const char *find_collective_problem(const struct podsim_algorithm *algorithm)
{
    if (!algorithm->build)
        return "has no `build`";
    if (algorithm->operations == 0 || algorithm->operations >> PODSIM_OPERATIONS)
        return "needs `operations` that this release knows, such as 1U << PODSIM_ALL_REDUCE";
    return (unsigned)algorithm->symmetry > PODSIM_SAME_ALONG_RING ? "has an unknown `symmetry`"
                                                                  : NULL;
}

static const char *find_problem(enum algorithm_kind kind, const union any_algorithm *algorithm)
{
    const char *name = algorithm_name(algorithm);
    if (!name || !is_valid_name(name))
        return "needs a name of up to 40 letters, digits, _ and -, with a letter first";
    if (is_reserved(kind, name))
        return "has a name that is reserved; rename it";
    switch (kind) {
    case KIND_STRATEGY:
        return algorithm->strategy.choose ? NULL : "has no `choose`";
    case KIND_PLACEMENT:
        return algorithm->placement.place ? NULL : "has no `place`";
    case KIND_POLICY:
        return algorithm->policy.schedule ? NULL : "has no `schedule`";
    default:
        return find_collective_problem(&algorithm->collective);
    }
}

static bool add(const char *file, enum algorithm_kind kind, union any_algorithm original,
                struct podsim_error *err)
{
    const char *name = algorithm_name(&original);
    const char *problem = find_problem(kind, &original);
    if (problem)
        return podsim_fail(err, PODSIM_INVALID, "%s \"%s\" %s", algorithm_kind_name(kind),
                           sanitize(name ? name : "").text, problem);
    /* Every kind has its summary in the same place. */
    char *summary = duplicate_text(
        sanitize_path(original.policy.summary ? original.policy.summary : name).text);
    original.policy.summary = summary;
    char *title = format_text("%s %s of %s", algorithm_kind_name(kind), name, file);
    struct user_algorithm *entry = allocate(1, sizeof *entry);
    *entry = (struct user_algorithm){.original = original, .kind = kind, .title = title};
    proxy_wrap(entry);
    if (catalog_add(entry, err))
        return true;
    free(summary);
    free(title);
    free(entry);
    return false;
}

/* A later version, whose structs are longer, reads this one's with these sizes. */
static bool add_all(const char *file, const struct podsim_plugin *plugin, struct podsim_error *err)
{
    const struct {
        const void *first;
        size_t count;
        size_t size;
        const char *members;
    } lists[] = {
        [KIND_STRATEGY] = {plugin->strategies, plugin->strategy_count, sizeof *plugin->strategies,
                           "`strategies` and `strategy_count`"},
        [KIND_PLACEMENT] = {plugin->placements, plugin->placement_count, sizeof *plugin->placements,
                            "`placements` and `placement_count`"},
        [KIND_POLICY] = {plugin->policies, plugin->policy_count, sizeof *plugin->policies,
                         "`policies` and `policy_count`"},
        [KIND_COLLECTIVE] = {plugin->algorithms, plugin->algorithm_count,
                             sizeof *plugin->algorithms, "`algorithms` and `algorithm_count`"},
    };
    size_t total = 0;
    for (size_t kind = 0; kind < LENGTH(lists); kind++) {
        if (!lists[kind].first != !lists[kind].count || lists[kind].count > MAX_ALGORITHMS)
            return podsim_fail(err, PODSIM_INVALID, "set both %s, for 1 to %d of them, or neither",
                               lists[kind].members, MAX_ALGORITHMS);
        for (size_t i = 0; i < lists[kind].count; i++, total++) {
            union any_algorithm original = {0};
            memcpy(&original, (const char *)lists[kind].first + i * lists[kind].size,
                   lists[kind].size);
            if (!add(file, (enum algorithm_kind)kind, original, err))
                return false;
        }
    }
    return total > 0 || podsim_fail(err, PODSIM_INVALID, "its podsim_plugin lists no algorithm");
}

static bool read_plugin(const char *file, void *handle, struct podsim_error *err)
{
    for (size_t i = 0; i < loaded.count; i++)
        if (loaded.items[i] == handle)
            return true;
    const struct podsim_plugin *plugin = dlsym(handle, "podsim_plugin");
    if (!plugin)
        return podsim_fail(err, PODSIM_INVALID,
                           "has no symbol podsim_plugin; define it as podsim/plugin.h shows");
    if (plugin->version != PODSIM_PLUGIN_VERSION)
        return podsim_fail(
            err, PODSIM_INVALID,
            "is for version %d of the plug-in interface, and this podsim has version "
            "%d; build it with these headers and .version = PODSIM_PLUGIN_VERSION",
            plugin->version, PODSIM_PLUGIN_VERSION);
    if (!add_all(file, plugin, err))
        return false;
    APPEND(loaded, handle);
    return true;
}

static bool check_file(const char *path, struct podsim_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return podsim_fail(err, PODSIM_INVALID, "is not a plain file");
    FILE *stream = fopen(path, "re");
    if (!stream)
        return podsim_fail(err, PODSIM_INVALID, "%s", strerror(errno));
    Elf64_Ehdr header;
    bool is_elf =
        fread(&header, sizeof header, 1, stream) == 1 && memcmp(&header, ELFMAG, SELFMAG) == 0;
    fclose(stream);
    if (!is_elf || header.e_type != ET_DYN)
        return podsim_fail(err, PODSIM_INVALID,
                           "is not a shared object; build one with cc -shared -fPIC, or run a "
                           "script with --policy-command");
    /* The loader would crash on it. Section headers come last. */
    bool is_short =
        header.e_ident[EI_CLASS] == ELFCLASS64 &&
        header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)status.st_size;
    return !is_short || podsim_fail(err, PODSIM_INVALID, "is cut short; build or copy it again");
}

static bool refuse_unloadable(const char *cause, struct podsim_error *err)
{
    const char *missing = strstr(cause, "undefined symbol: podsim_");
    if (missing)
        return podsim_fail(err, PODSIM_INVALID,
                           "%s, which this podsim does not offer; it may need a newer one",
                           missing);
    return podsim_fail(err, PODSIM_INVALID, "cannot be loaded: %s", cause);
}

static bool open_plugin(const char *path, const char *file, struct podsim_error *err)
{
    /* A bare name would be looked for among the system's libraries. */
    g_autofree char *place = format_text("%s%s", strchr(path, '/') ? "" : "./", path);
    g_autofree char *who = format_text("plug-in %s, while loading,", file);
    struct watchdog_scope outer = watchdog_begin(who);
    void *handle = dlopen(place, RTLD_NOW | RTLD_LOCAL);
    bool read = handle ? read_plugin(file, handle, err) : refuse_unloadable(dlerror(), err);
    watchdog_end(outer);
    return read;
}

bool plugin_load(const char *path, struct podsim_error *err)
{
    struct sanitized_text file = sanitize_path(path);
    return (check_file(path, err) && open_plugin(path, file.text, err)) ||
           fail_at(err, "%s", file.text);
}
