#include "sim/network/footprint.h"

#include "topology/links.h"

#include <stdlib.h>

void footprint_add_program(struct footprint *footprint, const struct program *program, double per_s)
{
    double *bytes = program_link_bytes(program);
    for (size_t i = 0; i < program->links.count; i++) {
        const struct link_spec *link = &program->links.items[i];
        if (link->name.family == FAMILY_CHANNELS)
            APPEND(*footprint,
                   (struct channel_load){link->name.number,
                                         (float)(bytes[i] * per_s / link->bytes_per_s)});
    }
    free(bytes);
}

static int by_channel_then_weight(const void *a, const void *b)
{
    const struct channel_load *first = a;
    const struct channel_load *second = b;
    if (first->channel != second->channel)
        return first->channel - second->channel;
    return (first->share < second->share) - (first->share > second->share);
}

void footprint_sort(struct footprint *footprint)
{
    if (footprint->count == 0)
        return;
    qsort(footprint->items, footprint->count, sizeof *footprint->items, by_channel_then_weight);
    size_t kept = 1;
    for (size_t i = 1; i < footprint->count; i++)
        if (footprint->items[i].channel != footprint->items[kept - 1].channel)
            footprint->items[kept++] = footprint->items[i];
    footprint->count = kept;
}

static int by_link(const void *link, const void *load)
{
    return *(const int *)link - podsim_channel_link(((const struct channel_load *)load)->channel);
}

bool footprint_crosses(const struct footprint *footprint, int link)
{
    return footprint->count > 0 &&
           bsearch(&link, footprint->items, footprint->count, sizeof *footprint->items, by_link);
}

bool footprints_overlap(const struct footprint *a, const struct footprint *b)
{
    if (a->count == 0 || b->count == 0 || a->items[a->count - 1].channel < b->items[0].channel ||
        b->items[b->count - 1].channel < a->items[0].channel)
        return false;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        if (a->items[i].channel == b->items[j].channel)
            return true;
        if (a->items[i].channel < b->items[j].channel)
            i++;
        else
            j++;
    }
    return false;
}
