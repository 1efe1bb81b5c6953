/* Submits each source's jobs when they are due. */
#include "sim/cluster/fleet.h"

#include <math.h>

/* Gaps, variants and durations are drawn apart, so that changing one leaves the others alone. */
enum { GAPS, VARIANTS, DURATIONS, STREAMS };

struct arrivals {
    struct fleet *fleet;
    const struct job_source *source;
    struct rng_stream streams[STREAMS];
    long long serial;
    struct event next;
};

static const struct job_template *draw_template(const struct job_source *source,
                                                struct rng_stream *stream)
{
    double total = 0;
    for (int i = 0; i < source->template_count; i++)
        total += source->job_templates[i].weight;
    double left = rng_stream_uniform(stream) * total;
    const struct job_template *chosen = source->job_templates;
    for (int i = 0; i < source->template_count && left >= 0; i++) {
        left -= source->job_templates[i].weight;
        if (source->job_templates[i].weight > 0)
            chosen = &source->job_templates[i];
    }
    return chosen;
}

static void submit(struct arrivals *arrivals)
{
    struct fleet *fleet = arrivals->fleet;
    if (fleet->outcome->jobs.count == MAX_JOBS) {
        podsim_fail(fleet->err, PODSIM_INVALID, "there are more jobs than the limit of %s",
                    show_count(MAX_JOBS).text);
        fleet_fail(fleet, NULL);
        return;
    }
    const struct job_source *source = arrivals->source;
    const struct trace_job *logged =
        source->trace ? &source->trace->jobs.items[arrivals->serial] : NULL;
    const struct job_template *job_template =
        logged ? &source->job_templates[logged->class]
               : draw_template(source, &arrivals->streams[VARIANTS]);
    struct job_record *record = allocate(1, sizeof *record);
    *record = (struct job_record){
        .source = source,
        .job_template = job_template,
        .serial = arrivals->serial++,
        .row = (int)fleet->outcome->jobs.count,
        .submit_s = fleet_now(fleet),
        .first_start_s = NAN,
        .finish_s = NAN,
        .undisturbed_s = NAN,
        .estimate_s = NAN,
        .step_s = NAN,
        .reason = "",
    };
    APPEND(fleet->outcome->jobs, record);
    job_submit(fleet, record,
               logged ? logged->duration_s
                      : random_time_draw(&job_template->duration, &arrivals->streams[DURATIONS]));
}

static double next_time(struct arrivals *arrivals)
{
    const struct job_source *source = arrivals->source;
    if (source->trace)
        return source->submit_s + source->trace->jobs.items[arrivals->serial].submit_s;
    if (source->gap.distribution == FIXED)
        return source->submit_s + (double)arrivals->serial * source->gap.scale_s;
    return fleet_now(arrivals->fleet) + random_time_draw(&source->gap, &arrivals->streams[GAPS]);
}

static void arrive(void *context)
{
    struct arrivals *arrivals = context;
    const struct job_source *source = arrivals->source;
    struct fleet *fleet = arrivals->fleet;
    if (arrivals->serial != source->count)
        submit(arrivals);
    if (arrivals->serial == source->count) {
        fleet->sources_left--;
        return;
    }
    event_schedule(&fleet->queue, &arrivals->next, next_time(arrivals));
}

void arrivals_start(struct fleet *fleet)
{
    const struct scenario *scenario = fleet->scenario;
    fleet->sources_left = scenario->sources.count;
    fleet->arrivals = allocate(scenario->sources.count, sizeof *fleet->arrivals);
    for (size_t i = 0; i < scenario->sources.count; i++) {
        struct arrivals *arrivals = &fleet->arrivals[i];
        *arrivals = (struct arrivals){fleet, &scenario->sources.items[i],
                                      .next = {arrive, arrivals, PRIORITY_ARRIVALS, .order = i}};
        for (int stream = 0; stream < STREAMS; stream++)
            arrivals->streams[stream] =
                rng_stream_open(scenario->seed, arrivals->source->key, stream);
        event_schedule(&fleet->queue, &arrivals->next, arrivals->source->submit_s);
    }
}
