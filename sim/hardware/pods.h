/* The pods of a fleet, and how the units in them are numbered. */
#ifndef SIM_HARDWARE_PODS_H
#define SIM_HARDWARE_PODS_H

#include "models/device_model.h"
#include "support/memory.h"

/* Each kind of unit is numbered on through the pods. A link's number is podsim_link of its chip's,
 * so not every number is a link. The kinds' own numbers seed the draws of faults, so new ones go
 * last. */
enum unit {
    UNIT_CHIP,
    UNIT_HOST,
    UNIT_CUBE,
    UNIT_POD,
    UNIT_OCS,
    UNIT_LINK,
    UNIT_DCN,
    UNIT_MACHINE, /* a host, or a part that schedulers see as a node of its own */
    UNITS,
};

/* NULL-terminated. */
extern const char *const unit_names[];

static inline bool is_made_of_chips(enum unit unit)
{
    return unit <= UNIT_POD || unit == UNIT_MACHINE;
}

enum billing { BILLING_RESERVED, BILLING_ON_DEMAND };

/* A pool, which is one entry of `pod`: so many pods, all alike. */
struct pod_kind {
    char *name; /* unique in the fleet */
    struct device_model *model;
    struct podsim_shape shape;
    enum fabric fabric;
    struct podsim_topology *wiring; /* of a healthy pod */
    struct podsim_shape host;       /* a host's block of chips */
    struct podsim_shape machine;    /* and a machine's */
    int count;
    enum billing billing;
    double from_s; /* its time in service */
    double to_s;
    double power_cap_w; /* of a pod; 0 for none */
    int power_limit;    /* as in podsim_pod */
    int each[UNITS];    /* how many a pod has */
    int first[UNITS];   /* the fleet's number for the kind's first */
};

struct pods {
    struct pod_kind *kinds;
    int kind_count;
    int total[UNITS];
};

/* Where a unit lies. */
struct unit_location {
    const struct pod_kind *kind;
    int pod;        /* in the fleet */
    int first_chip; /* of that pod */
    int number;     /* within the pod */
};

struct unit_location pods_find(const struct pods *pods, enum unit unit, int number);

/* The index in `kinds` of the pool that holds a unit, such as a pod or a chip. */
static inline int pods_pool_of(const struct pods *pods, enum unit unit, int number)
{
    return (int)(pods_find(pods, unit, number).kind - pods->kinds);
}

static inline int pool_chips(const struct pod_kind *pool)
{
    return pool->count * pool->each[UNIT_CHIP];
}

/* A bit for each pool that is paid for only while it is held. */
uint64_t pods_on_demand(const struct pods *pods);

/* The fleet's number for the cube that holds a chip, or -1. */
int pods_cube_of(const struct pods *pods, int chip);

/* The fleet's number for the host that holds a chip. */
int pods_host_of(const struct pods *pods, int chip);

/* How many such blocks cover one pod of a kind, counting partial ones. */
int pod_count_blocks(const struct pod_kind *kind, const struct podsim_shape *block);

/* The fleet's number for the optical switch that a link goes through, or -1. */
int pods_switch_of(const struct pods *pods, int link);

bool pods_have_link(const struct pods *pods, int link);

/* Appends the chips of a unit that is made of chips. */
void pods_list_chips(const struct pods *pods, enum unit unit, int number, struct int_list *chips);

/* Appends the links of a link or an optical switch, or all that touch a unit made of chips. Some
 * may come twice. */
void pods_list_links(const struct pods *pods, enum unit unit, int number, struct int_list *links);

#endif
