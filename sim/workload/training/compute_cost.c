#include "sim/workload/training/compute_cost.h"

#include "models/product_time.h"

#include <math.h>

const char *const op_category_names[OP_CATEGORIES] = {"matmuls",    "attention",  "elementwise",
                                                      "routing",    "quantizing", "recomputing",
                                                      "offloading", "optimizer"};

struct work {
    enum op_category category;
    double forward_s;
    double backward_s;
    double recomputed; /* the share of the forward work that the backward pass does again */
    bool is_memory_bound;
};

static void add_work(struct compute_cost *compute, struct work work)
{
    double again_s = work.recomputed * work.forward_s;
    compute->forward_s += work.forward_s;
    compute->backward_s += work.backward_s + again_s;
    compute->by_category_s[work.category] += work.forward_s + work.backward_s;
    compute->by_category_s[CATEGORY_RECOMPUTING] += again_s;
    compute->memory_bound_s +=
        work.is_memory_bound ? work.forward_s + work.backward_s + again_s : 0;
}

/* Work that only moves so many elements forward, and twice as many backward. */
static void add_passes(struct compute_cost *compute, const struct device_model *device,
                       enum op_category category, double elements, double recomputed)
{
    double time_s = time_at(elements * ACTIVATION_BYTES, device->hbm_bandwidth);
    add_work(compute, (struct work){category, time_s, 2 * time_s, recomputed, true});
}

/* Backward, there is a product for the gradient of the inputs and one for that of the weights. */
static void add_matmul(struct compute_cost *compute, const struct training *training,
                       const struct layer_shard *shard, const struct matrix *it,
                       const struct device_model *device)
{
    double count = fmin(it->copies, ceil(shard->tokens * it->uses));
    double rows = shard->tokens * it->uses / count;
    const double sides[3][3] = {{rows, it->inputs, it->outputs},
                                {rows, it->outputs, it->inputs},
                                {it->inputs, rows, it->outputs}};
    struct product_time times[3];
    for (int i = 0; i < 3; i++)
        times[i] =
            product_time_of(device, &(struct product){count, sides[i][0], sides[i][1], sides[i][2],
                                                      training->dtype, it->is_routed});
    bool is_needed = shard->layer && it->role != MATRIX_ROW_PARALLEL_LAST;
    double recomputed = is_needed ? recomputed_share(&training->remat, it->output) : 0;
    add_work(compute,
             (struct work){CATEGORY_MATMULS, times[0].time_s, times[1].time_s + times[2].time_s,
                           recomputed, times[0].is_memory_bound});
    /* Each of the three matrices is an operand of two of the three products. */
    double elements = count * (rows * (it->inputs + it->outputs) + it->inputs * it->outputs);
    if (training->dtype != DTYPE_BF16)
        add_passes(compute, device, CATEGORY_QUANTIZING,
                   device->training.quantizing_passes * elements * 2 / 3, recomputed);
}

/* A head that is narrower than the matrix unit leaves the rest of it idle while it scores keys. The
 * values' width can be the side that streams through. */
static double attention_s(const struct training *training, const struct sharding *sharding,
                          struct layer layer, const struct device_model *device)
{
    layer.attention.key_width = (int)padded_to_tile(device, layer.attention.key_width);
    double flop = layer_mixing_flop(&layer, training->sequence, device->training.attention_tile);
    return flop * sharding->tokens / sharding->degrees[PARALLEL_TENSOR] /
           (device->flops * device->training.attention_efficiency);
}

/* Tensors go to the host during their layer's forward pass, and come back during its backward. */
static void add_offloading(struct compute_cost *compute, double transfer_s)
{
    double waits_s =
        fmax(0, transfer_s - compute->forward_s) + fmax(0, transfer_s - compute->backward_s);
    compute->forward_s = fmax(compute->forward_s, transfer_s);
    compute->backward_s = fmax(compute->backward_s, transfer_s);
    compute->by_category_s[CATEGORY_OFFLOADING] = waits_s;
}

static struct compute_cost cost_on(const struct training *training, const struct sharding *sharding,
                                   const struct layer_shard *shard,
                                   const struct device_model *device)
{
    const struct training_parameters *parameters = &device->training;
    const struct remat *remat = &training->remat;
    const struct layer *layer = shard->layer;
    struct compute_cost compute = {0};
    const struct matrices *list = &shard->matrices;
    for (const struct matrix *it = list->items; it < list->items + list->count; it++)
        if (it->uses > 0)
            add_matmul(&compute, training, shard, it, device);
    if (shard->block != BLOCK_EMBEDDING)
        add_passes(&compute, device, CATEGORY_ELEMENTWISE,
                   parameters->elementwise_passes * shard->activations, layer && remat->recomputes);
    if (!layer)
        return compute;
    /* Only the way to the experts is ever gone again. */
    add_passes(&compute, device, CATEGORY_ROUTING, parameters->routing_passes * shard->routed,
               remat->recomputes / 2.0);
    double mixing_s = attention_s(training, sharding, *layer, device);
    add_work(&compute, (struct work){CATEGORY_ATTENTION, mixing_s, 2 * mixing_s,
                                     .recomputed = remat_recomputes(remat, TENSOR_CONTEXT)});
    add_offloading(&compute,
                   time_at(shard->offloaded * ACTIVATION_BYTES, parameters->host_bandwidth));
    return compute;
}

struct compute_cost compute_cost_of(const struct training *training,
                                    const struct sharding *sharding,
                                    const struct layer_shard *shard,
                                    const struct device_model *device)
{
    if (stack_of(training, sharding, device) != TRAINING_MEGATRON)
        return cost_on(training, sharding, shard, device);
    struct device_model tuned = *device;
    struct training_parameters *it = &tuned.training;
    it->matmul_efficiency = fmin(1, it->matmul_efficiency * it->megatron_matmuls);
    it->attention_efficiency = fmin(1, it->attention_efficiency * it->megatron_attention);
    it->elementwise_passes /= it->megatron_elementwise;
    return cost_on(training, sharding, shard, &tuned);
}
