/* The link-load method: a collective's time from the loads that its real plans and routes put on
 * the links, for where SimGrid would take too long. */
#ifndef SIM_NETWORK_INTERNAL_LINK_LOAD_H
#define SIM_NETWORK_INTERNAL_LINK_LOAD_H

#include "sim/network/internal/load_result.h"
#include "sim/network/internal/survey.h"

/* It may give up once the time is past `give_up_s`. Release `out` even after a failure. */
bool link_load_find(const struct collective_instance *instance, const struct survey *survey,
                    double give_up_s, struct link_load *out, struct podsim_error *err);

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

#endif
