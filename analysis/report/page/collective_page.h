/* A page that steps through one collective. web/collective_data.js reads its data. */
#ifndef ANALYSIS_REPORT_PAGE_COLLECTIVE_PAGE_H
#define ANALYSIS_REPORT_PAGE_COLLECTIVE_PAGE_H

#include "sim/network/comm_timer.h"

#include <stdio.h>

enum { MAX_PICTURED_CHIPS = 1024 };

/* Takes over `about`: the document of `podsim collective --json`, with one result. The caller
 * checks the stream for errors. */
void write_collective_page(const struct recording *recording, const struct network_view *view,
                           const struct podsim_topology *topology, json_t *about, FILE *stream);

#endif
