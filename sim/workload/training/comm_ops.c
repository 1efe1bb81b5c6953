#include "sim/workload/training/comm_ops.h"

#include <math.h>

struct lister {
    const struct training *training;
    const struct sharding *sharding;
    const struct device_model *device;
    const struct layer_shard *shard;
    struct comm_ops list;
};

static struct comm_op comm_op_along(const struct sharding *sharding,
                                    enum parallelism_axis parallelism,
                                    enum podsim_operation operation, double bytes, int count)
{
    return (struct comm_op){
        .operation = operation,
        .bytes = bytes,
        .count = count,
        .hiding = operation == PODSIM_PERMUTE      ? HIDES_NEVER
                  : parallelism == PARALLEL_TENSOR ? HIDES_IN_PIECES
                                                   : HIDES_FREELY,
        .label = parallelism_keys[parallelism].name,
        .team = sharding->teams[parallelism],
        .ranks = sharding->degrees[parallelism],
        .spans_slices = parallelism == sharding->across,
    };
}

static void add(struct lister *lister, enum parallelism_axis parallelism,
                enum podsim_operation operation, double bytes, int count)
{
    if (lister->sharding->degrees[parallelism] > 1 && count > 0 && bytes > 0)
        lister->list.items[lister->list.count++] =
            comm_op_along(lister->sharding, parallelism, operation, bytes, count);
}

/* FSDP's chips shard all weights. The experts' chips shard those that are no expert's once more. */
static void add_weights(struct lister *lister, enum podsim_operation operation, double bytes_each)
{
    add(lister, PARALLEL_FSDP, operation,
        bytes_each * fsdp_weights(lister->shard, lister->sharding), 1);
    add(lister, PARALLEL_EXPERT, operation, bytes_each * lister->shard->common_weights, 1);
}

/* Megatron sends a token once to each host that has an expert for it, and passes it on within the
 * host. This is the share of the copies that is left, which the slower network between hosts
 * carries. */
static double share_between_hosts(const struct lister *lister)
{
    const struct sharding *sharding = lister->sharding;
    const struct device_model *device = lister->device;
    int stride = sharding->expert_team.part.size > 0 ? sharding->expert_team.part.stride : 1;
    double on_host = fmax(1, (double)podsim_shape_volume(&device->host) / stride);
    double hosts = ceil(sharding->expert_chips / on_host);
    if (hosts == 1 || device->fabric != FABRIC_SWITCH ||
        stack_of(lister->training, sharding, device) != TRAINING_MEGATRON)
        return 1;
    double copies = lister->shard->layer->mlp.active_experts;
    double reached = hosts * (1 - pow(1 - 1 / hosts, copies));
    /* The links within a host still carry them all. */
    double least = device->dcn.bytes_per_s / device->link.bytes_per_s / (1 - 1 / hosts);
    return fmin(1, fmax(reached / copies, least));
}

/* Tokens go to their experts and come back, in either pass, and go again to be recomputed. */
static void add_routing(struct lister *lister, enum pass pass)
{
    const struct sharding *sharding = lister->sharding;
    bool again = !is_forward(pass) && remat_recomputes(&lister->training->remat, TENSOR_MLP_INSIDE);
    if (sharding->expert_chips > 1 && lister->shard->routed > 0)
        lister->list.items[lister->list.count++] = (struct comm_op){
            .operation = PODSIM_ALL_TO_ALL,
            .bytes = lister->shard->routed * ACTIVATION_BYTES * share_between_hosts(lister),
            .count = 2 + again,
            .label = parallelism_keys[PARALLEL_EXPERT].name,
            .team = sharding->expert_team,
            .ranks = sharding->expert_chips,
        };
}

/* Each half of a layer gathers its inputs and scatters its outputs, in either pass, and again if
 * they are recomputed. Experts that lie over the tensor team take its tokens as they are. */
static void add_activations(struct lister *lister, enum pass pass)
{
    const struct layer_shard *shard = lister->shard;
    const struct layer *layer = shard->layer;
    const struct remat *remat = &lister->training->remat;
    double bytes = shard->tokens * lister->training->model.width * ACTIVATION_BYTES;
    if (!layer) {
        bool gathers = (shard->block == BLOCK_HEAD) == is_forward(pass);
        add(lister, PARALLEL_TENSOR, gathers ? PODSIM_ALL_GATHER : PODSIM_REDUCE_SCATTER, bytes, 1);
        return;
    }
    bool mixes = layer->mixer != MIXER_NONE;
    bool splits_mlp = layer->mlp.width > 0 ||
                      (layer->mlp.experts > 0 && !has_experts_over_tensor(lister->sharding));
    int gathers = mixes + splits_mlp;
    int scatters = gathers;
    if (!is_forward(pass)) {
        gathers += mixes && (recomputed_share(remat, OUTPUT_QUERIES) > 0 ||
                             recomputed_share(remat, OUTPUT_KEYS_AND_VALUES) > 0);
        gathers += splits_mlp && remat_recomputes(remat, TENSOR_MLP_INSIDE);
        scatters += layer_halves(layer) == 2 && remat_recomputes(remat, TENSOR_MIXER_OUTPUT);
    }
    add(lister, PARALLEL_TENSOR, PODSIM_ALL_GATHER, bytes, gathers);
    add(lister, PARALLEL_TENSOR, PODSIM_REDUCE_SCATTER, bytes, scatters);
    add_routing(lister, pass);
}

static void add_context(struct lister *lister, enum podsim_operation operation)
{
    const struct sharding *sharding = lister->sharding;
    double elements = lister->shard->gathered;
    if (elements > 0)
        lister->list.items[lister->list.count++] = (struct comm_op){
            .operation = operation,
            .bytes = elements * ACTIVATION_BYTES,
            .count = 1,
            .label = parallelism_keys[PARALLEL_CONTEXT].name,
            .team = sharding->context_team,
            .ranks = sharding->context,
        };
}

struct comm_ops comm_ops_of(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device, const struct layer_shard *shard,
                            enum pass pass)
{
    struct lister lister = {training, sharding, device, .shard = shard};
    bool once = holds_weights_whole(sharding);
    if (once ? pass == PASS_FIRST_FORWARD : is_forward(pass) || shard->block != BLOCK_EMBEDDING)
        add_weights(&lister, PODSIM_ALL_GATHER, operand_bytes(training));
    add_activations(&lister, pass);
    add_context(&lister, PODSIM_ALL_GATHER);
    if (is_forward(pass))
        return lister.list;
    add_context(&lister, PODSIM_REDUCE_SCATTER);
    if (!once || pass == PASS_LAST_BACKWARD)
        add_weights(&lister, PODSIM_REDUCE_SCATTER, GRADIENT_BYTES);
    if (pass == PASS_LAST_BACKWARD)
        add(&lister, PARALLEL_DATA, PODSIM_ALL_REDUCE,
            GRADIENT_BYTES * fsdp_weights(shard, sharding) / sharding->degrees[PARALLEL_FSDP], 1);
    return lister.list;
}

struct comm_op pipeline_send_of(const struct training *training, const struct sharding *sharding)
{
    double bytes = layer_shard_of(training, sharding, BLOCK_HEAD).residuals * ACTIVATION_BYTES;
    return comm_op_along(sharding, PARALLEL_PIPELINE, PODSIM_PERMUTE, bytes, 1);
}
