#include "sim/network/internal/load_result.h"

void link_load_release(struct link_load *load)
{
    resources_release(&load->resources);
}

const struct resource *link_load_busiest(const struct link_load *load)
{
    const struct resource *busiest = NULL;
    for (size_t i = 0; i < load->resources.list.count; i++) {
        const struct resource *it = &load->resources.list.items[i];
        if (resource_channel(it->number) >= 0 && it->bytes > 0 &&
            (!busiest || it->bytes / it->bytes_per_s > busiest->bytes / busiest->bytes_per_s))
            busiest = it;
    }
    return busiest;
}
