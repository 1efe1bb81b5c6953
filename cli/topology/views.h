/* What `podsim topology` can show beyond its summary. */
#ifndef CLI_TOPOLOGY_VIEWS_H
#define CLI_TOPOLOGY_VIEWS_H

#include "cli/common/slice.h"
#include "topology/route.h"

/* route.c. A route without paths joins a chip to itself, unless the two are cut apart. */
struct chip_route {
    int from, to;
    struct podsim_route route;
};

/* The route is valid until the router's next use. */
struct chip_route route_between(const struct slice *slice, struct podsim_router *router, int from,
                                int to);

/* Each is NaN where it has no meaning. */
double route_bytes_per_s(const struct slice *slice, const struct chip_route *pair);
double route_latency_s(const struct slice *slice, const struct chip_route *pair);

json_t *route_json(const struct slice *slice, const struct chip_route *pair);
void route_print(const struct slice *slice, const struct chip_route *pair, FILE *stream);

/* matrix.c. Pairs are written as they are routed, and never stored. */
enum { MAX_MATRIX_CHIPS = 1024 };

void matrix_print(const struct slice *slice, FILE *stream);

/* Writes `document`, which is an object, with "matrix" as one more member. */
void matrix_write_json(const struct slice *slice, const json_t *document, FILE *stream);

/* dot.c */
void dot_print(const struct slice *slice, FILE *stream);

#endif
