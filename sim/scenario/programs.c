#include "sim/scenario/programs.h"

#include "sim/program/import.h"
#include "sim/scenario/entries.h"

#include <glib.h>
#include <stdlib.h>

/* By all that decides how it is read. */
static size_t number_of(struct scenario *scenario, struct field key,
                        const struct program_source *source)
{
    const int *size = source->chips.shape.size;
    g_autofree char *settings = json_dumps(key.json, JSON_ENCODE_ANY | JSON_COMPACT);
    g_autofree char *text =
        format_text("%d %d %d %d %d %s", source->chips.islands, source->chips.shape.axes, size[0],
                    size[1], size[2], (char *)checked(settings));
    return table_number(&scenario->program_numbers, text, strlen(text), scenario->programs.count);
}

struct imported_program *read_program(void *context, struct field key,
                                      const struct program_source *source)
{
    struct scenario *scenario = context;
    size_t number = number_of(scenario, key, source);
    if (number < scenario->programs.count)
        return scenario->programs.items[number];
    g_autofree char *path = path_beside(key, source->path);
    g_autofree char *groups = source->groups_path ? path_beside(key, source->groups_path) : NULL;
    struct program_source found = *source;
    found.path = path;
    found.groups_path = groups;
    struct imported_program *program = program_import(&found, key.err);
    if (!program) {
        field_blame(key);
        return NULL;
    }
    APPEND(scenario->programs, program);
    for (size_t i = 0; i < program->summary.files.count; i++)
        APPEND(scenario->named_files, duplicate_text(program->summary.files.items[i]));
    return program;
}

void release_programs(struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->programs.count; i++)
        imported_program_destroy(scenario->programs.items[i]);
    free((void *)scenario->programs.items);
    table_release(&scenario->program_numbers, free);
}

static void visit_path(json_t *object, const char *key, path_visitor *visit, const void *context)
{
    const char *spelling = json_is_object(object) ? field_spelling(object, key) : NULL;
    if (spelling && json_is_string(json_object_get(object, spelling)))
        visit(context, object, spelling);
}

static void visit_job(struct field job, path_visitor *visit, const void *context)
{
    visit_path(job.json, "program", visit, context);
    visit_path(field_key(&job, "program").json, "file", visit, context);
    visit_path(field_key(&job, "program").json, "groups", visit, context);
    struct field mix = field_key(&job, "mix");
    for (size_t i = 0; i < json_array_size(mix.json); i++)
        visit_job(field_item(&mix, i), visit, context);
}

void visit_program_paths(json_t *document, path_visitor *visit, const void *context)
{
    struct field root = field_root(document, NULL, NULL);
    struct field jobs = field_key(&root, "jobs");
    visit_job(field_key(&root, "defaults"), visit, context);
    for (size_t i = 0; i < json_array_size(jobs.json); i++)
        visit_job(field_item(&jobs, i), visit, context);
}
