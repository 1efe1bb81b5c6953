/* Over a group of rounds, data move on round a ring or down a line, and meet each of its hops once.
 * So every hop of one takes its mean latency, however long a detour or the closing hop is. */
#include "sim/network/internal/chain_state.h"

#include <glib.h>

/* Routes that follow one another form a tree, whose root has their sums. */
struct ring_hop {
    int parent; /* itself, at a root */
    bool has_next;
    int last_next; /* the route after this one in the last lane that takes it, or -1 */
    int walk;      /* 1 + the route from which a search for cycles reached it */
    double rounds;
    double latency_s; /* times the rounds */
    double cycle_s;   /* the mean latency of a cycle that it is on */
};

static struct ring_hop *root_of(struct ring_hop *hops, int index)
{
    for (; hops[index].parent != index; index = hops[index].parent)
        hops[index].parent = hops[hops[index].parent].parent;
    return &hops[index];
}

/* The route of the send with this tag, or -1. The search starts where that is `likely` to be. */
static int route_with_tag(const struct owner *owner, struct podsim_tag tag, size_t likely)
{
    size_t count = owner->graph->sends.count;
    for (size_t i = 0; i < count; i++) {
        const struct message_end *send = &owner->graph->sends.items[(likely + i) % count];
        if (send->tag.lane == tag.lane && send->tag.round == tag.round)
            return owner->first_route + owner->tasks[send->task].route;
    }
    return -1;
}

static void add_hops_of(const struct chain *chain, const struct owner *owner, int first_route,
                        struct ring_hop *hops)
{
    for (size_t i = 0; i < owner->graph->sends.count; i++) {
        const struct message_end *send = &owner->graph->sends.items[i];
        const struct task *task = &owner->tasks[send->task];
        if (task->rounds <= 1)
            continue;
        const struct peer_route *to = &chain->routes.items[owner->first_route + task->route];
        struct ring_hop *hop = &hops[owner->first_route + task->route - first_route];
        struct ring_hop *root = root_of(hops, (int)(hop - hops));
        root->rounds += task->rounds;
        root->latency_s += task->rounds * to->route.latency_s;
        int next =
            hop->has_next ? -1 : route_with_tag(&chain->owners.items[to->peer], send->tag, i);
        struct ring_hop *other = next < 0 ? root : root_of(hops, next - first_route);
        hop->has_next |= next >= 0;
        if (other != root) {
            other->parent = root->parent;
            root->rounds += other->rounds;
            root->latency_s += other->latency_s;
        }
    }
}

static void note_last_nexts(const struct chain *chain, const struct owner *owner, int first_route,
                            struct ring_hop *hops)
{
    for (size_t i = owner->graph->sends.count; i-- > 0;) {
        const struct message_end *send = &owner->graph->sends.items[i];
        const struct task *task = &owner->tasks[send->task];
        struct ring_hop *hop = &hops[owner->first_route + task->route - first_route];
        if (task->rounds <= 1 || hop->last_next >= 0)
            continue;
        int peer = chain->routes.items[owner->first_route + task->route].peer;
        int next = route_with_tag(&chain->owners.items[peer], send->tag, i);
        hop->last_next = next < 0 ? -1 : next - first_route;
    }
}

/* Channels take turns, so a delay passes to the last, which stays in the host. It can so go round
 * and round the host, whose own mean latency then counts if a detour has made it the longer. */
static void find_cycle_from(const struct peer_route *routes, struct ring_hop *hops, int start)
{
    int at = start;
    for (; at >= 0 && hops[at].walk == 0; at = hops[at].last_next)
        hops[at].walk = start + 1;
    if (at < 0 || hops[at].walk != start + 1)
        return;
    double sum_s = 0;
    int count = 0;
    for (int i = at; count == 0 || i != at; i = hops[i].last_next, count++)
        sum_s += routes[i].route.latency_s;
    for (int i = 0; i < count; i++, at = hops[at].last_next)
        hops[at].cycle_s = sum_s / count;
}

void chain_average_latencies(struct chain *chain, const struct stream_state *stream,
                             int first_route)
{
    int count = (int)chain->routes.count - first_route;
    g_autofree struct ring_hop *hops = allocate(count, sizeof *hops);
    for (int i = 0; i < count; i++)
        hops[i] = (struct ring_hop){i, .last_next = -1};
    const struct owner *owners = chain->owners.items + stream->first_owner;
    for (const struct owner *owner = owners; owner < owners + stream->ranks; owner++) {
        if (owner->graph) {
            add_hops_of(chain, owner, first_route, hops);
            note_last_nexts(chain, owner, first_route, hops);
        }
    }
    struct peer_route *routes = chain->routes.items + first_route;
    for (int i = 0; i < count; i++)
        find_cycle_from(routes, hops, i);
    for (int i = 0; i < count; i++) {
        const struct ring_hop *root = root_of(hops, i);
        if (root->rounds > 0)
            routes[i].route.latency_s = MAX(root->latency_s / root->rounds, hops[i].cycle_s);
    }
}
