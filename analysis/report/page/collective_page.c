#include "analysis/report/page/collective_page.h"

#include "analysis/report/page/packed.h"
#include "analysis/report/page/page.h"
#include "support/document.h"
#include "topology/route.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Each is its number, the chip at its far end or -1, its bandwidth, and the share that is left. */
static json_t *links_json(const struct network_view *view, const struct podsim_topology *topology)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(topology);
    json_t *list = checked(json_array());
    for (int link = 0; link < spec->chips * PODSIM_PORTS; link++) {
        if (!podsim_topology_has_link(topology, link))
            continue;
        const struct impairment *impairment = network_view_impairment(view, link);
        json_array_append_new(list,
                              json_pack("[i, i, f, f]", link,
                                        podsim_channel_end(topology, podsim_channel(link, false)),
                                        podsim_topology_link(topology, link).speed.bytes_per_s,
                                        impairment ? impairment->share : 1));
    }
    return list;
}

static int by_step(const void *a, const void *b)
{
    const struct message *first = *(const struct message *const *)a;
    const struct message *second = *(const struct message *const *)b;
    if (first->step != second->step)
        return first->step - second->step;
    return (first > second) - (first < second);
}

struct step_packer {
    const struct program *program;
    struct clock clock;
    struct packed packed;
    double *bytes; /* by channel, in the step in hand */
    struct int_list channels;
};

static void load_route(struct step_packer *packer, const struct message *message)
{
    const struct program *program = packer->program;
    const struct program_route *route = &program->routes.items[message->route];
    for (int i = 0; i < route->paths * route->links_a_path; i++) {
        struct link_name name =
            program->links.items[program->route_links.items[route->first_link + i]].name;
        if (name.family != FAMILY_CHANNELS)
            continue;
        APPEND(packer->channels, name.number);
        packer->bytes[name.number] += message->bytes / route->paths;
    }
}

/* Sizes and starts are packed as differences, which are mostly nothing. */
static void pack_step(struct step_packer *packer, const struct message *const *messages,
                      size_t count)
{
    struct packed *out = &packer->packed;
    int64_t bytes = 0;
    int64_t start = 0;
    pack_whole(out, count);
    for (size_t i = 0; i < count; i++) {
        const struct message *message = messages[i];
        pack_whole(out, message->from);
        pack_whole(out, 2 * message->to + message->is_reduced);
        pack_signed(out, llround(message->bytes) - bytes);
        bytes = llround(message->bytes);
        pack_whole(out, clock_ticks(&packer->clock, message->start_s) - start);
        start = clock_ticks(&packer->clock, message->start_s);
        pack_whole(out, clock_ticks(&packer->clock, message->landed_s) - start);
        load_route(packer, message);
    }
    sort_unique(&packer->channels);
    pack_whole(out, packer->channels.count);
    bytes = 0;
    for (size_t i = 0; i < packer->channels.count; i++) {
        int channel = packer->channels.items[i];
        pack_whole(out, channel - (i > 0 ? packer->channels.items[i - 1] : 0));
        pack_signed(out, llround(packer->bytes[channel]) - bytes);
        bytes = llround(packer->bytes[channel]);
        packer->bytes[channel] = 0;
    }
    packer->channels.count = 0;
}

static json_t *steps_json(const struct recording *recording, struct clock clock, int chips)
{
    size_t count = recording->messages.count;
    g_autofree const struct message **sorted = allocate(count, sizeof(struct message *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &recording->messages.items[i];
    qsort(sorted, count, sizeof(struct message *), by_step);
    g_autofree double *bytes = allocate((size_t)chips * PODSIM_PORTS * 2, sizeof *bytes);
    struct step_packer packer = {&recording->program, clock, .bytes = bytes};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end]->step == sorted[first]->step)
            end++;
        pack_step(&packer, sorted + first, end - first);
    }
    free(packer.channels.items);
    return packed_json(&packer.packed);
}

/* A script's whole numbers are too short for all the sources, so they go in halves. */
static json_t *moves_json(const struct recording *recording)
{
    struct packed packed = {0};
    for (size_t i = 0; i < recording->moves.count; i++) {
        const struct piece_move *move = &recording->moves.items[i];
        const uint64_t numbers[] = {
            move->step,         move->chip, move->to + 1, move->piece, move->sources & UINT32_MAX,
            move->sources >> 32};
        for (size_t j = 0; j < LENGTH(numbers); j++)
            pack_whole(&packed, numbers[j]);
    }
    return packed_json(&packed);
}

void write_collective_page(const struct recording *recording, const struct network_view *view,
                           const struct podsim_topology *topology, json_t *about, FILE *stream)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(topology);
    const struct clock clock = clock_until(recording->time_s);
    const int *size = spec->shape.size;
    const json_t *result = json_array_get(json_object_get(about, "results"), 0);
    g_autofree char *title = format_text(
        "%s by %s", json_string_value(json_object_get(result, "op")), recording->algorithm->name);
    json_t *data = checked(json_pack(
        "{s:s, s:o, s:o, s:[i, i, i], s:[b, b, b], s:b, s:f, s:I, s:o, s:o}", "title", title,
        "about", about, "summary",
        json_string_nocheck(recording->algorithm->summary ? recording->algorithm->summary : ""),
        "shape", size[0], size[1], size[2], "wrap", spec->wrap[0], spec->wrap[1], spec->wrap[2],
        "switched", spec->switched, "ticks_per_s", clock.ticks_per_s, "end", (json_int_t)clock.end,
        "links", links_json(view, topology), "steps", steps_json(recording, clock, spec->chips)));
    put(data, "pieces", json_integer(recording->pieces));
    put(data, "moves", moves_json(recording));
    page_write(collective_page, title, data, stream);
}
