#include "sim/cluster/services.h"

#include "support/sanitize.h"

#include <stdlib.h>

struct hosted_service {
    struct services *services;
    const struct job_source *source;
    const struct service_type *type;
    struct service_host host;
    void *state;
    long long submitted;
};

static void *submit(void *context, enum replica_role role, void *replica)
{
    struct hosted_service *service = context;
    struct jobs *jobs = service->services->jobs;
    struct job_record *record = jobs_add_record(
        jobs, service->source, &service->source->job_templates[role], service->submitted++);
    return record ? jobs_submit(jobs, record, NAN, replica) : NULL;
}

static void retire(void *context, void *job)
{
    (void)context;
    jobs_retire(job);
}

static void note_end(void *context)
{
    ((struct hosted_service *)context)->services->running--;
}

static void fail(void *context, const char *cause)
{
    const struct hosted_service *service = context;
    struct run_context *run = service->services->run;
    if (!run->failed)
        podsim_fail(run->err, PODSIM_INVALID, "job %s: %s", sanitize(service->source->name).text,
                    cause);
    run_fail(run, NULL);
}

static void note_network(const struct hosted_service *service)
{
    const struct link *dcn = &service->services->run->hardware->dcn;
    service->type->note_network(service->state,
                                (struct network_state){dcn->share, dcn->traffic_bytes_per_s});
}

void services_open(struct services *services, const struct job_source *source)
{
    struct run_context *run = services->run;
    const struct workload *workload = source->job_templates->workload;
    struct hosted_service *service = allocate(1, sizeof *service);
    *service =
        (struct hosted_service){services, source, workload->type->service,
                                .host = {&run->events,
                                         run->config.seed,
                                         source->key,
                                         run->config.source_count + 2 * services->all.count,
                                         run->options->exact,
                                         service,
                                         submit,
                                         retire,
                                         note_end,
                                         fail,
                                         run->options->details ? &run->outcome->series : NULL,
                                         {"service", .name = source->name}}};
    APPEND(services->all, service);
    services->running++;
    service->state = service->type->open(workload->spec, &service->host);
    note_network(service);
}

void services_note_network(const struct services *services)
{
    for (size_t i = 0; i < services->all.count; i++)
        note_network(services->all.items[i]);
}

void services_close(const struct services *services)
{
    for (size_t i = 0; i < services->all.count; i++) {
        const struct hosted_service *service = services->all.items[i];
        APPEND(services->run->outcome->services,
               (struct service_outcome){service->source, service->type->close(service->state)});
    }
}

void services_release(struct services *services)
{
    for (size_t i = 0; i < services->all.count; i++) {
        services->all.items[i]->type->destroy(services->all.items[i]->state);
        free(services->all.items[i]);
    }
    free(services->all.items);
}
