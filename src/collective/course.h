/* The links that a message loads, for an estimate: its true route, or that lumped by direction. */
#ifndef PODSIM_COLLECTIVE_COURSE_H
#define PODSIM_COLLECTIVE_COURSE_H

#include "topology/route.h"

/* Lumped, the channels of chip 0 stand for all those that point the same way. */
enum { LUMPED_CHANNELS = 2 * PODSIM_PORTS };

struct podsim_course {
    int paths;
    int hops;
    double latency_s;
    bool turns; /* from one axis to another */

    int count;
    const int *channels;
    double lumped_flows[LUMPED_CHANNELS]; /* unused unless lumped */
    bool lumped;
};

/* How many flows, each of one path's bytes, the message puts on its channel at `index`. */
static inline double course_flows(const struct podsim_course *course, int index)
{
    return course->lumped ? course->lumped_flows[index] : 1;
}

/* The course is valid until the router's next use. */
bool podsim_course_routed(struct podsim_router *router, int from, int to, struct podsim_course *out,
                          struct podsim_error *err);

/* Takes no longer for a long way than for a short one, and ignores faults. With `in_unison`, every
 * chip sends the same way at once, so a link carries a flow for each of the message's hops. */
struct podsim_course podsim_course_lumped(const struct podsim_topology *topology, int from, int to,
                                          bool in_unison);

#endif
