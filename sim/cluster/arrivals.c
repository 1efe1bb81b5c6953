#include "sim/cluster/arrivals.h"

/* Gaps, templates and durations are drawn apart, so that changing one leaves the others alone. */
enum { GAPS, TEMPLATES, DURATIONS, STREAMS };

struct source_state {
    struct arrivals *arrivals;
    const struct job_source *source;
    struct rng_stream streams[STREAMS];
    long long serial;
    double stream_s;     /* of its last arrival, on the clock of its rate profile */
    double total_weight; /* of its templates */
    struct event next;
};

struct arrivals {
    struct run_context *run;
    struct services *services;
    size_t sources_left;
    struct source_state sources[];
};

static double total_weight(const struct job_source *source)
{
    double total = 0;
    for (int i = 0; i < source->template_count; i++)
        total += source->job_templates[i].weight;
    return total;
}

static const struct job_template *draw_template(struct source_state *state)
{
    const struct job_source *source = state->source;
    double left = rng_stream_uniform(&state->streams[TEMPLATES]) * state->total_weight;
    const struct job_template *chosen = source->job_templates;
    for (int i = 0; i < source->template_count && left >= 0; i++) {
        left -= source->job_templates[i].weight;
        if (source->job_templates[i].weight > 0)
            chosen = &source->job_templates[i];
    }
    return chosen;
}

static double draw_duration(const struct workload *workload, struct rng_stream *stream)
{
    return workload->type->draw_duration ? workload->type->draw_duration(workload->spec, stream)
                                         : NAN;
}

static void submit(struct source_state *state)
{
    const struct job_source *source = state->source;
    const struct trace_job *logged =
        source->logged_jobs ? &source->logged_jobs[state->serial] : NULL;
    const struct job_template *job_template =
        logged ? &source->job_templates[logged->class] : draw_template(state);
    struct jobs *jobs = state->arrivals->services->jobs;
    struct job_record *record = jobs_add_record(jobs, source, job_template, state->serial++);
    if (record)
        jobs_submit(jobs, record,
                    logged ? logged->duration_s
                           : draw_duration(job_template->workload, &state->streams[DURATIONS]),
                    NULL);
}

static double profiled_time(struct source_state *state)
{
    const struct job_source *source = state->source;
    if (state->serial == 0 || source->gap.distribution == FIXED)
        state->stream_s = rate_profile_stream_s(source->profile, source->submit_s) +
                          (double)state->serial * source->gap.scale_s;
    else
        state->stream_s += random_time_draw(&source->gap, &state->streams[GAPS]);
    return fmax(rate_profile_run_s(source->profile, state->stream_s), source->submit_s);
}

static double next_time(struct source_state *state)
{
    const struct job_source *source = state->source;
    if (source->profile)
        return profiled_time(state);
    if (source->logged_jobs)
        return source->submit_s + source->logged_jobs[state->serial].submit_s;
    if (source->gap.distribution == FIXED)
        return source->submit_s + (double)state->serial * source->gap.scale_s;
    return run_now(state->arrivals->run) + random_time_draw(&source->gap, &state->streams[GAPS]);
}

static void arrive(void *context)
{
    struct source_state *state = context;
    if (is_service(state->source)) {
        services_open(state->arrivals->services, state->source);
        state->serial++;
    } else if (state->serial != state->source->count) {
        submit(state);
    }
    double time_s = state->serial == state->source->count ? INFINITY : next_time(state);
    if (isinf(time_s))
        state->arrivals->sources_left--;
    else
        event_schedule(&state->arrivals->run->events, &state->next, time_s);
}

struct arrivals *arrivals_start(struct services *services)
{
    struct run_context *run = services->run;
    size_t count = run->config.source_count;
    struct arrivals *arrivals = allocate(1, sizeof *arrivals + count * sizeof *arrivals->sources);
    *arrivals = (struct arrivals){run, services, count};
    for (size_t i = 0; i < count; i++) {
        struct source_state *state = &arrivals->sources[i];
        *state = (struct source_state){arrivals, &run->config.sources[i],
                                       .total_weight = total_weight(&run->config.sources[i]),
                                       .next = {arrive, state, PRIORITY_ARRIVALS, .order = i}};
        for (int stream = 0; stream < STREAMS; stream++)
            state->streams[stream] = rng_stream_open(run->config.seed, state->source->key, stream);
        event_schedule(&run->events, &state->next,
                       state->source->profile ? profiled_time(state) : state->source->submit_s);
    }
    return arrivals;
}

bool arrivals_remain(const struct arrivals *arrivals)
{
    return arrivals->sources_left > 0 || arrivals->services->running > 0;
}
