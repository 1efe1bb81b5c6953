#include "analysis/results/number_text.h"
#include "cli/topology/views.h"
#include "support/columns.h"
#include "support/document.h"

#include <math.h>

static bool is_possible(const struct slice *slice, const struct journey *journey)
{
    return slice->parts[journey->from] == slice->parts[journey->to];
}

struct journey journey_between(const struct slice *slice, struct podsim_router *router, int from,
                               int to)
{
    struct journey journey = {.from = from, .to = to};
    /* Within one part, routing can fail only for lack of memory. */
    if (is_possible(slice, &journey) && !podsim_route(router, from, to, &journey.route, NULL))
        checked(NULL);
    return journey;
}

double journey_bytes_per_s(const struct slice *slice, const struct journey *journey)
{
    if (journey->route.paths > 0)
        return podsim_route_bandwidth(slice->topology, &journey->route);
    return is_possible(slice, journey) ? NAN : 0;
}

double journey_latency_s(const struct slice *slice, const struct journey *journey)
{
    return is_possible(slice, journey) ? journey->route.latency_s : NAN;
}

static int channel_at(const struct podsim_route *route, int path, int hop)
{
    return route->channels[path * route->hops + hop];
}

static json_t *path_json(const struct slice *slice, const struct journey *journey, int path)
{
    json_t *chips = checked(json_pack("[i]", journey->from));
    json_t *links = checked(json_array());
    for (int hop = 0; hop < journey->route.hops; hop++) {
        int channel = channel_at(&journey->route, path, hop);
        int chip = podsim_channel_end(slice->topology, channel);
        if (chip >= 0)
            json_array_append_new(chips, json_integer(chip));
        json_array_append_new(links, json_string(show_link(podsim_channel_link(channel)).text));
    }
    return checked(json_pack("{s:o, s:o}", "chips", chips, "links", links));
}

json_t *journey_json(const struct slice *slice, const struct journey *journey)
{
    json_t *paths = checked(json_array());
    for (int path = 0; path < journey->route.paths; path++)
        json_array_append_new(paths, path_json(slice, journey, path));
    json_t *json = checked(json_pack("{s:i, s:i}", "from", journey->from, "to", journey->to));
    put(json, "hops",
        is_possible(slice, journey) ? json_integer(journey->route.hops) : json_null());
    put(json, "bytes_per_s", json_figure(journey_bytes_per_s(slice, journey)));
    put(json, "latency_s", json_figure(journey_latency_s(slice, journey)));
    put(json, "paths", paths);
    return json;
}

static void print_path(const struct slice *slice, const struct journey *journey, int path,
                       FILE *stream)
{
    fprintf(stream, "  %d", journey->from);
    for (int hop = 0; hop < journey->route.hops; hop++) {
        int channel = channel_at(&journey->route, path, hop);
        int chip = podsim_channel_end(slice->topology, channel);
        fprintf(stream, " → %s", (chip >= 0 ? show_format("%d", chip) : show_hub(channel)).text);
    }
    fputc('\n', stream);
}

void journey_print(const struct slice *slice, const struct journey *journey, FILE *stream)
{
    const struct podsim_route *route = &journey->route;
    print_styled(stream, STYLE_BOLD, "\nFrom chip %d to chip %d", journey->from, journey->to);
    if (route->paths == 0) {
        fputs(is_possible(slice, journey) ? ": no hops\n" : ": no route\n", stream);
        return;
    }
    fprintf(stream, ": %s, %s, %s", show_counted(route->hops, "hop").text,
            show_time(route->latency_s).text,
            show_quantity(journey_bytes_per_s(slice, journey), QUANTITY_RATE).text);
    if (route->paths > 1)
        fprintf(stream, ", split equally over %d paths", route->paths);
    fputc('\n', stream);
    for (int path = 0; path < route->paths; path++)
        print_path(slice, journey, path, stream);
}
