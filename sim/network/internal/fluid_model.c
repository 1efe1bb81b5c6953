#include "sim/network/internal/fluid_model.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* A flow that alone fills a bottleneck lists it this many times. */
enum { FULL_WEIGHT = 16 };

/* The flows' bytes are a fiction; any rate would do that keeps them well above one byte. */
static const double bytes_per_s = 1e9;

struct claim {
    int channel;
    int member;
    int weight;
};

/* The claims on one channel. */
struct bottleneck {
    size_t first, end;
    int weight;
};

static int by_channel(const void *a, const void *b)
{
    const struct claim *first = a;
    const struct claim *second = b;
    return first->channel != second->channel ? first->channel - second->channel
                                             : first->member - second->member;
}

static struct claim *gather_claims(const struct contender *members, size_t count, size_t *total)
{
    *total = 0;
    for (size_t i = 0; i < count; i++)
        *total += members[i].footprint->count;
    struct claim *claims = allocate(*total, sizeof *claims);
    *total = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < members[i].footprint->count; j++) {
            struct channel_load use = members[i].footprint->items[j];
            int weight = (int)lroundf(fminf(use.share, 1) * FULL_WEIGHT);
            if (weight > 0)
                claims[(*total)++] = (struct claim){use.channel, (int)i, weight};
        }
    }
    qsort(claims, *total, sizeof *claims, by_channel);
    return claims;
}

size_t fluid_bottlenecks(const struct contender *members, size_t count, struct int_list *crossings)
{
    size_t total;
    g_autofree struct claim *claims = gather_claims(members, count, &total);
    g_autofree struct bottleneck *worst = allocate(total, sizeof *worst);
    size_t found = 0;
    struct table by_users = {0};
    for (struct bottleneck next = {0}; next.end < total;) {
        next = (struct bottleneck){next.end, next.end, 0};
        uint64_t users = 0;
        for (; next.end < total && claims[next.end].channel == claims[next.first].channel;
             next.end++) {
            next.weight += claims[next.end].weight;
            users = hash_mix(users + claims[next.end].member + 1);
        }
        if (next.weight <= FULL_WEIGHT)
            continue;
        void **place = table_place(&by_users, &users, sizeof users);
        struct bottleneck *kept = *place = *place ? *place : &worst[found++];
        if (next.weight > kept->weight)
            *kept = next;
    }
    for (size_t i = 0; i < found; i++)
        for (const struct claim *claim = claims + worst[i].first; claim < claims + worst[i].end;
             claim++)
            for (int times = 0; times < claim->weight; times++)
                APPEND(crossings[claim->member], (int)i);
    table_release(&by_users, NULL);
    return found;
}

struct program fluid_program(const struct int_list *crossings, double time_s, int family,
                             struct link_table *network)
{
    struct program program = {.sent_bytes = time_s * bytes_per_s};
    APPEND(program.links, (struct link_spec){{family, 0}, bytes_per_s, 0});
    for (size_t i = 0; i < crossings->count; i++)
        APPEND(program.links, (struct link_spec){{FAMILY_CHANNELS, crossings->items[i]},
                                                 FULL_WEIGHT * bytes_per_s,
                                                 0});
    for (size_t i = 0; i < program.links.count; i++)
        APPEND(program.route_links, (int)i);
    APPEND(program.routes, (struct program_route){0, 1, (int)program.links.count, 0});
    /* A send and its receive, so that progress is counted. */
    APPEND(program.nodes, (struct node){program.sent_bytes, .route = 0, .receive = 1});
    APPEND(program.nodes, (struct node){.route = -1, .receive = -1, .waits = 1});
    APPEND(program.nodes, (struct node){0});
    program_bind(&program, network);
    return program;
}
