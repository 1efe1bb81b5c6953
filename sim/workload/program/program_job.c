#include "sim/workload/program/program_job.h"

#include "sim/plugin/catalog.h"
#include "sim/workload/base/likely_group.h"
#include "sim/workload/base/step_runner.h"
#include "sim/workload/program/partition_layout.h"
#include "sim/workload/program/program_keys.h"
#include "sim/workload/program/program_step.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>

enum { NAMED_KERNELS = 5 };

struct program_job {
    double steps;
    struct imported_program *program;
    struct program_settings settings;
};

// clang-format off
static const struct key_table keys = {KEY_ROWS(
    {STEPS_KEY, KEY_AT(struct program_job, steps), .is_required = true},
    {"program", "Work: your own program, which each step runs once. The path of its file, or an object.",
     KEY_OBJECT, .table = &program_keys, .also = SCHEMA([{"type": "string", "minLength": 1}])})};
// clang-format on

static bool import_program(const struct workload_input *input, struct field key,
                           const struct device_mesh *mesh, struct program_job *job)
{
    struct program_source source = {.chips = group_of_mesh(mesh)};
    bool is_object = json_is_object(key.json);
    struct field file = is_object ? field_key(&key, "file") : key;
    if ((!is_object ||
         (keys_check(key, &program_keys, IN_SCENARIO) && program_source_read(&key, &source))) &&
        field_require(file) && field_text(file, &source.path))
        job->program = input->read_program(input->context, key, &source);
    program_source_release(&source);
    int ranks = job->program ? job->program->summary.ranks : 0;
    return job->program &&
           (ranks == device_mesh_chips(mesh) ||
            field_fail(key, "%s is a program of %s, and the job asks for %s",
                       sanitize_path(source.path).text, show_counted(ranks, "rank").text,
                       show_counted(device_mesh_chips(mesh), "chip").text));
}

static char *warning_of(const struct program_summary *summary)
{
    const struct text_list *kernels = &summary->unknown_kernels;
    if (kernels->count == 0)
        return NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < kernels->count && i < NAMED_KERNELS; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", sanitize(kernels->items[i]).text);
    if (kernels->count > NAMED_KERNELS)
        g_string_append_printf(names, " and %zu more", kernels->count - NAMED_KERNELS);
    return format_text("its step is too short unless program.costs gives the cost of %s: %s",
                       kernels->count > 1 ? "these kernels" : "this kernel", names->str);
}

/* On the first device that it may get, which shows all that could be wrong on any. */
static bool check_step(const struct workload_input *input, struct field key,
                       const struct device_mesh *mesh, struct program_job *job,
                       struct workload_traits *traits)
{
    int kind = 0;
    while (kind + 1 < input->pods->kind_count && input->request->barred_kinds >> kind & 1)
        kind++;
    const struct job_chips chips = {input->pods->kinds[kind].model, *mesh};
    const struct step *step = program_step(job->program, &job->settings, &chips, key.err);
    if (!step)
        return field_blame(key);
    struct field algorithm = field_key(&key, "algorithm");
    bool is_used = false;
    for (int i = 0; i < step->count; i++) {
        const struct collective *collective = step->phases[i].streams->collective;
        is_used |= collective->algorithm != NULL;
        if (collective->algorithm && !collective_suits_job(input, collective, key.err))
            return field_blame(algorithm);
    }
    traits->uses =
        USES_FLOPS | USES_HBM | USES_TRAINING_PARAMETERS | (step->count > 0 ? USES_LINKS : 0);
    return is_used || !job->settings.algorithm ||
           field_fail(algorithm, "%s can do none of the program's collectives",
                      job->settings.algorithm->name);
}

static bool read_spec(const struct workload_input *input, void **spec,
                      struct workload_traits *traits)
{
    struct program_job *job = *spec = allocate(1, sizeof *job);
    struct field key = field_key(input->job, "program");
    if (input->request->need == PODSIM_NEED_MEMORY || input->min_slices > 0)
        return field_fail(key, "has a fixed number of ranks, so the job must ask for just so many "
                               "chips, and cannot be elastic");
    const struct device_mesh mesh = device_mesh_of(input->request, input->request->chips);
    const void *algorithm = NULL;
    if (!keys_store(input->job, &keys, ANY_PLACE, job) || !import_program(input, key, &mesh, job) ||
        !partition_layout_read(field_key(&key, "mesh"), &mesh, &job->settings.ranks) ||
        !catalog_choose(field_key(&key, "algorithm"), KIND_COLLECTIVE, &algorithm))
        return false;
    traits->algorithm = job->settings.algorithm = algorithm;
    traits->warning = warning_of(&job->program->summary);
    return check_step(input, key, &mesh, job, traits);
}

static void destroy(void *spec)
{
    free(((struct program_job *)spec)->settings.ranks.items);
    free(spec);
}

static const struct step *step_of(void *spec, const struct job_chips *chips,
                                  struct podsim_error *err)
{
    struct program_job *job = spec;
    if ((size_t)device_mesh_chips(&chips->mesh) == job->settings.ranks.count)
        return program_step(job->program, &job->settings, chips, err);
    podsim_fail(err, PODSIM_INVALID, "its program has %s, and it is given %s",
                show_counted(job->settings.ranks.count, "rank").text,
                show_counted(device_mesh_chips(&chips->mesh), "chip").text);
    return NULL;
}

static double step_count(const void *spec)
{
    return ((const struct program_job *)spec)->steps;
}

static void *start(void *spec, const struct job_start *job, struct work_size *size,
                   struct podsim_error *err)
{
    const struct step *step = step_of(spec, &job->chips, err);
    return step ? step_runner_start(step, step_count(spec), 1, job, size, err) : NULL;
}

const struct imported_program *program_of_workload(const struct workload *workload)
{
    return workload->type == &program_workload
               ? ((const struct program_job *)workload->spec)->program
               : NULL;
}

const struct workload_type program_workload = {
    .key = "program",
    .keys = &keys,
    .usage = "steps with program",
    .metrics = (const struct metric *const[]){&step_time_metric, NULL},
    .read = read_spec,
    .destroy = destroy,
    .step = step_of,
    .step_count = step_count,
    .start = start,
    .resume = step_runner_resume,
    .pause = step_runner_pause,
    .stop = step_runner_stop,
};
