#include "analysis/study/inputs.h"

#include "analysis/study/script_modules.h"
#include "analysis/study/shell.h"
#include "sim/scenario/programs.h"
#include "sim/scenario/request_trace.h"
#include "support/document.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct short_text show_hash(uint64_t hash)
{
    return show_format("%016" PRIx64, hash);
}

/* Zero unless it is a plain file: reading a pipe would take its data away. */
static uint64_t stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    const int64_t parts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    return hash_bytes(0, parts, sizeof parts);
}

static uint64_t hash_file(const char *path)
{
    FILE *file = stamp_of(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    uint64_t hash = 0;
    char block[1 << 16];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        hash = hash_bytes(hash, block, size);
    }
    fclose(file);
    return hash;
}

static void add_file(struct code *code, const char *path, bool is_program)
{
    uint64_t stamp = stamp_of(path); /* first, so that a change while hashing shows */
    APPEND(code->files,
           (struct code_file){duplicate_text(path), hash_file(path), stamp, is_program});
}

static bool looks_like_program(const char *path)
{
    return access(path, X_OK) == 0 || is_script_name(path) || g_str_has_suffix(path, ".jar");
}

struct code *code_scan(const char *const *plugins, size_t plugin_count, const char *command)
{
    struct code *code = allocate(1, sizeof *code);
    *code = (struct code){.command = command, .plugin_count = plugin_count};
    for (size_t i = 0; i < plugin_count; i++)
        add_file(code, plugins[i], true);
    if (!command)
        return code;
    g_autoptr(GPtrArray) named = shell_named_files(command);
    for (size_t i = 0; i < named->len; i++)
        add_file(code, named->pdata[i], looks_like_program(named->pdata[i]));
    g_autoptr(GPtrArray) modules = script_modules(command, named);
    for (size_t i = 0; i < modules->len; i++)
        add_file(code, modules->pdata[i], true);
    return code;
}

void code_destroy(struct code *code)
{
    for (size_t i = 0; i < code->files.count; i++)
        free(code->files.items[i].path);
    free(code->files.items);
    free(code);
}

const struct code_file *code_changed(const struct code *code)
{
    const struct code_file *changed = NULL;
    for (size_t i = 0; i < code->files.count && !(changed && changed->is_program); i++) {
        const struct code_file *file = &code->files.items[i];
        if (stamp_of(file->path) != file->stamp && hash_file(file->path) != file->hash)
            changed = file;
    }
    return changed;
}

static void list_file(json_t *list, const char *path, uint64_t hash)
{
    json_array_append_new(list,
                          checked(json_pack("{s:o, s:s}", "file",
                                            json_string(sanitize_path(path_file_name(path)).text),
                                            "hash", show_hash(hash).text)));
}

/* Lists the trace of an entry, which then holds its place in the list instead of a path. */
static void list_trace(json_t *traces, json_t *entries, size_t index, const struct trace *trace)
{
    json_t *entry = json_array_get(entries, index);
    put(entry, field_spelling(entry, "trace"), json_integer((json_int_t)json_array_size(traces)));
    list_file(traces, trace->path, hash_file(trace->path));
}

static void drop_folder(const void *context, json_t *object, const char *key)
{
    (void)context;
    put(object, key, json_string(path_file_name(json_string_value(json_object_get(object, key)))));
}

/* One entry stands for all the files of a program. */
static void list_programs(json_t *traces, const struct scenario *scenario, json_t *resolved)
{
    for (size_t i = 0; i < scenario->programs.count; i++) {
        const struct text_list *files = &scenario->programs.items[i]->summary.files;
        uint64_t hash = 0;
        for (size_t j = 0; j < files->count; j++)
            hash = hash_mix(hash + hash_file(files->items[j]));
        list_file(traces, files->items[files->count - 1], hash);
    }
    visit_program_paths(resolved, drop_folder, NULL);
}

static json_t *list_traces(const struct scenario *scenario, const struct field *resolved)
{
    json_t *traces = checked(json_array());
    for (size_t i = 0; i < scenario->job_replays.count; i++)
        list_trace(traces, field_key(resolved, "jobs").json, scenario->job_replays.items[i].source,
                   scenario->job_replays.items[i].trace);
    for (size_t i = 0; i < scenario->fault_replays.count; i++)
        list_trace(traces, field_key(resolved, "events").json,
                   scenario->fault_replays.items[i].event, scenario->fault_replays.items[i].trace);
    json_auto_t *logged = logged_requests_in(resolved->json);
    for (size_t i = 0; i < json_array_size(logged); i++) {
        json_t *requests = json_array_get(logged, i);
        const char *key = field_spelling(requests, "trace");
        const char *path = json_string_value(json_object_get(requests, key));
        list_file(traces, path, hash_file(path));
        put(requests, key, json_integer((json_int_t)json_array_size(traces) - 1));
    }
    list_programs(traces, scenario, resolved->json);
    return traces;
}

static json_t *list_code(const struct code *code, size_t first, size_t end)
{
    json_t *list = checked(json_array());
    for (size_t i = first; i < end; i++)
        list_file(list, code->files.items[i].path, code->files.items[i].hash);
    return list;
}

static json_t *command_document(const struct code *code)
{
    if (!code->command)
        return json_null();
    struct short_text hash = show_hash(hash_bytes(0, code->command, strlen(code->command)));
    return checked(json_pack("{s:s, s:s, s:o}", "text", sanitize(code->command).text, "hash",
                             hash.text, "files",
                             list_code(code, code->plugin_count, code->files.count)));
}

json_t *inputs_document(const struct scenario *scenario, const struct code *code, bool exact)
{
    static const char *const apart[] = {"name", "note", "expect", "seed", "scheduler"};
    json_auto_t *resolved = scenario_resolved(scenario);
    const struct field root = field_root(resolved, NULL, NULL);
    json_t *traces = list_traces(scenario, &root);
    uint64_t scheduler = document_hash(0, field_key(&root, "scheduler").json);
    for (size_t i = 0; i < LENGTH(apart); i++)
        json_object_del(resolved, field_spelling(resolved, apart[i]));
    uint64_t rest = document_hash(0, resolved);
    return checked(json_pack("{s:s, s:s, s:o, s:o, s:o, s:b}", "scenario", show_hash(rest).text,
                             "scheduler", show_hash(scheduler).text, "traces", traces, "plugins",
                             list_code(code, 0, code->plugin_count), "policy_command",
                             command_document(code), "exact", exact));
}

/* The version alone would miss a built-in policy that someone is working on. */
static uint64_t hash_program(void)
{
    static uint64_t hash;
    if (!hash)
        hash = hash_bytes(hash_file("/proc/self/exe"), PODSIM_VERSION, strlen(PODSIM_VERSION));
    return hash;
}

uint64_t inputs_key(const json_t *inputs, uint64_t seed)
{
    return document_hash(hash_bytes(hash_program(), &seed, sizeof seed), inputs);
}
