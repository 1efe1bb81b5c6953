#include "sim/workload/serving/replica_plan.h"

#include "sim/workload/base/rank_team.h"
#include "sim/workload/serving/serve_read.h"
#include "sim/workload/serving/stack.h"

#include <glib.h>
#include <math.h>

bool settle_serving_degrees(const struct serving *serving, int chips, int degrees[SERVING_AXES],
                            struct podsim_error *err)
{
    double given = 1;
    for (int axis = 0; axis < SERVING_AXES; axis++)
        given *= degrees[axis] = MAX(serving->degrees[axis], 1);
    bool takes_rest = serving->degrees[SERVING_TENSOR] == 0;
    if (takes_rest ? fmod(chips, given) != 0 : given != chips)
        return podsim_fail(
            err, PODSIM_INVALID, "the degrees multiply to %s, which %s the %s chips%s",
            show_count(given).text, takes_rest ? "does not divide" : "is not",
            show_count(chips).text, takes_rest ? "" : "; without tensor, it takes what is left");
    degrees[SERVING_TENSOR] *= chips / (int)given;
    return degrees_suit_model(&serving->model, degrees[SERVING_TENSOR], degrees[SERVING_EXPERT],
                              "; give some chips to parallel.data", err);
}

static void add_matrices(struct replica_plan *plan, int block, double count)
{
    const struct transformer *model = &plan->serving->model;
    struct matrices list = transformer_matrices(model, block);
    for (struct matrix *it = list.items; it < list.items + list.count; it++) {
        double parts = plan->degrees[SERVING_TENSOR];
        *(it->role == MATRIX_COLUMN_PARALLEL ? &it->outputs : &it->inputs) /=
            it->max_parts > 0 ? fmin(parts, it->max_parts) : parts;
        double weights = count * it->inputs * it->outputs;
        double stored = weights * it->copies / (it->is_routed ? plan->degrees[SERVING_EXPERT] : 1);
        plan->weight_bytes += it->is_tied ? 0 : stored * dtype_bytes(plan->serving->dtype);
        struct matrix_load *load = block == BLOCK_HEAD ? &plan->head
                                   : it->is_routed     ? &plan->routed
                                                       : &plan->common;
        load->stored += it->uses > 0 ? stored : 0;
        load->used += weights * it->uses;
        load->activations += count * it->uses * (it->inputs + it->outputs);
    }
}

/* Past it, the layers that see only some tokens see no more. */
static int window_of(const struct transformer *model)
{
    double window = 0;
    for (size_t i = 0; i < model->kinds.count; i++) {
        const struct attention *it = &model->kinds.items[i].layer.attention;
        window = fmax(window, fmax(fmax(it->window, it->chunk),
                                   (double)it->selected * MAX(it->compression, 1)));
    }
    return (int)fmin(window, MAX_REQUEST_TOKENS);
}

typedef double layer_amount(const struct replica_plan *plan, const struct layer *layer, int tokens);

static double in_all_layers(const struct replica_plan *plan, layer_amount *amount, int tokens)
{
    const struct transformer *model = &plan->serving->model;
    double total = 0;
    for (size_t i = 0; i < model->kinds.count; i++)
        total += model->kinds.items[i].count * amount(plan, &model->kinds.items[i].layer, tokens);
    return total;
}

/* A line up to the window, and another beyond it. */
static struct podsim_growth growth_of(const struct replica_plan *plan, layer_amount *amount)
{
    int window = plan->cache.window;
    int far = 8 * MAX(window, 1024);
    double at_zero = in_all_layers(plan, amount, 0);
    double at_window = in_all_layers(plan, amount, window);
    double per_token = (in_all_layers(plan, amount, far) - at_window) / (far - window);
    return (struct podsim_growth){
        at_zero, per_token, window > 0 ? fmax(0, (at_window - at_zero) / window - per_token) : 0};
}

/* A chip keeps whole heads of keys and values, and all of a latent vector. */
static double own_part(const struct replica_plan *plan, const struct layer *layer, double bytes)
{
    const struct attention *it = &layer->attention;
    double tensor = plan->degrees[SERVING_TENSOR];
    double state = layer_cache_bytes(layer, 0, 0);
    double share =
        it->kv_rank > 0 || it->kv_heads == 0 ? 1 : ceil(it->kv_heads / tensor) / it->kv_heads;
    return (bytes - state) * share + state / tensor;
}

static double whole_cache(const struct replica_plan *plan, const struct layer *layer, int tokens)
{
    return layer_cache_bytes(layer, tokens, dtype_bytes(plan->serving->kv_dtype));
}

static double own_cache(const struct replica_plan *plan, const struct layer *layer, int tokens)
{
    return own_part(plan, layer, whole_cache(plan, layer, tokens));
}

static double own_reads(const struct replica_plan *plan, const struct layer *layer, int tokens)
{
    return own_part(plan, layer,
                    layer_read_bytes(layer, tokens, dtype_bytes(plan->serving->kv_dtype)));
}

static double prompt_flop(const struct replica_plan *plan, const struct layer *layer, int tokens)
{
    return layer_last_token_flop(layer, tokens, false) / plan->degrees[SERVING_TENSOR];
}

static double decode_flop(const struct replica_plan *plan, const struct layer *layer, int tokens)
{
    return layer_last_token_flop(layer, tokens, true) / plan->degrees[SERVING_TENSOR];
}

static void add_routing(struct replica_plan *plan)
{
    const struct transformer *model = &plan->serving->model;
    for (const struct layer_kind *it = model->kinds.items;
         it < model->kinds.items + model->kinds.count; it++) {
        const struct mlp *mlp = &it->layer.mlp;
        if (mlp->experts == 0)
            continue;
        plan->expert_layers += it->count;
        plan->routed_numbers += (double)it->count * mlp->active_experts * mlp->routed_width;
    }
    plan->log_unchosen =
        log1p(-fmin(plan->routed.used / plan->routed.stored / plan->degrees[SERVING_EXPERT], 1));
}

static void add_model(struct replica_plan *plan)
{
    const struct serving *serving = plan->serving;
    const struct transformer *model = &serving->model;
    for (int block = 0; block < transformer_blocks(model); block++)
        add_matrices(
            plan, block,
            block < FIRST_LAYER_BLOCK ? 1 : model->kinds.items[block - FIRST_LAYER_BLOCK].count);
    if (plan->routed.stored > 0)
        add_routing(plan);

    plan->shards = plan->degrees[SERVING_EXPERT] * plan->degrees[SERVING_DATA];
    plan->cache.window = window_of(model);
    plan->cache.size = growth_of(plan, own_cache);
    plan->cache_reads = growth_of(plan, own_reads);
    plan->decode_flop = growth_of(plan, decode_flop);
    plan->prompt_flop = growth_of(plan, prompt_flop);
    plan->whole_cache = growth_of(plan, whole_cache);
    plan->cache.most_for_one = usable_hbm(serving, plan->device) - plan->weight_bytes;
    plan->cache.capacity = fmax(plan->cache.most_for_one, 0) * plan->shards;
}

bool replica_plan_make(const struct serving *serving, const struct job_chips *chips,
                       struct replica_plan *out, struct podsim_error *err)
{
    *out = (struct replica_plan){serving, chips->device, device_mesh_chips(&chips->mesh),
                                 .cache = {.capacity = INFINITY, .most_for_one = INFINITY}};
    if (!serving->has_model)
        return true;
    if (!settle_serving_degrees(serving, out->chips, out->degrees, err))
        return false;
    add_model(out);
    return true;
}
