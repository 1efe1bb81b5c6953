/* The link-load method: a collective's time from the loads that its real plans and routes put on
 * the links, for where SimGrid would take too long. */
#ifndef SIM_NETWORK_INTERNAL_LINK_LOAD_H
#define SIM_NETWORK_INTERNAL_LINK_LOAD_H

#include "sim/network/internal/resources.h"
#include "sim/network/internal/survey.h"

struct link_load {
    double time_s;   /* with the launch; infinite if it gave up */
    int ranks;       /* that were followed */
    double messages; /* likewise */
    struct resources resources;
};

/* It may give up once the time is past `give_up_s`. Release `out` even after a failure. */
bool link_load_find(const struct collective_instance *instance, const struct survey *survey,
                    double give_up_s, struct link_load *out, struct podsim_error *err);
void link_load_release(struct link_load *load);

struct load_stream {
    struct collective_instance instance;
    const struct survey *survey;
    double repeat;
    bool meets_other_jobs; /* whose rounds must then be put in groups of the same size */
};

/* Until the last of these ends, if they start together on one view. NAN if following them all would
 * be too much work. */
bool link_load_time_together(const struct load_stream *streams, int count, double *time_s,
                             struct podsim_error *err);

/* The channel that is busy longest; NULL if none is used. */
const struct resource *link_load_busiest(const struct link_load *load);

#endif
