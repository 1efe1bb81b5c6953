#include "sim/cluster/fault_response.h"

#include <stdlib.h>

/* Jobs may leave the chip on the way, so each round looks afresh. */
static void interrupt_holders(const struct fault_response *response, int chip, enum log_kind how,
                              const char *cause)
{
    for (const struct holder *it = occupancy_holders(response->occupancy, chip); it;) {
        if (attempt_is_halted(it->holding->owner)) {
            it = it->next;
            continue;
        }
        jobs_interrupt(response->jobs, it->holding->owner, how,
                       show_format("chip %d %s", chip, cause).text);
        it = occupancy_holders(response->occupancy, chip);
    }
}

static void respond_to_chip(const struct fault_response *response, const struct chip_change *change)
{
    const struct chip *chip = &response->run->hardware->chips[change->chip];
    if (chip->failed)
        interrupt_holders(response, change->chip, LOG_BREAK, "failed");
    else if (chip->health < response->run->config.scheduling->move_below)
        interrupt_holders(response, change->chip, LOG_MOVE, "is below move_below in health");
    else if (chip->speed != change->before.speed)
        for (const struct holder *it = occupancy_holders(response->occupancy, change->chip); it;
             it = it->next)
            attempt_pause(it->holding->owner);
}

/* Looks at the `suspects`, a set of attempts, or at all if that is NULL. */
static void break_cut_jobs(const struct fault_response *response, const struct table *suspects)
{
    int count;
    const struct podsim_job *const *running =
        podsim_scheduler_running(response->run->scheduler, &count);
    LIST(struct attempt *) cut = {0};
    for (int i = 0; i < count; i++) {
        struct attempt *attempt = job_attempt_of(running[i]);
        if ((!suspects || table_find(suspects, &attempt, sizeof(void *))) &&
            attempt_is_cut(attempt))
            APPEND(cut, attempt);
    }
    for (size_t i = 0; i < cut.count; i++)
        jobs_interrupt(response->jobs, cut.items[i], LOG_BREAK, "failed links cut it in two");
    free(cut.items);
}

static void respond_to_links(const struct fault_response *response)
{
    const struct hardware *hardware = response->run->hardware;
    struct table suspects = {0};
    bool everywhere = hardware->dcn_changed && hardware->dcn.share == 0;
    for (size_t i = 0; i < hardware->changed_links.count; i++) {
        int link = hardware->changed_links.items[i];
        int chip = podsim_link_chip(link);
        bool failed = hardware->links[link].share == 0;
        everywhere |= failed && hardware_pod_of(hardware, chip)->parts;
        for (const struct holder *it = occupancy_holders(response->occupancy, chip); it;
             it = it->next) {
            attempt_retime_links(it->holding->owner);
            if (failed)
                *table_place(&suspects, &it->holding->owner, sizeof(void *)) = it->holding;
        }
    }
    for (size_t i = 0; i < response->links->all.count; i++)
        if (link_usage_is_affected(response->links->all.items[i]))
            attempt_retime_links(link_usage_owner(response->links->all.items[i]));
    if (suspects.count > 0 || everywhere)
        break_cut_jobs(response, everywhere ? NULL : &suspects);
    table_release(&suspects, NULL);
}

static void respond(const struct fault_response *response, enum log_kind kind,
                    const struct fault_spec *spec, const struct fault *fault)
{
    struct run_context *run = response->run;
    const struct hardware *hardware = run->hardware;
    const struct fault_record record = {*fault,
                                        (int)(spec - run->config.faults.specs),
                                        spec->name,
                                        hardware->faults.changed,
                                        hardware->faults.ended.items,
                                        hardware->faults.ended.count};
    run_emit(run, (struct log_record){kind, .fault = &record});
    /* All are counted before any job lets go of its chips. */
    for (size_t i = 0; i < hardware->changed_chips.count; i++) {
        const struct chip_change *change = &hardware->changed_chips.items[i];
        ledger_note_chip(&run->ledger, change,
                         occupancy_holders(response->occupancy, change->chip));
    }
    for (size_t i = 0; i < hardware->changed_chips.count; i++)
        respond_to_chip(response, &hardware->changed_chips.items[i]);
    if (hardware->changed_links.count > 0 || hardware->dcn_changed)
        respond_to_links(response);
    run->needs_scheduling = true;
}

static void on_fault(void *response, const struct fault_spec *spec, const struct fault *fault)
{
    respond(response, LOG_FAULT, spec, fault);
}

static void on_undo(void *response, const struct fault_spec *spec, const struct fault *fault)
{
    respond(response, LOG_UNDO, spec, fault);
}

static void on_grace_over(void *context, const struct fault_spec *spec, const struct fault *fault)
{
    (void)spec;
    const struct fault_response *response = context;
    struct int_list chips = {0};
    target_chips(response->run->config.pods, &fault->target, &chips);
    for (size_t i = 0; i < chips.count; i++)
        if (fault_state_holds(&response->run->hardware->faults, fault, chips.items[i]))
            interrupt_holders(response, chips.items[i], LOG_EVICT, "is drained");
    free(chips.items);
}

struct injector_hooks fault_response_hooks(struct fault_response *response)
{
    return (struct injector_hooks){response, on_fault, on_undo, on_grace_over};
}
