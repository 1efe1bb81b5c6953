/* The SimGrid executor. A message holds its links while its bytes leave, and lands one latency
 * later. Paying the latency apart from the flow keeps SimGrid from favouring short routes. */
#include "sim/engine/program.h"

#include <stdlib.h>

/* The flow of one node. The execution keeps them all, to reuse them. */
struct transfer {
    struct execution *execution;
    struct engine_flow *flow; /* NULL when unused or suspended */
    int node;
    bool is_suspended;
    double left_bytes; /* while suspended */
};

/* Nodes to release at one time. Messages that land together share a timer. */
struct landing {
    struct execution *execution;
    struct engine_timer *timer; /* NULL when unused or suspended */
    bool is_suspended;
    double time_s; /* while suspended, the time that is left */
    struct int_list nodes;
};

struct execution {
    const struct program *program;
    double scale;
    struct execution_hooks hooks;
    unsigned char *pending; /* waits, by node */
    size_t unfinished;
    double sent_bytes;
    struct int_list ready;

    LIST(struct transfer *) transfers;
    LIST(struct transfer *) free_transfers;
    LIST(struct landing *) landings;
    LIST(struct landing *) free_landings;
    struct landing *last_landing;
};

void execution_destroy(struct execution *execution)
{
    for (size_t i = 0; i < execution->transfers.count; i++)
        free(execution->transfers.items[i]);
    for (size_t i = 0; i < execution->landings.count; i++) {
        free(execution->landings.items[i]->nodes.items);
        free(execution->landings.items[i]);
    }
    free(execution->transfers.items);
    free(execution->free_transfers.items);
    free(execution->landings.items);
    free(execution->free_landings.items);
    free(execution->ready.items);
    free(execution->pending);
    free(execution);
}

static void release(struct execution *execution, int node)
{
    if (--execution->pending[node] == 0)
        APPEND(execution->ready, node);
}

static void land(void *context);
static void end_transfer(void *context);

static struct landing *landing_at(struct execution *execution, double time_s)
{
    struct landing *landing = execution->last_landing;
    if (landing && landing->timer && landing->time_s == time_s)
        return landing;
    if (execution->free_landings.count > 0) {
        landing = execution->free_landings.items[--execution->free_landings.count];
    } else {
        landing = allocate(1, sizeof *landing);
        APPEND(execution->landings, landing);
    }
    landing->execution = execution;
    landing->time_s = time_s;
    landing->timer = engine_timer_set(time_s, land, landing);
    execution->last_landing = landing;
    return landing;
}

static void finish_node(struct execution *execution, int index)
{
    const struct program *program = execution->program;
    const struct node *node = &program->nodes.items[index];
    if (execution->hooks.done)
        execution->hooks.done(execution->hooks.context, index);
    if (node->receive >= 0) {
        double latency_s = execution->scale * program->routes.items[node->route].latency_s;
        struct landing *landing = landing_at(execution, engine_now() + latency_s);
        APPEND(landing->nodes, node->receive);
    }
    for (int i = node->first_waiting; i < node[1].first_waiting; i++)
        release(execution, program->waiting.items[i]);
    execution->unfinished--;
}

static struct transfer *new_transfer(struct execution *execution, int node)
{
    struct transfer *transfer;
    if (execution->free_transfers.count > 0) {
        transfer = execution->free_transfers.items[--execution->free_transfers.count];
    } else {
        transfer = allocate(1, sizeof *transfer);
        APPEND(execution->transfers, transfer);
    }
    *transfer = (struct transfer){.execution = execution, .node = node};
    return transfer;
}

static const struct program_route *route_of(const struct transfer *transfer)
{
    const struct program *program = transfer->execution->program;
    return &program->routes.items[program->nodes.items[transfer->node].route];
}

static void start_flow(struct transfer *transfer, double bytes)
{
    const struct program *program = transfer->execution->program;
    const struct program_route *route = route_of(transfer);
    transfer->flow =
        engine_flow_start(program->bound + route->first_link, route->paths * route->links_a_path,
                          bytes / route->paths, end_transfer, transfer);
}

static void start_node(struct execution *execution, int index)
{
    const struct program *program = execution->program;
    const struct node *node = &program->nodes.items[index];
    if (execution->hooks.reached)
        execution->hooks.reached(execution->hooks.context, index);
    if (node->route < 0 || node->bytes == 0)
        finish_node(execution, index);
    else
        start_flow(new_transfer(execution, index), execution->scale * node->bytes);
}

/* Starts all that can start. The execution may be gone afterwards. */
static void proceed(struct execution *execution)
{
    for (size_t i = 0; i < execution->ready.count; i++)
        start_node(execution, execution->ready.items[i]);
    execution->ready.count = 0;
    if (execution->unfinished == 0) {
        struct execution_hooks hooks = execution->hooks;
        execution_destroy(execution);
        hooks.finished(hooks.context);
    }
}

static void land(void *context)
{
    struct landing *landing = context;
    struct execution *execution = landing->execution;
    for (size_t i = 0; i < landing->nodes.count; i++)
        release(execution, landing->nodes.items[i]);
    landing->nodes.count = 0;
    landing->timer = NULL;
    APPEND(execution->free_landings, landing);
    proceed(execution);
}

/* What a transfer adds to the bytes sent; nothing if it only uses memory. */
static double bytes_of(const struct transfer *transfer)
{
    const struct node *node = &transfer->execution->program->nodes.items[transfer->node];
    return node->receive >= 0 ? node->bytes : 0;
}

static void end_transfer(void *context)
{
    struct transfer *transfer = context;
    struct execution *execution = transfer->execution;
    execution->sent_bytes += bytes_of(transfer);
    transfer->flow = NULL;
    APPEND(execution->free_transfers, transfer);
    finish_node(execution, transfer->node);
    proceed(execution);
}

static struct program_route route_or_none(const struct program *program, int node)
{
    int route = program->nodes.items[node].route;
    return route < 0 ? (struct program_route){0} : program->routes.items[route];
}

static int by_route(const void *a, const void *b, void *program)
{
    struct program_route first = route_or_none(program, *(const int *)a);
    struct program_route second = route_or_none(program, *(const int *)b);
    if (first.heading != second.heading)
        return first.heading - second.heading;
    if (first.links_a_path != second.links_a_path)
        return first.links_a_path - second.links_a_path;
    return *(const int *)a - *(const int *)b;
}

/* SimGrid allocates each flow's hops together, and then goes through them link by link. At even
 * strides that is several times as fast. So flows of one heading and length start in a row, each
 * beside one from the other end of that order, which keeps the stride from length to length. */
static void order_for_cache(const struct program *program, struct int_list *nodes)
{
    enum { FEWEST_TO_ORDER = 4096 };
    size_t count = nodes->count;
    if (count < FEWEST_TO_ORDER)
        return;
    int *sorted = duplicate(nodes->items, count, sizeof *sorted);
    qsort_r(sorted, count, sizeof *sorted, by_route, (void *)program);
    for (size_t i = 0; i < count; i++)
        nodes->items[i] = sorted[i % 2 == 0 ? i / 2 : count - 1 - i / 2];
    free(sorted);
}

struct execution *execution_start(const struct program *program, double scale,
                                  struct execution_hooks hooks)
{
    size_t nodes = program->nodes.count - 1;
    struct execution *execution = allocate(1, sizeof *execution);
    *execution = (struct execution){program, scale, hooks, allocate(nodes, 1), .unfinished = nodes};

    /* The launch is one more thing for the first nodes to wait for. */
    struct landing *launch =
        landing_at(execution, engine_now() + scale * program->launch_overhead_s);
    for (size_t i = 0; i < nodes; i++) {
        const struct node *node = &program->nodes.items[i];
        execution->pending[i] = node->waits > 0 ? node->waits : 1;
        if (node->waits == 0)
            APPEND(launch->nodes, (int)i);
    }
    order_for_cache(program, &launch->nodes);
    return execution;
}

double execution_suspend(struct execution *execution)
{
    double sent = execution->sent_bytes;
    for (size_t i = 0; i < execution->transfers.count; i++) {
        struct transfer *transfer = execution->transfers.items[i];
        transfer->is_suspended = transfer->flow;
        if (!transfer->flow)
            continue;
        transfer->left_bytes = route_of(transfer)->paths * engine_flow_remaining(transfer->flow);
        if (bytes_of(transfer) > 0)
            sent += bytes_of(transfer) - transfer->left_bytes / execution->scale;
        engine_flow_cancel(transfer->flow);
        transfer->flow = NULL;
    }
    for (size_t i = 0; i < execution->landings.count; i++) {
        struct landing *landing = execution->landings.items[i];
        landing->is_suspended = landing->timer;
        if (landing->timer)
            engine_timer_cancel(landing->timer);
        landing->timer = NULL;
        landing->time_s -= engine_now();
    }
    double total = execution->program->sent_bytes;
    return sent > 0 && total > 0 ? sent / total : 0;
}

void execution_resume(struct execution *execution, const struct program *program)
{
    execution->program = program;
    for (size_t i = 0; i < execution->transfers.count; i++) {
        struct transfer *transfer = execution->transfers.items[i];
        if (transfer->is_suspended)
            start_flow(transfer, transfer->left_bytes);
    }
    for (size_t i = 0; i < execution->landings.count; i++) {
        struct landing *landing = execution->landings.items[i];
        landing->time_s += engine_now();
        if (landing->is_suspended)
            landing->timer = engine_timer_set(landing->time_s, land, landing);
    }
}
