/* The engine's links, made when first used and found again by name. */
#ifndef SIM_ENGINE_LINK_TABLE_H
#define SIM_ENGINE_LINK_TABLE_H

#include "sim/engine/engine.h"
#include "support/table.h"

/* Links of one family share a numbering. Each private one belongs to one job. */
enum { FAMILY_CHANNELS, FAMILY_MEMORIES, FAMILY_UPLINKS, FIRST_PRIVATE_FAMILY };

struct link_name {
    int family;
    int number;
};

struct link_spec {
    struct link_name name;
    double bytes_per_s;
    double traffic_bytes_per_s; /* a background flow competes for up to this much */
};

/* Start from all zeroes. */
struct link_table {
    struct table links;
};

/* Brings the link up to date with `spec`. */
struct engine_link *link_table_find(struct link_table *network, const struct link_spec *spec);

/* Only once the engine has stopped. */
void link_table_release(struct link_table *network);

#endif
