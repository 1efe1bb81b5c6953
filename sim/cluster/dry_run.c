#include "sim/cluster/dry_run.h"

#include "sim/cluster/rejection.h"
#include "sim/hardware/placement.h"

#include <stdlib.h>

bool dry_run_open(struct cluster_config config, double time_s, struct dry_run *out,
                  struct podsim_error *err)
{
    *out = (struct dry_run){config, .timer = comm_timer_create(false, err)};
    if (!out->timer)
        return false;
    out->empty = cluster_hardware(&config);
    if (isnan(time_s))
        return true;
    out->faulted = cluster_hardware(&config);
    return inject_until(config.faults, out->faulted, time_s, err);
}

void dry_run_close(struct dry_run *dry_run)
{
    hardware_destroy(dry_run->faulted);
    hardware_destroy(dry_run->empty);
    comm_timer_destroy(dry_run->timer);
    *dry_run = (struct dry_run){0};
}

/* A job that is not isolated has its whole pod in view, with links that it may never use. */
static void find_weakest_link(const struct placement *placement, struct trial_placement *placed)
{
    placed->weakest_link = -1;
    placed->weakest_share = 1;
    struct footprint own = {0};
    if (placement->is_isolated && placed->current.impairments.count > 0)
        placement_fill_footprint(placement, &own);
    for (size_t i = 0; i < own.channels.count; i++) {
        int link = podsim_channel_link(own.channels.items[i]);
        const struct link *state = hardware_impairment(placement->hardware, link);
        if (state && state->share < placed->weakest_share) {
            placed->weakest_link = link;
            placed->weakest_share = state->share;
        }
    }
    free(own.channels.items);
}

static void describe(const struct hardware *hardware, const struct podsim_request *request,
                     const struct podsim_allocation *allocation, struct trial_placement *placed)
{
    struct placement placement = placement_open(hardware, request, allocation);
    placed->kind = placement.pod->kind;
    placed->chips = allocation->count;
    placed->healthy = placement_healthy_view(&placement);
    placed->current = placement_view(&placement);
    placed->is_broken =
        placement_is_cut(&placement) || placement_failed_vital_link(&placement) >= 0;
    find_weakest_link(&placement, placed);
    placed->speed = INFINITY;
    placed->rank_speeds = allocate(allocation->count, sizeof *placed->rank_speeds);
    for (int rank = 0; rank < allocation->count; rank++) {
        const struct chip *chip = &hardware->chips[allocation->chips[rank]];
        placed->is_broken = placed->is_broken || chip->failed;
        placed->rank_speeds[rank] = chip->speed;
        if (chip->speed < placed->speed) {
            placed->speed = chip->speed;
            placed->slowest_chip = allocation->chips[rank];
        }
    }
    placement_release(&placement);
}

static double first_interval_s(const struct dry_run *dry_run,
                               const struct job_template *job_template,
                               const struct podsim_request *request,
                               const struct podsim_allocation *allocation,
                               struct checkpoint_times times)
{
    struct checkpoint_planner planner = {.config = &dry_run->config};
    struct placement placement = placement_open(dry_run->empty, request, allocation);
    checkpoint_choose_interval(&planner, job_template, checkpoint_most_durable(job_template),
                               &placement, &times);
    placement_release(&placement);
    checkpoint_planner_release(&planner);
    return times.every_s;
}

bool dry_run_place(const struct dry_run *dry_run, const struct job_template *job_template,
                   struct trial_placement *out, struct podsim_error *err)
{
    *out = (struct trial_placement){0};
    const struct podsim_request *request =
        is_admitted(dry_run->empty, job_template, job_template->request, &out->rejection)
            ? job_template->request
            : job_template->any_memory;
    struct podsim_allocation allocation = {0};
    bool sound = podsim_space_place(dry_run->empty->space, request, &allocation, err);
    if (sound && allocation.count > 0)
        describe(dry_run->faulted ? dry_run->faulted : dry_run->empty, request, &allocation, out);
    const struct checkpoint_spec *tier = checkpoint_most_durable(job_template);
    out->checkpoint = checkpoint_times_of(&dry_run->config, tier, out->kind, out->chips);
    if (out->kind && tier->automatic)
        out->checkpoint.every_s =
            first_interval_s(dry_run, job_template, request, &allocation, out->checkpoint);
    podsim_allocation_release(&allocation);
    return sound;
}

void trial_placement_release(struct trial_placement *placed)
{
    network_view_release(&placed->healthy);
    network_view_release(&placed->current);
    free(placed->rank_speeds);
}

static struct chip_view view_of(const struct hardware *hardware, int chip)
{
    const struct pod *pod = hardware_pod_of(hardware, chip);
    struct chip_view view = {*podsim_roster_state(pod->roster, chip - pod->first_chip),
                             hardware->chips[chip].availability == CHIP_USABLE};
    if (hardware->chips[chip].availability == CHIP_DRAINED ||
        hardware->chips[chip].availability == CHIP_ABSENT)
        view.state.status = PODSIM_CHIP_OFFLINE;
    return view;
}

bool view_chips_at(struct cluster_config config, double time_s, struct chip_view *chips,
                   struct podsim_error *err)
{
    struct hardware *hardware = cluster_hardware(&config);
    bool injected = inject_until(config.faults, hardware, time_s, err);
    for (int chip = 0; chip < config.pods->total[UNIT_CHIP]; chip++)
        chips[chip] = view_of(hardware, chip);
    hardware_destroy(hardware);
    return injected;
}
