#include "sim/cluster/reasons.h"

#include "sim/plugin/catalog.h"
#include "support/byte_buffer.h"

#include <glib.h>
#include <stdlib.h>

static const char *const wait_reasons[] = {
    [PODSIM_WAIT_ITS_TURN] = "queue: other jobs are ahead of it",
    [PODSIM_WAIT_FOR_CHIPS] = "capacity: too few chips are free",
    [PODSIM_WAIT_FOR_SHAPE] = "fragmentation: enough chips are free, but not in the shape it needs",
    [PODSIM_WAIT_FOR_OWN_CHIPS] = "capacity: the chips it names are taken, down or cut apart",
    [PODSIM_WAIT_ON_RESERVATION] = "reservation: starting now would delay an earlier job",
    [PODSIM_WAIT_ON_POLICY] = "policy: the queue policy holds it back",
    [PODSIM_WAIT_FOR_QUOTA] = "quota: its team may not hold so many more chips",
    [PODSIM_WAIT_FOR_POWER] = "power: with its chips busy, the pod would pass its power cap",
};

static bool lacks_only_links(const struct hardware *hardware, const struct podsim_request *request)
{
    bool has_had_failures =
        hardware->faults.effects[ON_LINKS] || hardware->dcn.impaired ||
        (hardware->faults.effects[ON_CHIPS] && request->need != PODSIM_NEED_SLICE);
    return has_had_failures && podsim_space_has_room(hardware->space, request) &&
           !podsim_space_fits(hardware->space, request);
}

static bool has_pool_in_service(const struct run_context *run, uint64_t pools)
{
    for (; pools; pools &= pools - 1) {
        const struct pod_kind *pool = &run->config.pods->kinds[__builtin_ctzll(pools)];
        if (run_now(run) >= pool->from_s && run_now(run) < pool->to_s)
            return true;
    }
    return false;
}

const char *wait_reason(const struct run_context *run, const struct podsim_job *entry)
{
    if (!(entry->pools & ~entry->request->barred_pools))
        return "burst: it has only pools on demand, and burst_after has not passed";
    if (run->ledger.chips[CHIP_ABSENT] > 0 && !has_pool_in_service(run, entry->pools))
        return "capacity: none of its pools is in service";
    if (entry->wait == PODSIM_WAIT_FOR_SHAPE && lacks_only_links(run->hardware, entry->request))
        return "links: enough chips are free, but failed links or chips keep them apart";
    return wait_reasons[entry->wait];
}

/* NULL unless a user's own policy or placement is why the job never starts. */
static const char *own_policy_reason(const struct run_context *run, const struct podsim_job *job)
{
    const struct scheduling *set = run->config.scheduling;
    bool was_not_placed =
        job->wait == PODSIM_WAIT_FOR_SHAPE && catalog_user_algorithm(set->placement);
    if (!(was_not_placed || catalog_user_algorithm(set->queue)) ||
        !podsim_space_fits(run->hardware->space, job->request))
        return NULL;
    return outcome_text(run->outcome, "policy: %s leaves it waiting, though there is room",
                        was_not_placed ? set->placement->name : set->queue->name);
}

const char *never_started_reason(const struct run_context *run, const struct podsim_job *entry)
{
    bool stuck = run->outcome->end_reason == END_STUCK;
    const char *own = stuck ? own_policy_reason(run, entry) : NULL;
    if (own)
        return own;
    const int *unheld = run->ledger.unheld;
    const char *reason = wait_reason(run, entry);
    if (!stuck || entry->wait == PODSIM_WAIT_ITS_TURN ||
        unheld[CHIP_DOWN] + unheld[CHIP_DRAINED] == 0)
        return reason;
    return outcome_text(run->outcome,
                        "%s; %d of the fleet's chips are down or too unhealthy, and %d drained",
                        reason, unheld[CHIP_DOWN], unheld[CHIP_DRAINED]);
}

char *start_reason(const struct scheduling *scheduling, const struct podsim_job *entry,
                   const struct job_record *overtaken)
{
    const char *chooser = entry->request->need == PODSIM_NEED_SLICE ? scheduling->placement->name
                                                                    : scheduling->selection->name;
    if (!podsim_allocation_was_placed(&entry->allocation))
        chooser = scheduling->queue->name;
    return g_strconcat(scheduling->queue->name, overtaken ? ": goes ahead of " : ": its turn",
                       overtaken ? job_name(overtaken).text : "", "; chips by ",
                       entry->request->need == PODSIM_NEED_THESE ? "name" : chooser, NULL);
}

struct chip_list {
    struct byte_buffer text;
    int first; /* of the run that is not yet written */
    int count;
};

static void write_run(struct chip_list *list, char separator)
{
    char run[2 * sizeof "2147483647"];
    char *end = put_whole(run, list->first);
    if (list->count > 1) {
        *end = '-';
        end = put_whole(end + 1, list->first + list->count - 1);
    }
    *end++ = separator;
    byte_buffer_put(&list->text, run, end - run);
}

static void add_run(void *context, int first, int count)
{
    struct chip_list *list = context;
    if (list->count > 0 && first != list->first + list->count) {
        write_run(list, ' ');
        list->count = 0;
    }
    list->first = first - list->count;
    list->count += count;
}

char *show_chips(const struct podsim_allocation *allocation, const struct podsim_space *space)
{
    struct chip_list list = {0};
    list.text.bytes = reserve(NULL, &list.text.capacity, 256, 1); /* enough for most */
    podsim_allocation_visit(allocation, space, add_run, &list);
    write_run(&list, '\0');
    g_autofree unsigned char *roomy = list.text.bytes;
    return duplicate(roomy, list.text.size, 1);
}
