#include "sim/engine/link_table.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

struct named_link {
    struct link_spec spec;
    struct engine_link *link;
    struct engine_link *throttle; /* holds the background flow to its rate */
    struct engine_flow *traffic;
};

static void restart_traffic(struct named_link *named)
{
    if (named->traffic)
        engine_flow_cancel(named->traffic);
    named->traffic = NULL;
    double rate = named->spec.traffic_bytes_per_s;
    if (rate == 0)
        return;
    if (named->throttle)
        engine_link_set_bandwidth(named->throttle, rate);
    else
        named->throttle = engine_link_create(rate);
    struct engine_link *const route[] = {named->link, named->throttle};
    named->traffic = engine_flow_start(route, LENGTH(route), INFINITY, NULL, NULL);
}

struct engine_link *link_table_find(struct link_table *network, const struct link_spec *spec)
{
    void **place = table_place(&network->links, &spec->name, sizeof spec->name);
    if (!*place)
        *place = allocate(1, sizeof(struct named_link));
    struct named_link *named = *place;
    if (named->spec.bytes_per_s == spec->bytes_per_s &&
        named->spec.traffic_bytes_per_s == spec->traffic_bytes_per_s)
        return named->link;

    if (named->link)
        engine_link_set_bandwidth(named->link, spec->bytes_per_s);
    else
        named->link = engine_link_create(spec->bytes_per_s);
    named->spec = *spec;
    restart_traffic(named);
    return named->link;
}

void link_table_release(struct link_table *network)
{
    table_release(&network->links, free);
}
