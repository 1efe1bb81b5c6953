#include "sim/network/internal/line_sums.h"

#include "topology/internal.h"

#include <glib.h>
#include <stdlib.h>

struct line_sums line_sums_open(const struct podsim_topology *healthy, struct channel_sum *sums)
{
    size_t room = 2 * (size_t)healthy->island_chips + 1;
    double *scratch = allocate(4 * room, sizeof *scratch);
    return (struct line_sums){
        healthy, sums, .entering = scratch, scratch + room, scratch + 2 * room, scratch + 3 * room};
}

void line_sums_close(struct line_sums *lines)
{
    free(lines->entering);
}

void line_sums_add(struct line_sums *lines, int channel, enum measure measure, double load,
                   double latency_s)
{
    struct channel_sum *sum = &lines->sums[channel];
    *(measure == BYTES ? &sum->bytes : &sum->flows) += load;
    sum->largest_bytes = lines->largest_bytes;
    sum->latency_s = MAX(sum->latency_s, latency_s);
}

struct line {
    int axis;
    int first_chip;
    const double *entering; /* a stride of the axis apart */
    const double *leaving;
    double latency_s;
};

/* Running totals over two laps in the direction of travel: of the senders on the lap before and on
 * this one, and of the receivers on this lap and the next. */
static void accumulate(struct line_sums *lines, const struct line *line, bool back)
{
    const struct podsim_topology *topology = lines->healthy;
    int size = topology->spec.shape.size[line->axis];
    bool wraps = topology->spec.wrap[line->axis];
    for (int i = 0; i < 2 * size; i++) {
        int along = i < size ? i : i - size;
        size_t at = back ? size - 1 - along : along;
        double entering = line->entering[at * topology->stride[line->axis]];
        lines->entered[i + 1] = lines->entered[i] + (wraps || i >= size ? entering : 0);
        lines->left[i + 1] = lines->left[i] + (wraps || i < size ? line->leaving[at] : 0);
    }
}

/* What goes up to `reach` hops: by how much that changes the load at a place. */
static double change_at(const struct line_sums *lines, int size, int at, int reach)
{
    const double *entered = lines->entered + size + at;
    const double *left = lines->left + at;
    return (entered[1] - entered[0]) * (left[reach + 1] - left[1]) -
           (left[1] - left[0]) * (entered[0] - entered[-reach]);
}

/* And how much of it comes round to the first place. */
static double load_on_wrap(const struct line_sums *lines, int size, int reach)
{
    double load = 0;
    for (int at = size - reach; at < size; at++)
        load += (lines->entered[at + 1] - lines->entered[at]) *
                (lines->left[at + reach + 1] - lines->left[size]);
    return load;
}

/* Half of a message to the far side of a ring goes each way, so the load is the mean of those with
 * and without it. */
static void add_line(struct line_sums *lines, const struct line *line, bool back,
                     enum measure measure)
{
    const struct podsim_topology *topology = lines->healthy;
    int size = topology->spec.shape.size[line->axis];
    bool wraps = topology->spec.wrap[line->axis];
    int near = wraps ? (size - 1) / 2 : size - 1;
    int far = wraps ? size / 2 : size - 1;
    accumulate(lines, line, back);
    if (lines->entered[2 * size] == 0 || lines->left[2 * size] == 0)
        return;
    double load = (load_on_wrap(lines, size, near) + load_on_wrap(lines, size, far)) / 2;
    for (int at = 0; at < size - !wraps; at++) {
        load += (change_at(lines, size, at, near) + change_at(lines, size, at, far)) / 2;
        int place = back ? (2 * size - 2 - at) % size : at;
        int link = podsim_link(line->first_chip + place * topology->stride[line->axis],
                               (enum podsim_port)line->axis);
        line_sums_add(lines, podsim_channel(link, back), measure, load, line->latency_s);
    }
}

/* Only lines that have both senders and receivers are visited, so a small team costs little. */
static void add_axis(struct line_sums *lines, struct member_span island, int axis,
                     enum measure measure, double latency_s)
{
    int volume = lines->healthy->island_chips;
    int stride = lines->healthy->stride[axis];
    int block = stride * lines->healthy->spec.shape.size[axis];
    struct int_list inners = {0};
    struct int_list outers = {0};
    for (const struct member *it = island.items; it < island.items + island.count; it++) {
        lines->entering[it->chip % block]++;
        lines->leaving[it->chip % volume / stride] += member_weight(it, measure);
        APPEND(inners, it->chip % stride);
        APPEND(outers, it->chip % volume / block * block);
    }
    sort_unique(&inners);
    sort_unique(&outers);
    int first = island.items->chip / volume * volume;
    for (size_t i = 0; i < outers.count; i++) {
        for (size_t j = 0; j < inners.count; j++) {
            const struct line line = {axis, first + outers.items[i] + inners.items[j],
                                      lines->entering + inners.items[j],
                                      lines->leaving + outers.items[i] / stride, latency_s};
            add_line(lines, &line, false, measure);
            add_line(lines, &line, true, measure);
        }
    }
    for (const struct member *it = island.items; it < island.items + island.count; it++)
        lines->entering[it->chip % block] = lines->leaving[it->chip % volume / stride] = 0;
    free(inners.items);
    free(outers.items);
}

static bool spans_axis(const struct podsim_topology *topology, struct member_span island, int axis)
{
    int stride = topology->stride[axis];
    int size = topology->spec.shape.size[axis];
    for (int i = 1; i < island.count; i++)
        if (island.items[i].chip / stride % size != island.items->chip / stride % size)
            return true;
    return false;
}

void line_sums_add_grid(struct line_sums *lines, struct member_span island, enum measure measure,
                        double latency_s)
{
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (spans_axis(lines->healthy, island, axis))
            add_axis(lines, island, axis, measure, latency_s);
}
