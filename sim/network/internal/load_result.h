/* What the link-load method finds for one collective. */
#ifndef SIM_NETWORK_INTERNAL_LOAD_RESULT_H
#define SIM_NETWORK_INTERNAL_LOAD_RESULT_H

#include "sim/network/internal/resources.h"

struct link_load {
    double time_s;   /* with the launch; infinite if it gave up */
    int ranks;       /* that were followed */
    double messages; /* likewise */
    struct resources resources;
    bool is_grouped; /* some rounds stood for several */
};

void link_load_release(struct link_load *load);

/* The channel that is busy longest; NULL if none is used. */
const struct resource *link_load_busiest(const struct link_load *load);

#endif
