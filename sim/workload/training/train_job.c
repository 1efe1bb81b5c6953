#include "sim/workload/training/train_job.h"

#include "sim/workload/base/step_runner.h"
#include "sim/workload/training/memory.h"
#include "sim/workload/training/memory_advice.h"
#include "sim/workload/training/step_graph.h"
#include "sim/workload/training/train_read.h"

#include <stdlib.h>

// clang-format off
static const struct key_table keys = {KEY_ROWS(
    {STEPS_KEY, KEY_AT(struct train_job, steps)},
    {"train", "Work: training a transformer, for so many steps or tokens.", KEY_OBJECT,
     .table = &train_keys})};
// clang-format on

static bool read_spec(const struct workload_input *input, void **spec,
                      struct workload_traits *traits)
{
    struct train_job *job = *spec = allocate(1, sizeof *job);
    struct field train = field_key(input->job, "train");
    job->gives_remat = field_key(&train, "remat").json;
    return keys_store(input->job, &keys, ANY_PLACE, job) &&
           training_read(input, &job->training, &job->steps, traits);
}

static void destroy(void *spec)
{
    struct train_job *job = spec;
    table_release(&job->known_steps, step_destroy);
    transformer_release(&job->training.model);
    free(job);
}

static bool fits(const void *spec, const struct job_chips *chips, struct podsim_error *why)
{
    const struct training *training = &((const struct train_job *)spec)->training;
    struct sharding sharding;
    if (!sharding_find(training, &chips->mesh, &sharding, why))
        return false;
    if (memory_use_of(training, &sharding).total <= (double)chips->device->hbm)
        return true;
    if (why)
        explain_lack_of_memory(training, &chips->mesh, chips->device, why);
    return false;
}

static const struct step *step_of(void *spec, const struct job_chips *chips,
                                  struct podsim_error *err)
{
    struct train_job *job = spec;
    const struct device_mesh *mesh = &chips->mesh;
    const int *size = mesh->shape.size;
    const uint64_t key[] = {(uintptr_t)chips->device, size[0],      size[1],       size[2],
                            mesh->shape.axes,         mesh->slices, mesh->is_slice};
    void **place = table_place(&job->known_steps, key, sizeof key);
    struct sharding sharding;
    if (!*place && sharding_find(&job->training, mesh, &sharding, err)) {
        const struct step step = training_step(&job->training, &sharding, chips->device);
        *place = duplicate(&step, 1, sizeof step);
    }
    return *place;
}

static double step_count(const void *spec)
{
    return ((const struct train_job *)spec)->steps;
}

static void *start(void *spec, const struct job_start *job, struct work_size *size,
                   struct podsim_error *err)
{
    const struct step *step = step_of(spec, &job->chips, err);
    return step ? step_runner_start(step, step_count(spec), 1, job, size, err) : NULL;
}

const struct workload_type training_workload = {
    .key = "train",
    .keys = &keys,
    .usage = "train, with steps or its tokens",
    .fills_slice = true,
    .metrics = (const struct metric *const[]){&step_time_metric, NULL},
    .read = read_spec,
    .destroy = destroy,
    .fits = fits,
    .step = step_of,
    .step_count = step_count,
    .start = start,
    .resume = step_runner_resume,
    .pause = step_runner_pause,
    .stop = step_runner_stop,
};
