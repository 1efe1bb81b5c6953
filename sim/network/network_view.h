/* Where a job's ranks lie, and the state of the links there: all that its collectives' times depend
 * on. A view can be sent to a subsimulation, and serves as a key for remembering the answer. */
#ifndef SIM_NETWORK_NETWORK_VIEW_H
#define SIM_NETWORK_NETWORK_VIEW_H

#include "collective/estimate.h"
#include "sim/network/shift.h"
#include "support/byte_buffer.h"
#include "support/memory.h"

/* A link that is not as it was built. */
struct impairment {
    long link;
    double share; /* of its bandwidth; 0 when it has failed */
    double traffic_bytes_per_s;
};

/* Start from all zeroes. */
struct network_view {
    struct podsim_topology_spec spec;
    double memory_bytes_per_s;
    double launch_overhead_s;
    struct int_list chips; /* of each rank; empty when the ranks are all the chips in order */
    int team_size;         /* unless 0, `chips` lists teams of so many, and may have a chip twice */
    LIST(struct impairment) impairments; /* by ascending link */
    double network_traffic_bytes_per_s;  /* on every link to the network */

    /* Set only when islands in different pods contend for their pods' uplinks. */
    struct int_list island_pods;
    double uplink_bytes_per_s;

    /* Set only when jobs are played together: how the fleet numbers the view's links. They are
     * either listed, or in order from `first_fleet_link`. */
    struct int_list fleet_links;
    int first_fleet_link;
};

/* A healthy one, whose ranks are all the chips in order. */
struct network_view network_view_of_all_chips(const struct podsim_topology_spec *spec,
                                              double memory_bytes_per_s, double launch_overhead_s);

void network_view_pack(const struct network_view *view, struct byte_buffer *buffer);
struct network_view network_view_unpack(struct byte_buffer *buffer);
struct network_view network_view_copy(const struct network_view *view);
void network_view_release(struct network_view *view);

void network_view_sort_impairments(struct network_view *view);

/* NULL for a link in good order. */
const struct impairment *network_view_impairment(const struct network_view *view, int link);

/* The background traffic on a link, in bytes a second. */
double network_view_traffic(const struct network_view *view, int link);

/* Whether a message between these chips leaves one pod by its uplink for another, which it stores.
 */
bool network_view_crosses_uplinks(const struct network_view *view, int from, int to, int pods[2]);

bool network_view_has_failed_link(const struct network_view *view);
int network_view_fleet_link(const struct network_view *view, int link);

/* The view's links, impaired as they are. */
struct podsim_topology *network_view_topology(const struct network_view *view,
                                              struct podsim_error *err);

/* The ranks on that topology, as the library's estimates take them. It borrows the view's chips.
 * Release `out` even after a failure. */
bool network_view_layout(const struct network_view *view, struct podsim_layout *out,
                         struct podsim_error *err);
void network_layout_release(struct podsim_layout *layout);

/* The shape of the view's ranks on its topology. The caller frees `island_starts`. */
struct podsim_group network_view_group(const struct network_view *view,
                                       const struct podsim_topology *topology);

/* Moves the chips of a view without impairments toward the origin, and returns the way back. */
struct shift network_view_normalize_chips(struct network_view *view);

/* Moves the impairments of a whole torus to a standard place, which like faults share, by multiples
 * of `grain`. Returns whether any moved. */
bool network_view_normalize_impairments(struct network_view *view, struct shift grain);

#endif
