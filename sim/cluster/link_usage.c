#include "sim/cluster/link_usage.h"

#include <stdlib.h>

struct contention {
    struct link_usage *with;
    bool on_channels; /* and not only on pods' uplinks */
};

struct link_usage {
    struct link_users *users;
    size_t place; /* among them */
    struct link_user user;
    struct playback *playback;

    struct network_view view;
    bool is_stale;     /* links have changed since the view was made */
    bool is_as_opened; /* its view is still the healthy one, and no playback needs it */
    bool is_damaged;
    bool reaches_out;
    /* Both in the fleet's numbers. */
    struct footprint healthy_footprint; /* of a job that is not isolated */
    struct footprint footprint;         /* of an isolated job, filled in only when needed */
    LIST(struct contention) contentions;

    double progress;
    bool awaits_group; /* between the two rounds */
    bool is_costly;
};

bool check_uses_links(const struct job_template *job_template, struct podsim_error *err)
{
    return job_template->workload->traits.uses & USES_LINKS ||
           podsim_fail(err, PODSIM_INTERNAL, "its workload communicates without USES_LINKS");
}

void *link_usage_owner(const struct link_usage *usage)
{
    return usage->user.owner;
}

void *link_usage_contender(const struct link_usage *usage, size_t index)
{
    return usage && index < usage->contentions.count
               ? usage->contentions.items[index].with->user.owner
               : NULL;
}

void link_usage_mark_stale(struct link_usage *usage)
{
    usage->is_stale = true;
}

bool link_usage_is_costly(const struct link_usage *usage)
{
    return usage->is_costly;
}

static bool uses_pod_links(const struct link_usage *usage)
{
    return usage->view.chips.count > 0;
}

static const struct footprint *footprint_of(struct link_usage *usage)
{
    if (!uses_pod_links(usage) && usage->footprint.channels.count == 0)
        placement_fill_footprint(usage->user.placement, &usage->footprint);
    return &usage->footprint;
}

static bool share_an_uplink(const struct link_usage *a, const struct link_usage *b)
{
    const struct int_list *first = &a->view.island_pods;
    const struct int_list *second = &b->view.island_pods;
    for (size_t i = 0; i < first->count; i++)
        for (size_t j = 0; j < second->count; j++)
            if (first->items[i] == second->items[j])
                return true;
    return false;
}

static bool share_a_channel(struct link_usage *a, struct link_usage *b)
{
    bool may =
        uses_pod_links(a) || uses_pod_links(b) || (a->user.shares_chips && b->user.shares_chips);
    return may && footprints_overlap(footprint_of(a), footprint_of(b));
}

static void find_contenders(struct link_usage *usage)
{
    struct link_users *users = usage->users;
    /* Jobs that keep to links of their own can meet only those that do not. */
    usage->reaches_out =
        uses_pod_links(usage) || usage->view.island_pods.count > 0 || usage->user.shares_chips;
    users->reaching_out += usage->reaches_out;
    /* Playbacks meet on the engine's links by themselves. */
    for (size_t i = 0; !usage->playback && users->reaching_out && i < users->all.count; i++) {
        struct link_usage *other = users->all.items[i];
        if (other == usage)
            continue;
        bool on_channels = share_a_channel(usage, other);
        if (on_channels || share_an_uplink(usage, other)) {
            APPEND(usage->contentions, (struct contention){other, on_channels});
            APPEND(other->contentions, (struct contention){usage, on_channels});
        }
    }
}

static void leave_contenders(struct link_usage *usage)
{
    for (size_t i = 0; i < usage->contentions.count; i++) {
        struct link_usage *other = usage->contentions.items[i].with;
        size_t kept = 0;
        for (size_t j = 0; j < other->contentions.count; j++)
            if (other->contentions.items[j].with != usage)
                other->contentions.items[kept++] = other->contentions.items[j];
        other->contentions.count = kept;
    }
    usage->contentions.count = 0;
    usage->users->reaching_out -= usage->reaches_out;
    usage->reaches_out = false;
}

/* Takes over `view`. */
static bool set_view(struct link_usage *usage, struct network_view view, struct podsim_error *err)
{
    const struct placement *placement = usage->user.placement;
    network_view_release(&usage->view);
    usage->view = view;
    usage->footprint.channels.count = 0;
    if (!comm_timer_time_step(usage->users->run->timer, &view, usage->user.timing,
                              &usage->footprint, err))
        return false;

    sort_unique(&usage->footprint.channels);
    int first = podsim_channel(pod_first_link(placement->pod), false);
    for (size_t i = 0; i < usage->footprint.channels.count; i++)
        usage->footprint.channels.items[i] += first;
    if (usage->playback) {
        placement_number_links(placement, &usage->view);
        playback_set_view(usage->playback, network_view_copy(&usage->view));
    }
    return true;
}

struct link_usage *link_usage_open(struct link_users *users, struct link_user user,
                                   struct playback_hooks hooks, struct playback **playback,
                                   struct podsim_error *err)
{
    struct link_usage *usage = allocate(1, sizeof *usage);
    *usage = (struct link_usage){users, users->all.count, user, .is_stale = true};
    APPEND(users->all, usage);
    if (!set_view(usage, placement_healthy_view(user.placement), err)) {
        link_usage_close(usage);
        return NULL;
    }
    for (size_t i = 0; i < usage->footprint.channels.count; i++)
        APPEND(usage->healthy_footprint.channels, usage->footprint.channels.items[i]);
    if (users->run->options->exact)
        usage->playback = playback_create(users->run->timer, user.timing, hooks);
    usage->is_as_opened = !usage->playback;
    *playback = usage->playback;
    return usage;
}

void link_usage_close(struct link_usage *usage)
{
    if (!usage)
        return;
    leave_contenders(usage);
    struct link_usage *last = usage->users->all.items[--usage->users->all.count];
    usage->users->all.items[usage->place] = last;
    last->place = usage->place;

    playback_destroy(usage->playback);
    network_view_release(&usage->view);
    free(usage->healthy_footprint.channels.items);
    free(usage->footprint.channels.items);
    free(usage->contentions.items);
    free(usage);
}

static bool crosses(const struct link_usage *usage, int link)
{
    return footprint_crosses(&usage->footprint, link) ||
           footprint_crosses(&usage->healthy_footprint, link);
}

bool link_usage_is_affected(const struct link_usage *usage)
{
    const struct hardware *hardware = usage->users->run->hardware;
    if (hardware->dcn_changed && usage->view.spec.islands > 1)
        return true;
    if (!uses_pod_links(usage))
        return false;
    for (size_t i = 0; i < hardware->changed_links.count; i++)
        if (crosses(usage, hardware->changed_links.items[i]))
            return true;
    const struct pod *pod = usage->user.placement->pod;
    for (size_t i = 0; i < pod->connectivity.changed.count; i++) {
        int link = pod->connectivity.changed.items[i];
        bool may_shorten_detour =
            usage->is_damaged && connectivity_carries(&pod->connectivity, link);
        if (may_shorten_detour || crosses(usage, pod_first_link(pod) + link))
            return true;
    }
    return false;
}

static bool refresh(struct link_usage *usage, struct podsim_error *err)
{
    const struct placement *placement = usage->user.placement;
    usage->is_stale = false;
    leave_contenders(usage);
    /* Faults that its routes avoid are left out, so that the answer is one already known. */
    usage->is_damaged =
        placement->is_isolated ||
        hardware_impairs_any(placement->hardware, placement->pod, &usage->healthy_footprint);
    struct network_view view =
        usage->is_damaged ? placement_view(placement) : placement_healthy_view(placement);
    /* Most jobs start on healthy links, for which they have just been timed. */
    if (usage->is_as_opened && view.impairments.count == 0 && view.spec.islands <= 1)
        network_view_release(&view);
    else if (!set_view(usage, view, err))
        return false;
    usage->is_as_opened = false;
    find_contenders(usage);
    return true;
}

bool link_usage_time_alone(struct link_usage *usage, double speed, double progress, bool contends,
                           struct podsim_error *err)
{
    if (usage->is_stale && !refresh(usage, err))
        return false;
    if (speed > 0 && !step_timing_set_speed(usage->user.timing, speed, err))
        return false;
    usage->progress = progress;
    usage->awaits_group = contends;
    usage->is_costly = false;
    return true;
}

static int by_arrival(const void *a, const void *b)
{
    uint64_t first = (*(struct link_usage *const *)a)->user.arrival;
    uint64_t second = (*(struct link_usage *const *)b)->user.arrival;
    return (first > second) - (first < second);
}

static struct contender contender_of(struct link_usage *usage)
{
    struct contender contender = {&usage->view, true, usage->user.timing, usage->progress};
    for (size_t i = 0; i < usage->contentions.count; i++)
        if (usage->contentions.items[i].on_channels)
            contender.shares_only_uplinks = false;
    /* The fleet's numbers would only keep like groups apart in the cache. */
    if (!contender.shares_only_uplinks)
        placement_number_links(usage->user.placement, &usage->view);
    return contender;
}

/* Its contention group is itself, its contenders, their contenders, and so on. */
bool link_usage_time_shared(struct link_usage *usage, struct podsim_error *err)
{
    bool contends = usage->awaits_group && usage->contentions.count > 0;
    usage->awaits_group = false;
    if (!contends)
        return true;
    LIST(struct link_usage *) group = {0};
    APPEND(group, usage);
    for (size_t i = 0; i < group.count; i++) {
        for (size_t j = 0; j < group.items[i]->contentions.count; j++) {
            struct link_usage *other = group.items[i]->contentions.items[j].with;
            if (other->awaits_group)
                APPEND(group, other);
            other->awaits_group = false;
        }
    }
    qsort(group.items, group.count, sizeof(struct link_usage *), by_arrival);

    struct contender *contenders = allocate(group.count, sizeof *contenders);
    for (size_t i = 0; i < group.count; i++)
        contenders[i] = contender_of(group.items[i]);
    bool is_costly = false;
    bool timed =
        group.count == 1 || comm_timer_time_contention(usage->users->run->timer, contenders,
                                                       group.count, &is_costly, err);
    for (size_t i = 0; i < group.count; i++)
        group.items[i]->is_costly = is_costly;
    free(contenders);
    free(group.items);
    return timed;
}
