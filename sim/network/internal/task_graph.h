/* One rank's plan, cut down to what takes time, for the link-load method. */
#ifndef SIM_NETWORK_INTERNAL_TASK_GRAPH_H
#define SIM_NETWORK_INTERNAL_TASK_GRAPH_H

#include "sim/network/internal/round_groups.h"

enum { NO_ROUTE = -1, MEMORY_ROUTE = 0 };

/* It moves `bytes` over its route, and then releases the tasks that wait for it. A send also
 * releases the peer's `receive`, once its latency has passed. */
struct task {
    double bytes;
    int route;   /* NO_ROUTE, MEMORY_ROUTE, or 1 plus an index into `peers` */
    int receive; /* or ~index in `sends`, if it differs among the ranks that have this graph */
    int first_waiting; /* in `waiting`; the next task's ends the run */
    float rounds;      /* that it stands for */
};

struct message_end {
    int peer;
    struct podsim_tag tag;
    int task;
};

struct task_graph {
    LIST(struct task) tasks; /* and one more, to end the last one's run */
    unsigned char *waits;    /* by task */
    int live_tasks;          /* the rest were merged into others, and never start */
    struct int_list waiting;
    struct int_list peers; /* that it sends to */
    LIST(double) peer_bytes;
    double memory_bytes;
    LIST(struct message_end) sends;
    LIST(struct message_end) receives; /* sorted */
};

/* `route_of_peer` has a zero for each rank, and is left so. */
struct task_graph task_graph_of(const struct collective_instance *instance,
                                const struct podsim_plan *plan, const struct round_groups *groups,
                                int *route_of_peer);
void task_graph_release(struct task_graph *graph);

/* -1 if it expects no such message. */
int task_graph_find_receive(const struct task_graph *graph, int peer, struct podsim_tag tag);

#endif
