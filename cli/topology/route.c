#include "analysis/results/number_text.h"
#include "cli/topology/views.h"
#include "support/columns.h"
#include "support/document.h"

#include <math.h>

static bool is_reachable(const struct slice *slice, const struct chip_route *pair)
{
    return slice->parts[pair->from] == slice->parts[pair->to];
}

struct chip_route route_between(const struct slice *slice, struct podsim_router *router, int from,
                                int to)
{
    struct chip_route pair = {.from = from, .to = to};
    /* Within one part, routing can fail only for lack of memory. */
    if (is_reachable(slice, &pair) && !podsim_route(router, from, to, &pair.route, NULL))
        checked(NULL);
    return pair;
}

double route_bytes_per_s(const struct slice *slice, const struct chip_route *pair)
{
    if (pair->route.paths > 0)
        return podsim_route_bandwidth(slice->topology, &pair->route);
    return is_reachable(slice, pair) ? NAN : 0;
}

double route_latency_s(const struct slice *slice, const struct chip_route *pair)
{
    return is_reachable(slice, pair) ? pair->route.latency_s : NAN;
}

static int channel_at(const struct podsim_route *route, int path, int hop)
{
    return route->channels[path * route->hops + hop];
}

static json_t *path_json(const struct slice *slice, const struct chip_route *pair, int path)
{
    json_t *chips = checked(json_pack("[i]", pair->from));
    json_t *links = checked(json_array());
    for (int hop = 0; hop < pair->route.hops; hop++) {
        int channel = channel_at(&pair->route, path, hop);
        int chip = podsim_channel_end(slice->topology, channel);
        if (chip >= 0)
            json_array_append_new(chips, json_integer(chip));
        json_array_append_new(links, json_string(show_link(podsim_channel_link(channel)).text));
    }
    return checked(json_pack("{s:o, s:o}", "chips", chips, "links", links));
}

json_t *route_json(const struct slice *slice, const struct chip_route *pair)
{
    json_t *paths = checked(json_array());
    for (int path = 0; path < pair->route.paths; path++)
        json_array_append_new(paths, path_json(slice, pair, path));
    json_t *json = checked(json_pack("{s:i, s:i}", "from", pair->from, "to", pair->to));
    put(json, "hops", is_reachable(slice, pair) ? json_integer(pair->route.hops) : json_null());
    put(json, "bytes_per_s", json_finite(route_bytes_per_s(slice, pair)));
    put(json, "latency_s", json_finite(route_latency_s(slice, pair)));
    put(json, "paths", paths);
    return json;
}

static void print_path(const struct slice *slice, const struct chip_route *pair, int path,
                       FILE *stream)
{
    fprintf(stream, "  %d", pair->from);
    for (int hop = 0; hop < pair->route.hops; hop++) {
        int channel = channel_at(&pair->route, path, hop);
        int chip = podsim_channel_end(slice->topology, channel);
        fprintf(stream, " → %s", (chip >= 0 ? show_format("%d", chip) : show_hub(channel)).text);
    }
    fputc('\n', stream);
}

void route_print(const struct slice *slice, const struct chip_route *pair, FILE *stream)
{
    const struct podsim_route *route = &pair->route;
    print_styled(stream, STYLE_BOLD, "\nFrom chip %d to chip %d", pair->from, pair->to);
    if (route->paths == 0) {
        fputs(is_reachable(slice, pair) ? ": no hops\n" : ": no route\n", stream);
        return;
    }
    fprintf(stream, ": %s, %s, %s", show_counted(route->hops, "hop").text,
            show_time(route->latency_s).text,
            show_quantity(route_bytes_per_s(slice, pair), QUANTITY_RATE).text);
    if (route->paths > 1)
        fprintf(stream, ", split equally over %d paths", route->paths);
    fputc('\n', stream);
    for (int path = 0; path < route->paths; path++)
        print_path(slice, pair, path, stream);
}
