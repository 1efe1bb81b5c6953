#include "sim/cluster/fault_response.h"

#include "sim/cluster/recovery.h"

#include <stdlib.h>

/* An attempt that a fault hits, and the first chip at which it does. */
struct hit {
    struct attempt *attempt;
    int chip;
};

/* Start from all zeroes. */
struct hits {
    LIST(struct hit) all;
    struct table seen;
};

static void add_holders(const struct fault_response *response, int chip, struct hits *hits)
{
    for (const struct holder *it = occupancy_holders(response->occupancy, chip); it;
         it = it->next) {
        struct attempt *attempt = it->holding->owner;
        if (hits->all.count > 0 && hits->all.items[hits->all.count - 1].attempt == attempt)
            continue;
        void **place = table_place(&hits->seen, &attempt, sizeof(void *));
        if (!*place)
            APPEND(hits->all, (struct hit){attempt, chip});
        *place = attempt;
    }
}

static void hits_release(struct hits *hits)
{
    free(hits->all.items);
    table_release(&hits->seen, NULL);
}

static bool holds_a_chip_of(const void *context, const struct podsim_request *slice,
                            const struct podsim_allocation *chips)
{
    (void)slice;
    const struct fault_response *response = context;
    for (int i = 0; i < chips->count; i++)
        if (fault_state_holds(&response->run->hardware->faults, response->fault, chips->chips[i]))
            return true;
    return false;
}

/* Releases the hits. */
static void interrupt_all(const struct fault_response *response, struct hits *hits,
                          enum log_kind how, const char *cause)
{
    struct interruption interruption = {how, .domain = DOMAIN_ANYTHING,
                                        .is_unforeseen = !fault_recurs(response->spec),
                                        holds_a_chip_of, response};
    if (how != LOG_EVICT && hits->all.count > 0)
        interruption.domain =
            failure_domain_of(response->run->config.pods, &response->fault->target);
    for (size_t i = 0; i < hits->all.count; i++) {
        interruption.reason = show_format("chip %d %s", hits->all.items[i].chip, cause);
        recovery_interrupt(hits->all.items[i].attempt, &interruption);
    }
    hits_release(hits);
}

/* Whether the fault that has just begun stops the jobs on its chips, or corrupts them. */
static bool hits_holders(const struct fault_response *response)
{
    const struct fault *fault = response->fault;
    return fault->kind == FAULT_FAIL || fault->kind == FAULT_CORRUPT ||
           (fault->kind == FAULT_HEALTH &&
            fault->value < response->run->config.scheduling->move_below);
}

static void hit_holders(const struct fault_response *response)
{
    const struct hardware *hardware = response->run->hardware;
    const struct fault *fault = response->fault;
    struct hits hits = {0};
    for (size_t i = 0; i < hardware->changed_chips.count; i++)
        add_holders(response, hardware->changed_chips.items[i].chip, &hits);
    if (fault->kind == FAULT_CORRUPT) {
        for (size_t i = 0; i < hits.all.count; i++)
            recovery_corrupt(hits.all.items[i].attempt, hits.all.items[i].chip, fault->value);
        hits_release(&hits);
    } else if (fault->kind == FAULT_FAIL) {
        recovery_lose_copies(response->jobs, fault);
        interrupt_all(response, &hits, LOG_BREAK, "failed");
    } else {
        interrupt_all(response, &hits, LOG_MOVE, "is below move_below in health");
    }
}

static void retime_holders(const struct fault_response *response, const struct chip_change *change)
{
    bool changes_speed = response->run->hardware->chips[change->chip].speed != change->before.speed;
    bool changes_notice =
        response->fault->kind == FAULT_DRAIN || response->fault->kind == FAULT_REPAIR;
    for (const struct holder *it = occupancy_holders(response->occupancy, change->chip); it;
         it = it->next) {
        if (changes_speed)
            attempt_pause(it->holding->owner);
        if (changes_notice)
            attempt_note_drain(it->holding->owner);
    }
}

static bool is_disconnected(const void *context, const struct podsim_request *slice,
                            const struct podsim_allocation *chips)
{
    struct placement placement = placement_open(context, slice, chips);
    bool is_so = placement_failed_vital_link(&placement) >= 0 || placement_is_cut(&placement);
    placement_release(&placement);
    return is_so;
}

static void break_if_disconnected(const struct fault_response *response, struct attempt *attempt)
{
    const struct hardware *hardware = response->run->hardware;
    const struct placement *placement = attempt_placement(attempt);
    struct interruption interruption = {LOG_BREAK, .domain = DOMAIN_CHIP,
                                        .is_unforeseen = !fault_recurs(response->spec),
                                        is_disconnected, hardware};
    int link = placement_failed_vital_link(placement);
    if (link >= 0) {
        interruption.reason =
            show_format("%s failed", show_target(&(struct target){UNIT_LINK, link, 1, 1}).text);
    } else if (hardware->dcn.share == 0 && placement_needs_network(placement)) {
        interruption.reason = show_format("the data-centre network failed");
        interruption.takes = NULL;
    } else if (placement_is_cut(placement)) {
        interruption.reason = show_format("failed links or chips cut it in two");
        interruption.is_unforeseen = true;
    } else {
        return;
    }
    recovery_interrupt(attempt, &interruption);
}

static bool has_cut_a_pod(const struct hardware *hardware)
{
    for (size_t i = 0; i < hardware->rerouted_pods.count; i++)
        if (hardware->pods[hardware->rerouted_pods.items[i]].connectivity.parts)
            return true;
    return false;
}

/* `over_failures` is the set of attempts that hold a link that has just failed. */
static void break_disconnected_jobs(const struct fault_response *response,
                                    const struct table *over_failures)
{
    const struct hardware *hardware = response->run->hardware;
    bool network_failed = hardware->dcn_changed && hardware->dcn.share == 0;
    bool is_cut = has_cut_a_pod(hardware);
    if (over_failures->count == 0 && !network_failed && !is_cut)
        return;
    int count;
    const struct podsim_job *const *running =
        podsim_scheduler_running(response->run->scheduler, &count);
    LIST(struct attempt *) suspects = {0};
    for (int i = 0; i < count; i++) {
        struct attempt *attempt = job_attempt_of(running[i]);
        if (recovery_is_exposed(attempt) &&
            (network_failed || (is_cut && running[i]->request->need != PODSIM_NEED_SLICE) ||
             table_find(over_failures, &attempt, sizeof(void *))))
            APPEND(suspects, attempt);
    }
    for (size_t i = 0; i < suspects.count; i++)
        break_if_disconnected(response, suspects.items[i]);
    free(suspects.items);
}

static void respond_to_links(const struct fault_response *response)
{
    const struct hardware *hardware = response->run->hardware;
    struct table over_failures = {0};
    for (size_t i = 0; i < hardware->changed_links.count; i++) {
        int link = hardware->changed_links.items[i];
        for (const struct holder *it =
                 occupancy_holders(response->occupancy, podsim_link_chip(link));
             it; it = it->next) {
            attempt_retime_links(it->holding->owner);
            if (hardware->links[link].share == 0)
                *table_place(&over_failures, &it->holding->owner, sizeof(void *)) = it->holding;
        }
    }
    for (size_t i = 0; i < response->links->all.count; i++)
        if (link_usage_is_affected(response->links->all.items[i]))
            attempt_retime_links(link_usage_owner(response->links->all.items[i]));
    break_disconnected_jobs(response, &over_failures);
    table_release(&over_failures, NULL);
}

static void respond(struct fault_response *response, enum log_kind kind,
                    const struct fault_spec *spec, const struct fault *fault)
{
    response->spec = spec;
    response->fault = fault;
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
    if (kind == LOG_FAULT && hits_holders(response))
        hit_holders(response);
    for (size_t i = 0; i < hardware->changed_chips.count; i++)
        retime_holders(response, &hardware->changed_chips.items[i]);
    if (hardware->changed_links.count > 0 || hardware->dcn_changed ||
        hardware->rerouted_pods.count > 0)
        respond_to_links(response);
    if (hardware->dcn_changed)
        services_note_network(response->services);
    if (fault->kind == FAULT_ABSENT)
        jobs_review_waits(response->jobs);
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
    struct fault_response *response = context;
    response->spec = spec;
    response->fault = fault;
    struct hits hits = {0};
    struct int_list chips = {0};
    target_chips(response->run->config.pods, &fault->target, &chips);
    for (size_t i = 0; i < chips.count; i++)
        if (fault_state_holds(&response->run->hardware->faults, fault, chips.items[i]))
            add_holders(response, chips.items[i], &hits);
    free(chips.items);
    recovery_lose_copies(response->jobs, fault);
    interrupt_all(response, &hits, LOG_EVICT,
                  fault->kind == FAULT_ABSENT ? "is retired" : "is drained");
}

struct injector_hooks fault_response_hooks(struct fault_response *response)
{
    return (struct injector_hooks){response, on_fault, on_undo, on_grace_over};
}
