/* What a job needs: memory, chips, a slice or named chips, and which pods may give it. */
#ifndef SIM_SCENARIO_REQUEST_H
#define SIM_SCENARIO_REQUEST_H

#include "sim/scenario/scenario.h"

/* `stored` has what the table of keys stores of it. */
bool read_request(const struct field *job, struct scenario *scenario,
                  const struct podsim_request *stored, struct job_template *job_template);

/* The same request, kept from more kinds of pod. `known` is the scenario's `requests`. */
const struct podsim_request *request_barring(const struct podsim_request *request, uint64_t kinds,
                                             struct table *known);

#endif
