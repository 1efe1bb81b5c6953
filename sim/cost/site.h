/* Where a job's ranks lie, and the state of the links there: all that its collectives' times depend
 * on. A site can be sent to a probe, and serves as a key for remembering the answer. */
#ifndef SIM_COST_SITE_H
#define SIM_COST_SITE_H

#include "sim/cost/shift.h"
#include "support/memory.h"
#include "support/parcel.h"

/* A link that is not as it was built. */
struct impairment {
    long link;
    double share; /* of its bandwidth; 0 when it has failed */
    double traffic_bytes_per_s;
};

/* Start from all zeroes. */
struct site {
    struct podsim_topology_spec spec;
    double memory_bytes_per_s;
    double launch_overhead_s;
    struct int_list chips; /* of each rank; empty when the ranks are all the chips in order */
    LIST(struct impairment) impairments; /* by ascending link */
    double network_traffic_bytes_per_s;  /* on every link to the network */

    /* Set only when islands in different pods contend for their pods' ways out. */
    struct int_list island_pods;
    double uplink_bytes_per_s;

    /* Set only when jobs are played together: how the fleet numbers the site's links. They are
     * either listed, or in order from `first_fleet_link`. */
    struct int_list fleet_links;
    int first_fleet_link;
};

/* A healthy one, whose ranks are all the chips in order. */
struct site site_of_all_chips(const struct podsim_topology_spec *spec, double memory_bytes_per_s,
                              double launch_overhead_s);

void site_pack(const struct site *site, struct parcel *parcel);
struct site site_unpack(struct parcel *parcel);
struct site site_copy(const struct site *site);
void site_release(struct site *site);

void site_sort_impairments(struct site *site);

/* NULL for a link in good order. */
const struct impairment *site_impairment(const struct site *site, int link);

int site_fleet_link(const struct site *site, int link);

/* The site's links, impaired as they are. */
struct podsim_topology *site_topology(const struct site *site, struct podsim_error *err);

/* Moves the chips of a site without impairments toward the origin, and returns the way back. */
struct shift site_move_chips_home(struct site *site);

/* Moves the impairments of a whole torus to a standard place, which like faults share, by multiples
 * of `grain`. Returns whether any moved. */
bool site_move_impairments_home(struct site *site, struct shift grain);

#endif
