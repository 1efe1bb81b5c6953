#include "sim/network/internal/phase_cost.h"

#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/load_sharing.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

void phase_question_pack(struct byte_buffer *request, struct phase_question question,
                         const struct network_view *view, const struct phase *phase)
{
    PUT(request, question);
    streams_pack(phase, request);
    network_view_pack(view, request);
}

static void describe(const struct compiled_collectives *compiled, const struct phase *phase,
                     int multiplicity, struct collective_cost *cost)
{
    cost->is_symmetric = true;
    for (int i = 0; i < phase->stream_count; i++) {
        const struct compiled_collective *item =
            compiled_find(compiled, phase->streams[i].collective);
        double repeat = phase->streams[i].repeat;
        cost->choices[i] = (struct algorithm_choice){item->algorithm, item->call.channels};
        cost->is_symmetric &=
            !item->depends_on_place &&
            podsim_call_symmetry(item->algorithm, &item->call) == PODSIM_SAME_ALONG_AXES;
        cost->messages += repeat * item->survey.messages;
        cost->folded_cpu_s += repeat * compiled_cost(compiled, item, multiplicity).cpu_s;
        cost->unfolded_cpu_s += repeat * compiled_cost(compiled, item, 1).cpu_s;
    }
}

/* By their mean loads. `left_s` holds what each would take alone. */
static double time_at_mean_loads(const struct load_user *streams, double *left_s, int count)
{
    struct load_sharing *sharing = load_sharing_create(streams, count);
    double time_s = 0;
    double elapsed_s;
    while (isfinite(elapsed_s = load_sharing_advance(sharing, left_s, count, INFINITY)))
        time_s += elapsed_s;
    load_sharing_destroy(sharing);
    return time_s;
}

static bool share_a_resource(const struct load_user *streams, int count, int chips)
{
    g_autofree bool *is_used = allocate(chip_resource(chips, 0), sizeof *is_used);
    for (int i = 0; i < count; i++) {
        for (size_t j = 0; j < streams[i].loads.count; j++) {
            int resource = streams[i].loads.items[j].resource;
            if (is_used[resource])
                return true;
            is_used[resource] = true;
        }
    }
    return false;
}

/* Mean loads do not show whether streams want a link or a memory at the same time, so those that
 * have one in common are followed together. */
static bool time_by_loads(const struct compiled_collectives *compiled, const struct phase *phase,
                          struct collective_cost *cost, struct podsim_error *err)
{
    int count = phase->stream_count;
    struct load_stream streams[MAX_STREAMS];
    struct load_user users[MAX_STREAMS] = {0};
    double left_s[MAX_STREAMS];
    for (int i = 0; i < count; i++) {
        const struct compiled_collective *item =
            compiled_find(compiled, phase->streams[i].collective);
        streams[i] = (struct load_stream){compiled_instance(compiled, item), &item->survey,
                                          .repeat = phase->streams[i].repeat};
        users[i].party = i;
        left_s[i] = streams[i].repeat * item->load.time_s;
        cost->played += item->load.messages;
        if (count > 1 && item->load.time_s > 0)
            resources_list_loads(&item->load.resources, 1 / item->load.time_s, &users[i].loads);
    }
    cost->time_s = NAN;
    int chips = podsim_topology_spec(compiled->layout.topology)->chips;
    bool timed = count == 1 || !share_a_resource(users, count, chips) ||
                 link_load_time_together(streams, count, &cost->time_s, err);
    if (isnan(cost->time_s))
        cost->time_s = time_at_mean_loads(users, left_s, count);
    for (int i = 0; i < count; i++)
        free(users[i].loads.items);
    return timed;
}

static bool find_cost(struct compiled_collectives *compiled, struct phase_question question,
                      const struct phase *phase, struct collective_cost *cost,
                      struct podsim_error *err)
{
    int multiplicity;
    if (!compiled_add_phase(compiled, phase, NULL, err) ||
        !compiled_multiplicity(compiled, &multiplicity, err))
        return false;
    describe(compiled, phase, multiplicity, cost);

    bool is_played =
        question.exact ||
        cost->folded_cpu_s <= (compiled->recurs ? SIMGRID_RECURRING_LIMIT_S : SIMGRID_LIMIT_S);
    cost->method = is_played ? METHOD_SIMGRID : METHOD_LINK_LOAD;
    if (is_played && !question.wants_loads)
        return true;
    for (size_t i = 0; i < compiled->list.count; i++)
        if (!compiled_find_load(compiled, &compiled->list.items[i], err))
            return false;
    if (!is_played && !time_by_loads(compiled, phase, cost, err))
        return false;
    for (int i = 0; question.wants_loads && i < phase->stream_count; i++)
        resources_list_loads(&compiled_find(compiled, phase->streams[i].collective)->load.resources,
                             phase->streams[i].repeat, &cost->loads);
    return true;
}

bool phase_cost_find(struct phase_question question, const struct network_view *view,
                     const struct phase *phase, struct graph_cache *graph_cache,
                     struct collective_cost *out, struct podsim_error *err)
{
    *out = (struct collective_cost){0};
    struct compiled_collectives compiled;
    bool opened = compiled_open(&compiled, network_view_copy(view), err);
    compiled.graph_cache = graph_cache;
    compiled.recurs = !question.is_single && (view->chips.count > 0 || view->impairments.count > 0);
    bool found = opened && find_cost(&compiled, question, phase, out, err);
    compiled_release(&compiled);
    return found;
}

/* What it allocates lasts until the process ends. */
bool phase_cost_find_apart(struct byte_buffer *request, struct byte_buffer *answer,
                           struct podsim_error *err)
{
    static struct phase phase;
    static struct network_view view;
    static struct collective_cost cost;
    struct phase_question question;
    TAKE(request, question);
    phase = streams_unpack(request);
    view = network_view_unpack(request);
    if (!phase_cost_find(question, &view, &phase, NULL, &cost, err))
        return false;
    PUT(answer, cost);
    PUT_LIST(answer, cost.loads);
    return true;
}
