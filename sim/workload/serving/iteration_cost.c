/* Each kind of kernel takes the longer of its computing and its reading of HBM. The kinds, and the
 * collectives, then follow each other, since each needs the result of the one before. */
#include "sim/workload/serving/iteration_cost.h"

#include "sim/workload/base/rank_team.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { ACTIVATION_BYTES = 2, SIZE_RATIO = 8 };

/* A routed token is read and written on its way to an expert, and again on its way back. */
enum { ROUTING_PASSES = 4 };

static const struct stack_figures *figures_of(const struct replica_plan *plan)
{
    return &plan->device->stacks[plan->serving->stack];
}

static double reading_s(const struct replica_plan *plan, double bytes, double efficiency)
{
    return plan->device->hbm_bandwidth > 0 ? bytes / (plan->device->hbm_bandwidth * efficiency) : 0;
}

static void add_kernel(struct iteration_parts *parts, double compute_s, double memory_s,
                       enum iteration_limit reads)
{
    parts->time_s[compute_s > memory_s ? BY_FLOPS : reads] += MAX(compute_s, memory_s);
}

/* `share` is of the weights, that some token needs. */
static void add_matmuls(struct iteration_parts *parts, const struct replica_plan *plan,
                        const struct matrix_load *load, double tokens, double share)
{
    const struct stack_figures *figures = figures_of(plan);
    enum dtype dtype = plan->serving->dtype;
    double flops = plan->device->flops * dtype_speedup(plan->device, dtype);
    double bytes =
        share * load->stored * dtype_bytes(dtype) + tokens * load->activations * ACTIVATION_BYTES;
    add_kernel(parts, 2 * tokens * load->used / (flops * figures->matmul_efficiency),
               reading_s(plan, bytes, figures->weight_efficiency), BY_WEIGHT_READS);
}

static void add_attention(struct iteration_parts *parts, const struct replica_plan *plan,
                          double share, double flop, double bytes)
{
    const struct stack_figures *figures = figures_of(plan);
    add_kernel(parts, share * flop / (plan->device->flops * figures->attention_efficiency),
               reading_s(plan, share * bytes, figures->cache_efficiency), BY_CACHE_READS);
}

/* The busiest shard's part of so many sequences. */
static double busiest_share(const struct replica_plan *plan, int sequences)
{
    return plan->shards > 1 && sequences > 0 ? ceil((double)sequences / plan->shards) / sequences
                                             : 1;
}

static double shard_tokens(const struct replica_plan *plan, const struct podsim_iteration *it)
{
    return it->decodes * busiest_share(plan, it->decodes) +
           it->prompt_tokens * busiest_share(plan, it->prompts);
}

/* A compiler needs fixed shapes, so a stack has a program for each of a few sizes. The largest is
 * that of the largest iteration. */
static double padded(const struct replica_plan *plan, double tokens)
{
    double smallest = figures_of(plan)->smallest_bucket;
    if (smallest == 0)
        return tokens;
    double bucket = (double)((uint64_t)1 << g_bit_storage((gulong)MAX(tokens - 0.5, 1)));
    bucket = MAX(tokens > 1 ? bucket : 1, smallest);
    return MAX(tokens, MIN(bucket, MAX(plan->serving->max_tokens, plan->serving->max_batch)));
}

static void add_mixing(struct iteration_parts *parts, const struct replica_plan *plan,
                       const struct podsim_iteration *it)
{
    if (it->decodes > 0)
        add_attention(
            parts, plan, busiest_share(plan, it->decodes),
            podsim_grown(&plan->decode_flop, it->decodes, it->context_tokens, it->near_tokens),
            podsim_grown(&plan->cache_reads, it->decodes, it->context_tokens, it->near_tokens));
    if (it->prompts == 0)
        return;
    double near_tokens = MIN(it->prompt_context_tokens, (double)it->prompts * plan->cache.window);
    add_attention(
        parts, plan, busiest_share(plan, it->prompts),
        podsim_grown(&plan->prompt_flop, it->prompt_tokens, it->prompt_pairs,
                     it->prompt_near_pairs),
        podsim_grown(&plan->cache_reads, it->prompts, it->prompt_context_tokens, near_tokens));
}

/* Tokens choose their experts at random, from those of their own copy of the model. `tokens` are a
 * shard's, with the padding, which is sorted but goes to no expert. */
static void add_experts(struct iteration_parts *parts, const struct replica_plan *plan,
                        const struct podsim_iteration *it, double tokens)
{
    double routed = MAX(shard_tokens(plan, it),
                        (double)(it->decodes + it->prompt_tokens) / plan->degrees[SERVING_DATA]);
    add_matmuls(parts, plan, &plan->routed, routed / plan->degrees[SERVING_EXPERT],
                -expm1(routed * plan->log_unchosen));
    parts->time_s[BY_OVERHEAD] +=
        reading_s(plan, tokens * plan->routed_numbers * ACTIVATION_BYTES * ROUTING_PASSES,
                  figures_of(plan)->routing_efficiency);
}

static double overhead_s(const struct replica_plan *plan, double sequences)
{
    const struct stack_figures *figures = figures_of(plan);
    return figures->iteration_overhead_s + plan->expert_layers * figures->expert_overhead_s +
           plan->serving->model.layers *
               (figures->layer_overhead_s + sequences * figures->request_overhead_s);
}

/* All but the collectives. `tokens` are a shard's, with the padding. */
static struct iteration_parts kernels_of(const struct replica_plan *plan,
                                         const struct podsim_iteration *it, double tokens)
{
    double sequences = (it->decodes + it->prompts) * busiest_share(plan, it->decodes + it->prompts);
    struct iteration_parts parts = {{[BY_OVERHEAD] = overhead_s(plan, sequences)}};
    add_matmuls(&parts, plan, &plan->common, tokens, 1);
    add_matmuls(&parts, plan, &plan->head, sequences, 1);
    add_mixing(&parts, plan, it);
    if (plan->expert_layers > 0)
        add_experts(&parts, plan, it, tokens);
    return parts;
}

static double sum_of(struct iteration_parts parts)
{
    double sum_s = 0;
    for (int limit = 0; limit < ITERATION_LIMITS; limit++)
        sum_s += parts.time_s[limit];
    return sum_s;
}

static double collectives_s(const struct replica_cost *cost, double tokens)
{
    const double *sizes = cost->plan->size_tokens;
    if (cost->plan->sizes < 2)
        return 0;
    int above = 1;
    while (above + 1 < cost->plan->sizes && sizes[above] < tokens)
        above++;
    const double *times_s = cost->collectives_s;
    return times_s[above - 1] + (times_s[above] - times_s[above - 1]) *
                                    (tokens - sizes[above - 1]) / (sizes[above] - sizes[above - 1]);
}

struct iteration_parts iteration_parts_of(const struct replica_cost *cost,
                                          const struct podsim_iteration *iteration)
{
    const struct replica_plan *plan = cost->plan;
    const struct stated_iteration *stated = &plan->serving->iteration;
    if (!plan->serving->has_model)
        return (struct iteration_parts){
            {[BY_OVERHEAD] = (stated->fixed_s + stated->input_token_s * iteration->prompt_tokens +
                              stated->output_token_s * iteration->decodes) /
                             cost->speed}};
    double tokens = padded(plan, shard_tokens(plan, iteration));
    struct iteration_parts parts = kernels_of(plan, iteration, tokens);
    for (int limit = 0; cost->speed != 1 && limit < ITERATION_LIMITS; limit++)
        parts.time_s[limit] /= cost->speed;
    parts.time_s[BY_COLLECTIVES] =
        figures_of(plan)->collective_factor * collectives_s(cost, tokens);
    double idle_s = figures_of(plan)->host_time_s - sum_of(parts);
    parts.time_s[BY_OVERHEAD] += MAX(idle_s, 0);
    return parts;
}

double iteration_s(const struct replica_cost *cost, const struct podsim_iteration *iteration)
{
    return sum_of(iteration_parts_of(cost, iteration));
}

double reference_iteration_s(const struct replica_cost *cost)
{
    const struct podsim_iteration iteration = {.decodes = 32,
                                               .context_tokens = 32 * 1024,
                                               .prompts = 1,
                                               .prompt_tokens = 128,
                                               .prompt_context_tokens = 128,
                                               .prompt_pairs = 128 * 64};
    return fmax(iteration_s(cost, &iteration), 1e-15);
}

static void add_collective(struct graph *graph, enum podsim_operation operation, struct team team,
                           double bytes, double count, const char *label)
{
    const struct collective collective = {
        .bytes = (uint64_t)ceil(fmin(bytes, (double)MAX_COLLECTIVE_BYTES)),
        .operation = operation,
        .type = PODSIM_BF16,
        .axes = team.axes,
        .part = team.part};
    graph_add(graph, (struct op){OP_COLLECTIVE, 1, label, .collective = collective},
              graph_add_loop(graph, count, NULL), NULL, 0);
}

/* Each half of a layer sums its parts over the tensor team, as does the embedding. Tokens go out to
 * the experts and come back. */
static void add_size(struct graph *graph, const struct replica_plan *plan, const struct team *teams,
                     double tokens)
{
    const struct transformer *model = &plan->serving->model;
    double sums = 1;
    for (size_t i = 0; i < model->kinds.count; i++)
        sums += model->kinds.items[i].count * layer_halves(&model->kinds.items[i].layer);
    /* Only so that other jobs find its links as busy as they are. */
    const struct podsim_iteration like = {
        .prompts = plan->shards, .prompt_tokens = (int)fmin(tokens * plan->shards, INT_MAX)};
    graph_add(graph, (struct op){OP_COMPUTE, 1, .time_s = sum_of(kernels_of(plan, &like, tokens))},
              graph_add_loop(graph, 1, NULL), NULL, 0);
    if (plan->degrees[SERVING_TENSOR] > 1)
        add_collective(graph, PODSIM_ALL_REDUCE, teams[SERVING_TENSOR],
                       tokens * model->width * ACTIVATION_BYTES, sums, "tensor");
    if (plan->degrees[SERVING_EXPERT] > 1)
        add_collective(graph, PODSIM_ALL_TO_ALL, teams[SERVING_EXPERT],
                       tokens * plan->routed_numbers / plan->expert_layers * ACTIVATION_BYTES /
                           plan->degrees[SERVING_TENSOR],
                       2 * plan->expert_layers, "expert");
}

bool replica_plan_add_step(struct replica_plan *plan, const struct device_mesh *mesh,
                           struct podsim_error *err)
{
    const struct serving *serving = plan->serving;
    if (!serving->has_model || plan->degrees[SERVING_DATA] == plan->chips)
        return true;
    struct team teams[SERVING_AXES];
    struct team_need requests[SERVING_AXES];
    for (int axis = 0; axis < SERVING_AXES; axis++)
        requests[axis] = (struct team_need){.size = plan->degrees[axis]};
    lay_out_teams(mesh, requests, SERVING_AXES, teams);
    double most = fmax(fmax(serving->max_tokens, serving->max_batch), 2);
    struct graph graph = {0};
    while (plan->sizes == 0 || plan->size_tokens[plan->sizes - 1] < most) {
        plan->size_tokens[plan->sizes] = fmin(pow(SIZE_RATIO, plan->sizes), most);
        add_size(&graph, plan, teams, plan->size_tokens[plan->sizes++]);
    }
    return step_compile(graph, &plan->step, err);
}

static struct replica_cost cost_of(const struct replica_plan *plan,
                                   const struct step_timing *timing, double speed,
                                   bool is_undisturbed)
{
    struct replica_cost cost = {plan, .speed = speed};
    for (int i = 0; i < plan->step.count; i++) {
        const struct phase_timing *phase = &timing->phases[i];
        if (phase->phase->stream_count > 0)
            cost.collectives_s[i * plan->sizes / plan->step.count] +=
                phase->phase->repeat * (is_undisturbed ? phase->undisturbed_s : phase->current_s);
    }
    return cost;
}

struct replica_cost replica_cost_now(const struct replica_plan *plan,
                                     const struct step_timing *timing, double speed)
{
    return cost_of(plan, timing, speed, false);
}

struct replica_cost replica_cost_undisturbed(const struct replica_plan *plan,
                                             const struct step_timing *timing)
{
    return cost_of(plan, timing, 1, true);
}

bool replica_cost_on(struct comm_timer *timer, const struct replica_plan *plan,
                     const struct network_view *view, double speed, struct replica_cost *out,
                     struct podsim_error *err)
{
    struct step_timing timing = step_timing_of(&plan->step, 1, plan->device->flops);
    struct footprint footprint = {0};
    bool timed =
        plan->step.count == 0 || comm_timer_time_step(timer, view, &timing, &footprint, err);
    if (timed) {
        step_timing_set_speed(&timing, speed, NULL);
        *out = replica_cost_now(plan, &timing, speed);
    }
    free(footprint.channels.items);
    step_timing_release(&timing);
    return timed;
}
