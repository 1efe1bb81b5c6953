#include "sim/workload/fixed/fixed.h"

#include "sim/workload/base/step_runner.h"

#include <stdlib.h>

static bool read_spec(const struct workload_input *input, void **spec,
                      struct workload_traits *traits)
{
    struct random_time *duration = *spec = allocate(1, sizeof *duration);
    bool read = random_time_read(field_key(input->job, "duration"), duration);
    traits->is_random = duration->distribution != FIXED;
    return read;
}

static double draw_duration(const void *spec, struct rng_stream *stream)
{
    return random_time_draw(spec, stream);
}

static void *start(void *spec, const struct job_start *job, struct work_size *size,
                   struct podsim_error *err)
{
    (void)spec;
    (void)err;
    return step_runner_start_duration(job->duration_s, job, size);
}

const struct workload_type fixed_workload = {
    .key = "duration",
    .keys = (const char *const[]){"duration", NULL},
    .usage = "a duration",
    .read = read_spec,
    .destroy = free,
    .draw_duration = draw_duration,
    .start = start,
    .resume = step_runner_resume,
    .pause = step_runner_pause,
    .stop = step_runner_stop,
};
