/* The plans of many ranks as one graph, with messages matched and routed, ready to be played. */
#ifndef SIM_ENGINE_PROGRAM_H
#define SIM_ENGINE_PROGRAM_H

#include "sim/engine/link_table.h"
#include "support/memory.h"

#include <stdbool.h>

/* A step of some rank. It moves `bytes` over its route, if it has one, and then releases the nodes
 * that wait for it. A send also releases its receive, once the route's latency has passed. */
struct node {
    double bytes;
    int route;         /* or -1 */
    int receive;       /* or -1 */
    int first_waiting; /* in `waiting`; the next node's ends the run */
    unsigned char waits;
};

/* The bytes are split equally among the paths, which keep pace with each other as one flow. */
struct program_route {
    size_t first_link; /* in `route_links` */
    int paths;
    int links_a_path;
    double latency_s;
    int heading; /* the same for routes that set out the same way */
};

struct program {
    LIST(struct node) nodes; /* and one more, to end the last one's run */
    struct int_list waiting;
    LIST(struct program_route) routes;
    struct int_list route_links; /* indices into `links` */
    LIST(struct link_spec) links;
    double launch_overhead_s;
    double sent_bytes;
    double messages;

    struct engine_link **bound; /* `route_links` in the engine, once bound */
};

/* Finds or makes the program's links, and brings them up to date. */
void program_bind(struct program *program, struct link_table *network);

void program_release(struct program *program);

/* The bytes of messages that cross each of its links. The caller frees them. */
double *program_link_bytes(const struct program *program);

/* One playing of a bound program. */
struct execution;

struct execution_hooks {
    void *context;
    void (*finished)(void *context); /* the execution is gone by then */
    /* Optional: a node's waits are over. Real data can be moved in this order. */
    void (*reached)(void *context, int node);
    void (*done)(void *context, int node); /* optional: its bytes have all left */
};

/* `scale` multiplies all bytes and delays, and so the time: 0.25 plays the last quarter. Borrows
 * `program`. */
struct execution *execution_start(const struct program *program, double scale,
                                  struct execution_hooks hooks);

/* Takes its messages off the links, and returns the share of its bytes that have been sent. Its
 * program is not needed again. */
double execution_suspend(struct execution *execution);

/* Goes on from there. `program` is of the same plans, perhaps routed differently. */
void execution_resume(struct execution *execution, const struct program *program);

/* Only for one that is suspended. */
void execution_destroy(struct execution *execution);

#endif
