#include "analysis/study/shell.h"
#include "cli/common/bundle.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "cli/schema/scenario_schema.h"
#include "support/atomic_file.h"
#include "support/columns.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Hidden, so that *.json matches only scenarios. Each release writes its own. */
#define SCHEMA_PATH ".podsim/scenario-" PODSIM_VERSION ".schema.json"

enum { LISTED_NOTE_SIZE = 92 };

static void list_as_json(const struct bundled_examples *examples)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < examples->count; i++)
        json_array_append_new(list, json_pack("{s:s, s:s}", "name", examples->items[i].name, "note",
                                              examples->items[i].note));
    print_document(json_pack("{s:o}", "examples", list));
}

static void list_as_table(const struct bundled_examples *examples)
{
    struct columns table = {0};
    for (size_t i = 0; i < examples->count; i++) {
        char start[LISTED_NOTE_SIZE];
        copy_printable(start, sizeof start, examples->items[i].note);
        ROW(&table, STYLE_PLAIN, examples->items[i].name, start);
    }
    columns_print(&table, stdout);
}

static bool list(const struct arguments *arguments, const struct bundled_examples *examples,
                 struct podsim_error *err)
{
    if (arguments->operands.count > 0 || option_given(arguments, "out") ||
        option_given(arguments, "force"))
        return podsim_fail(err, PODSIM_INVALID,
                           "--list writes nothing, so it takes no example, --out or --force");
    if (option_given(arguments, "json"))
        list_as_json(examples);
    else
        list_as_table(examples);
    return true;
}

struct output {
    const char *folder; /* NULL for the current one */
    bool replaces;
    struct atomic_files files;
    json_t *written; /* the paths, with the scenario's first */
    json_t *kept;
    struct podsim_error *err;
};

static json_t *path_of(const struct output *output, const char *name)
{
    char *path = path_within(output->folder, name);
    json_t *text = checked(json_string_nocheck(path));
    free(path);
    return text;
}

/* Notes the file as one to write or to keep. A link that leads nowhere is the user's too. */
static bool should_write(struct output *output, const char *name)
{
    json_t *path = path_of(output, name);
    struct stat status;
    bool writes = output->replaces || lstat(json_string_value(path), &status) != 0;
    json_array_append_new(writes ? output->written : output->kept, path);
    return writes;
}

static const char *path_at(const json_t *paths, size_t index)
{
    return json_string_value(json_array_get(paths, index));
}

static bool add_scenario(struct output *output, const struct bundled_example *example)
{
    if (!should_write(output, example->file_name))
        return podsim_fail(output->err, PODSIM_INVALID,
                           "%s exists; name another folder with --out, or replace it with --force",
                           sanitize_path(path_at(output->kept, 0)).text);
    FILE *stream =
        atomic_files_add(&output->files, output->folder, example->file_name, output->err);
    if (stream)
        fprintf(stream, "{\n  \"$schema\": \"" SCHEMA_PATH "\",%s",
                strchr(example->file->bytes, '{') + 1);
    return stream;
}

static bool add_file(struct output *output, const char *name, const char *bytes, size_t size)
{
    if (!should_write(output, name))
        return true;
    FILE *stream = atomic_files_add(&output->files, output->folder, name, output->err);
    if (stream)
        fwrite(bytes, 1, size, stream);
    return stream;
}

static bool write_files(struct output *output, const struct bundled_examples *examples,
                        const struct bundled_example *example)
{
    bool added = add_scenario(output, example);
    for (const struct bundled_file *file = bundled_files; added && file->path; file++) {
        const char *name = bundle_companion(examples, example, file);
        added = !name || add_file(output, name, file->bytes, file->size);
    }
    size_t length;
    char *schema = scenario_schema_text(&length);
    added = added && add_file(output, SCHEMA_PATH, schema, length);
    free(schema);
    if (added)
        return atomic_files_commit(&output->files, output->err);
    atomic_files_discard(&output->files);
    return false;
}

static void print_paths(const struct output *output)
{
    for (size_t i = 0; i < json_array_size(output->written); i++)
        printf("Wrote %s\n", sanitize_path(path_at(output->written, i)).text);
    for (size_t i = 0; i < json_array_size(output->kept); i++)
        printf("Kept %s, which was there\n", sanitize_path(path_at(output->kept, i)).text);
    fputs("\nTry: podsim run", stdout);
    g_autoptr(GString) path = g_string_new(NULL);
    shell_append_word(path, sanitize_path(path_at(output->written, 0)).text);
    fputs(path->str, stdout);
    puts("\n`podsim init --list` shows the other examples.");
}

static bool write_example(const struct arguments *arguments,
                          const struct bundled_examples *examples, struct podsim_error *err)
{
    const struct bundled_example *example = bundle_find(
        examples, arguments->operands.count > 0 ? arguments->operands.items[0] : "starter", err);
    if (!example)
        return false;

    struct output output = {option_value(arguments, "out"), option_given(arguments, "force"),
                            .written = checked(json_array()), .kept = checked(json_array()),
                            .err = err};
    bool wrote = write_files(&output, examples, example);
    if (wrote && option_given(arguments, "json"))
        print_document(json_pack("{s:s, s:O, s:O, s:O}", "example", example->name, "scenario",
                                 json_array_get(output.written, 0), "written", output.written,
                                 "kept", output.kept));
    else if (wrote)
        print_paths(&output);
    json_decref(output.written);
    json_decref(output.kept);
    return wrote;
}

static enum exit_status init(const struct arguments *arguments, struct podsim_error *err)
{
    struct bundled_examples examples = bundle_examples();
    bool done = option_given(arguments, "list") ? list(arguments, &examples, err)
                                                : write_example(arguments, &examples, err);
    bundle_release(&examples);
    return exit_status_of(done, err);
}

static const struct option options[] = {
    {"list", .help = "show the examples, and write nothing"},
    {"out", "DIR", .help = "write into this folder, not the current one"},
    {"force", .help = "replace files that are there"},
    {0},
};

const struct command init_command = {
    .name = "init",
    .usage = "[EXAMPLE] [OPTIONS]",
    .summary = "Write a starter scenario, or a bundled example",
    .description =
        "With it come the files that it needs, and a JSON Schema in .podsim/ from which\n"
        "an editor completes and explains the keys.\n",
    .max_operands = 1,
    .takes_names = true,
    .options = options,
    .examples = {{"init", "write starter.json"},
                 {"init --list", "see what else there is"},
                 {"init studies/capacity --out planning", "write planning/capacity.json"}},
    .run = init,
};
