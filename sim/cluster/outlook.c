#include "sim/cluster/outlook.h"

#include "sim/cluster/fleet.h"
#include "sim/cluster/rejection.h"

#include <math.h>

bool dry_run_open(const struct scenario *scenario, double time_s, struct dry_run *out,
                  struct podsim_error *err)
{
    *out = (struct dry_run){scenario, .cache.fork_server = fork_server_create(err)};
    if (!out->cache.fork_server)
        return false;
    out->pristine = hardware_create(scenario);
    if (isnan(time_s))
        return true;
    out->struck = hardware_create(scenario);
    return play_events(out->struck, time_s, err);
}

void dry_run_close(struct dry_run *dry_run)
{
    hardware_destroy(dry_run->struck);
    hardware_destroy(dry_run->pristine);
    fork_server_destroy(dry_run->cache.fork_server);
    cost_cache_release(&dry_run->cache);
    *dry_run = (struct dry_run){0};
}

static void survey(const struct hardware *hardware, const struct podsim_request *request,
                   const struct podsim_allocation *allocation, struct trial_placement *placed)
{
    struct placement placement = placement_open(hardware, request, allocation);
    placed->kind = placement.pod->kind;
    placed->chips = allocation->count;
    placed->healthy = placement_healthy_view(&placement);
    placed->current = placement_view(&placement);
    placed->is_broken = placement_is_cut(&placement);
    placed->speed = INFINITY;
    for (int rank = 0; rank < allocation->count; rank++) {
        const struct chip *chip = &hardware->chips[allocation->chips[rank]];
        placed->is_broken = placed->is_broken || chip->failed;
        if (chip->speed < placed->speed) {
            placed->speed = chip->speed;
            placed->slowest_chip = allocation->chips[rank];
        }
    }
    placement_release(&placement);
}

bool dry_run_place(const struct dry_run *dry_run, const struct job_template *job_template,
                   struct trial_placement *out, struct podsim_error *err)
{
    *out = (struct trial_placement){0};
    const struct podsim_request *request = job_template->request;
    if (!is_admitted(dry_run->pristine, job_template, &out->rejection) && job_template->train)
        request = job_template->train->request;
    struct podsim_allocation allocation = {0};
    bool sound = podsim_space_place(dry_run->pristine->space, request, &allocation, err);
    if (sound && allocation.count > 0) {
        survey(dry_run->struck ? dry_run->struck : dry_run->pristine, request, &allocation, out);
        out->save_every_s = checkpoint_interval(dry_run->scenario, &job_template->checkpoint,
                                                out->kind, out->chips);
    }
    podsim_allocation_release(&allocation);
    return sound;
}

void trial_placement_release(struct trial_placement *placed)
{
    network_view_release(&placed->healthy);
    network_view_release(&placed->current);
}
