#include "sim/hardware/hardware.h"

#include <math.h>
#include <stdlib.h>

/* The slices of one job may lie in pods that are listed apart, if those are alike. */
static int first_like(const struct pods *pods, const struct pod_kind *kind)
{
    const struct pod_kind *first = pods->kinds;
    while (first != kind && (first->fabric != kind->fabric ||
                             !json_equal(first->model->document, kind->model->document)))
        first++;
    return (int)(first - pods->kinds);
}

static void open_pod(struct hardware *hardware, int index)
{
    const struct pods *pods = &hardware->scenario->pods;
    struct whereabouts where = pods_find(pods, UNIT_POD, index);
    const struct pod_kind *kind = where.kind;
    struct pod *pod = &hardware->pods[index];
    *pod = (struct pod){
        .kind = kind,
        .first_chip = where.first_chip,
        .topology = checked(podsim_topology_create(podsim_topology_spec(kind->wiring), NULL)),
        .roster = checked(podsim_roster_create(kind->each[UNIT_CHIP], kind->model->hbm, NULL)),
    };
    pod->router = checked(podsim_router_create(pod->topology, NULL));
    hardware->views[index] = (struct podsim_pod){
        .topology = pod->topology,
        .roster = pod->roster,
        .host = kind->host,
        .optical = kind->fabric == FABRIC_OCS,
        .kind = first_like(pods, kind),
    };
}

struct hardware *hardware_create(const struct scenario *scenario)
{
    const int *total = scenario->pods.total;
    const struct scheduling *scheduling = &scenario->scheduling;
    struct hardware *hardware = allocate(1, sizeof *hardware);
    hardware->scenario = scenario;
    hardware->pods = allocate(total[UNIT_POD], sizeof *hardware->pods);
    hardware->views = allocate(total[UNIT_POD], sizeof *hardware->views);
    for (int pod = 0; pod < total[UNIT_POD]; pod++)
        open_pod(hardware, pod);
    hardware->fleet = (struct podsim_fleet){hardware->views, total[UNIT_POD], scheduling->selection,
                                            scheduling->placement, .sharing = scheduling->sharing};
    hardware->space = checked(podsim_space_create(&hardware->fleet, NULL));
    hardware->chips = allocate(total[UNIT_CHIP], sizeof *hardware->chips);
    for (int chip = 0; chip < total[UNIT_CHIP]; chip++)
        hardware->chips[chip] = (struct chip){.health = 1, .speed = 1};
    hardware->dcn.share = 1;
    return hardware;
}

void hardware_destroy(struct hardware *hardware)
{
    if (!hardware)
        return;
    const int *total = hardware->scenario->pods.total;
    podsim_space_destroy(hardware->space);
    for (struct pod *pod = hardware->pods; pod < hardware->pods + total[UNIT_POD]; pod++) {
        podsim_router_destroy(pod->router);
        podsim_roster_destroy(pod->roster);
        podsim_topology_destroy(pod->topology);
        free(pod->parts);
    }
    for (int chip = 0; chip < total[UNIT_CHIP]; chip++)
        effects_clear(&hardware->chips[chip].effects);
    for (int link = 0; hardware->links && link < total[UNIT_LINK]; link++)
        effects_clear(&hardware->links[link].effects);
    effects_clear(&hardware->dcn.effects);
    free(hardware->pods);
    free(hardware->views);
    free(hardware->chips);
    free(hardware->links);
    free(hardware->changed_chips.items);
    free(hardware->changed_links.items);
    free(hardware->struck.items);
    free(hardware->slow_chips.items);
    free(hardware);
}

struct pod *hardware_pod_of(const struct hardware *hardware, int chip)
{
    return &hardware->pods[podsim_space_pod_of(hardware->space, chip)];
}

bool hardware_impairs_any(const struct hardware *hardware, const struct footprint *footprint)
{
    for (size_t i = 0; i < footprint->count; i++) {
        int link = podsim_channel_link(footprint->items[i].channel);
        if (hardware_impairment(hardware, link) ||
            (podsim_link_port(link) == PODSIM_PORT_NETWORK && hardware->dcn.impaired))
            return true;
    }
    return false;
}

/* Tells the pod's roster, and returns whether selection could take the chip. */
static bool record_chip(const struct hardware *hardware, int number)
{
    const struct chip *chip = &hardware->chips[number];
    const struct pod *pod = hardware_pod_of(hardware, number);
    double status =
        fmax(effects_value(chip->effects, FAULT_STATUS), chip->failed ? PODSIM_CHIP_ERROR : 0);
    podsim_roster_record(pod->roster, number - pod->first_chip,
                         (struct podsim_chip_state){
                             .status = (enum podsim_chip_status)status,
                             .health = chip->health,
                             .load = effects_value(chip->effects, FAULT_LOAD) + chip->shared_load,
                             .power_w = effects_value(chip->effects, FAULT_POWER),
                         });
    return podsim_roster_usable(pod->roster, number - pod->first_chip);
}

void hardware_add_shared_load(struct hardware *hardware, int chip, double load)
{
    /* Rounding must not leave a trace once the last job is gone. */
    double *shared = &hardware->chips[chip].shared_load;
    *shared = *shared + load > 1e-14 ? *shared + load : 0;
    record_chip(hardware, chip);
}

/* For a chip that has just become slow, or stopped being so. */
static void list_if_slow(struct hardware *hardware, int number)
{
    struct int_list *slow = &hardware->slow_chips;
    struct chip *chip = &hardware->chips[number];
    if (chip->speed < 1) {
        chip->slow_place = (int)slow->count;
        APPEND(*slow, number);
        return;
    }
    int last = slow->items[--slow->count];
    slow->items[chip->slow_place] = last;
    hardware->chips[last].slow_place = chip->slow_place;
}

static void refresh_chip(struct hardware *hardware, int number)
{
    struct chip *chip = &hardware->chips[number];
    const struct chip before = *chip;
    chip->failed = effects_value(chip->effects, FAULT_FAIL) > 0;
    chip->health = effects_value(chip->effects, FAULT_HEALTH);
    chip->speed = chip->health * (1 - effects_value(chip->effects, FAULT_LOAD));
    chip->availability = effects_value(chip->effects, FAULT_DRAIN) > 0 ? CHIP_DRAINED : CHIP_USABLE;
    /* A job that was moved off a chip must not be put straight back on it. */
    if (!record_chip(hardware, number) || chip->health < hardware->scenario->scheduling.move_below)
        chip->availability = CHIP_DOWN;

    if ((chip->speed < 1) != (before.speed < 1))
        list_if_slow(hardware, number);
    podsim_space_set_usable(hardware->space, number, chip->availability == CHIP_USABLE);
    APPEND(hardware->changed_chips, (struct chip_change){number, before});
}

/* Returns whether anything changed. */
static bool read_link(struct link *link)
{
    const struct link before = *link;
    link->share = effects_value(link->effects, FAULT_FAIL) > 0
                      ? 0
                      : effects_value(link->effects, FAULT_DEGRADE);
    link->traffic_bytes_per_s = link->share > 0 ? effects_value(link->effects, FAULT_TRAFFIC) : 0;
    link->impaired = link->share < 1 || link->traffic_bytes_per_s > 0;
    return link->share != (before.impaired ? before.share : 1) ||
           link->traffic_bytes_per_s != before.traffic_bytes_per_s;
}

/* Placement needs to know only whether a link works. */
static void record_link(struct pod *pod, int link, bool works)
{
    if (works == (podsim_topology_link(pod->topology, link).status == PODSIM_LINK_ACTIVE))
        return;
    if (!podsim_topology_degrade(pod->topology, link, works ? 1 : 0, NULL))
        checked(NULL);
    int end = podsim_channel_end(pod->topology, podsim_channel(link, false));
    struct podsim_route detour;
    pod->may_be_cut = pod->may_be_cut || pod->parts ||
                      (!works && (end < 0 || !podsim_route(pod->router, podsim_link_chip(link), end,
                                                           &detour, NULL)));
}

static void record_fleet_link(const struct hardware *hardware, int number)
{
    struct pod *pod = hardware_pod_of(hardware, podsim_link_chip(number));
    const struct link *link = hardware_impairment(hardware, number);
    bool network_is_down =
        podsim_link_port(number) == PODSIM_PORT_NETWORK && hardware->dcn.share == 0;
    int own = number - podsim_link(pod->first_chip, PODSIM_PORT_X);
    if (podsim_topology_has_link(pod->topology, own))
        record_link(pod, own, !network_is_down && !(link && link->share == 0));
}

static void refresh_link(struct hardware *hardware, int number)
{
    struct link *link = &hardware->links[number];
    bool was_impaired = link->impaired;
    bool had_failed = link->impaired && link->share == 0;
    if (!read_link(link))
        return;
    hardware->routes_changed |= had_failed != (link->share == 0);
    hardware_pod_of(hardware, podsim_link_chip(number))->impaired_links +=
        link->impaired - was_impaired;
    record_fleet_link(hardware, number);
    APPEND(hardware->changed_links, number);
}

static void refresh_dcn(struct hardware *hardware)
{
    hardware->dcn_changed = read_link(&hardware->dcn);
    if (hardware->fleet.network_failed == (hardware->dcn.share == 0))
        return;
    hardware->fleet.network_failed = hardware->dcn.share == 0;
    for (int chip = 0; chip < hardware->scenario->pods.total[UNIT_CHIP]; chip++)
        record_fleet_link(hardware, podsim_link(chip, PODSIM_PORT_NETWORK));
}

static void find_cuts(struct hardware *hardware)
{
    for (int index = 0; index < hardware->fleet.pod_count; index++) {
        struct pod *pod = &hardware->pods[index];
        if (!pod->may_be_cut)
            continue;
        pod->may_be_cut = false;
        free(pod->parts);
        pod->parts = allocate(pod->kind->each[UNIT_CHIP], sizeof(int));
        int count = 0;
        if (!podsim_topology_partition(pod->topology, pod->parts, &count, NULL))
            checked(NULL);
        if (count == 1) {
            free(pod->parts);
            pod->parts = NULL;
        }
        hardware->views[index].parts = pod->parts;
    }
}

struct edit {
    enum { ADD, UNDO, IMPROVE } how;
    enum fault_kind kind;
    double value;
    uint64_t occurrence;
};

static void edit_effects(struct effect **list, const struct edit *edit)
{
    if (edit->how == UNDO)
        effects_undo(list, edit->occurrence);
    else if (edit->how == ADD || edit->kind == FAULT_REPAIR ||
             is_worse(edit->kind, effects_value(*list, edit->kind), edit->value))
        effects_add(list, edit->kind, edit->value, edit->occurrence);
}

static struct link *all_links(struct hardware *hardware)
{
    if (!hardware->links)
        hardware->links = allocate(hardware->scenario->pods.total[UNIT_LINK], sizeof(struct link));
    return hardware->links;
}

/* On a unit made of chips, degrade and traffic strike its links. A repair mends both. */
static void edit_target(struct hardware *hardware, const struct target *target, struct edit edit)
{
    const struct pods *pods = &hardware->scenario->pods;
    struct int_list *struck = &hardware->struck;
    hardware->changed_chips.count = 0;
    hardware->changed_links.count = 0;
    hardware->dcn_changed = false;
    hardware->routes_changed = false;

    bool only_links =
        !is_made_of_chips(target->unit) || edit.kind == FAULT_DEGRADE || edit.kind == FAULT_TRAFFIC;
    if (!only_links) {
        target_chips(pods, target, struck);
        for (size_t i = 0; i < struck->count; i++) {
            edit_effects(&hardware->chips[struck->items[i]].effects, &edit);
            refresh_chip(hardware, struck->items[i]);
        }
    }
    if (target->unit == UNIT_DCN) {
        edit_effects(&hardware->dcn.effects, &edit);
        refresh_dcn(hardware);
    } else if (only_links || (edit.kind == FAULT_REPAIR && hardware->links)) {
        target_links(pods, target, struck);
        for (size_t i = 0; i < struck->count; i++) {
            edit_effects(&all_links(hardware)[struck->items[i]].effects, &edit);
            refresh_link(hardware, struck->items[i]);
        }
    }
    if (hardware->changed_links.count > 0 || hardware->dcn_changed)
        find_cuts(hardware);
}

void hardware_inject(struct hardware *hardware, const struct target *target, enum fault_kind kind,
                     double value, uint64_t occurrence)
{
    edit_target(hardware, target, (struct edit){ADD, kind, value, occurrence});
}

void hardware_undo(struct hardware *hardware, const struct target *target, enum fault_kind kind,
                   uint64_t occurrence)
{
    edit_target(hardware, target, (struct edit){UNDO, kind, 0, occurrence});
}

void hardware_improve(struct hardware *hardware, const struct target *target, enum fault_kind kind,
                      double value)
{
    edit_target(hardware, target, (struct edit){IMPROVE, kind, value, LASTING});
}

/* Returns whether there were any. */
static bool copy_lasting(struct effect **copy, const struct effect *list)
{
    for (; list; list = list->next)
        if (list->occurrence & LASTING)
            effects_add(copy, list->kind, list->value, LASTING);
    return *copy;
}

struct hardware *hardware_at_rest(const struct hardware *hardware)
{
    const int *total = hardware->scenario->pods.total;
    struct hardware *rest = hardware_create(hardware->scenario);
    for (int chip = 0; chip < total[UNIT_CHIP]; chip++)
        if (copy_lasting(&rest->chips[chip].effects, hardware->chips[chip].effects))
            refresh_chip(rest, chip);
    for (int link = 0; hardware->links && link < total[UNIT_LINK]; link++)
        if (copy_lasting(&all_links(rest)[link].effects, hardware->links[link].effects))
            refresh_link(rest, link);
    copy_lasting(&rest->dcn.effects, hardware->dcn.effects);
    refresh_dcn(rest);
    find_cuts(rest);
    return rest;
}
