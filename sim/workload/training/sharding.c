/* Settles the degrees of parallelism, and lays them on the axes of a slice. */
#include "sim/workload/training/training.h"

#include <glib.h>
#include <math.h>

const char *const optimizer_names[] = {"adam", "adam_bf16", "adafactor", NULL};
const char *const training_stack_names[] = {"auto", "pytorch", "megatron", NULL};

enum { MICROBATCHES_A_STAGE = 4 };

/* Of stages x stages x interleave, to which the graph of an interleaved schedule grows. */
enum { MAX_INTERLEAVED_SIZE = 1 << 16 };

static int given_degree(const struct training *training, enum parallelism_axis axis)
{
    return MAX(training->degrees[axis], 1);
}

static double given_product(const struct training *training)
{
    double product = 1;
    for (int axis = 0; axis < PARALLEL_DEGREES; axis++)
        product *= given_degree(training, axis);
    return product;
}

/* The parallelism that reaches across the slices, or PARALLELISM_AXES if none can. */
static enum parallelism_axis axis_across(const int degrees[PARALLELISM_AXES], int slices)
{
    enum parallelism_axis parallelism = PARALLEL_DATA;
    while (parallelism >= PARALLEL_FSDP && degrees[parallelism] % slices != 0)
        parallelism--;
    return parallelism >= PARALLEL_FSDP ? parallelism : PARALLELISM_AXES;
}

/* Degrees that leave the slices out describe one slice, and the others copy it. So many chips of
 * the experts' degree are `shared` with the tensor's. */
static bool settle_degrees(const struct training *training, const struct device_mesh *mesh,
                           int shared, int degrees[PARALLELISM_AXES], struct podsim_error *err)
{
    for (int parallelism = 0; parallelism < PARALLELISM_AXES; parallelism++)
        degrees[parallelism] = given_degree(training, parallelism);
    if (degrees[PARALLEL_EXPERT] % shared != 0)
        return podsim_fail(err, PODSIM_INVALID,
                           "expert %d must be a multiple of tensor %d, to lie over it",
                           degrees[PARALLEL_EXPERT], shared);
    degrees[PARALLEL_EXPERT] /= shared;
    int chips = device_mesh_chips(mesh);
    double given = given_product(training) / shared;
    bool takes_rest = training->degrees[PARALLEL_FSDP] == 0;
    bool is_for_one_slice =
        training->is_elastic ||
        (takes_rest ? degrees[PARALLEL_DATA] % mesh->slices != 0 : given * mesh->slices == chips);
    int available = is_for_one_slice ? chips / mesh->slices : chips;
    if (takes_rest ? fmod(available, given) != 0 : given != available)
        return podsim_fail(err, PODSIM_INVALID,
                           "the degrees multiply to %s, which %s the %s chips%s%s",
                           show_count(given).text, takes_rest ? "does not divide" : "is not",
                           show_count(available).text, available < chips ? " of a slice" : "",
                           takes_rest ? "" : "; without fsdp, it takes what is left");
    degrees[PARALLEL_FSDP] *= available / (int)given * given_degree(training, PARALLEL_CONTEXT);
    if (is_for_one_slice)
        degrees[PARALLEL_DATA] *= mesh->slices;
    return axis_across(degrees, mesh->slices) < PARALLELISM_AXES ||
           podsim_fail(err, PODSIM_INVALID,
                       "data, pipeline or fsdp must be a multiple of the %d slices", mesh->slices);
}

static bool settle_experts_and_degrees(const struct training *training,
                                       const struct device_mesh *mesh, struct sharding *out,
                                       struct podsim_error *err)
{
    int tensor = given_degree(training, PARALLEL_TENSOR);
    out->expert_chips = given_degree(training, PARALLEL_EXPERT);
    if (training->expert_layout == EXPERTS_AS_THEY_FIT &&
        !settle_degrees(training, mesh, 1, out->degrees, NULL) &&
        settle_degrees(training, mesh, tensor, out->degrees, NULL))
        return true;
    return settle_degrees(training, mesh,
                          training->expert_layout == EXPERTS_OVER_TENSOR ? tensor : 1, out->degrees,
                          err);
}

/* Interleaved, the embedding and the head may each be a chunk of their own. */
static bool suits_pipeline(const struct transformer *model, const struct sharding *sharding,
                           struct podsim_error *err)
{
    int stages = sharding->degrees[PARALLEL_PIPELINE];
    double chunks = (double)stages * sharding->interleave;
    if (stages > model->layers)
        return podsim_fail(err, PODSIM_INVALID, "pipeline %d is more than the %d layers", stages,
                           model->layers);
    if (sharding->interleave == 1)
        return true;
    if (chunks > model->layers + 2)
        return podsim_fail(err, PODSIM_INVALID,
                           "pipeline %d with interleave %d makes %s chunks, of only %d layers",
                           stages, sharding->interleave, show_count(chunks).text, model->layers);
    return stages * chunks <= MAX_INTERLEAVED_SIZE ||
           podsim_fail(err, PODSIM_INVALID,
                       "pipeline x pipeline x interleave is over the limit of %s",
                       show_count(MAX_INTERLEAVED_SIZE).text);
}

/* Experts that lie over tensor teams are laid out as one team with them. */
static void lay_out(const struct device_mesh *mesh, struct sharding *sharding)
{
    const int *degrees = sharding->degrees;
    struct team *teams = sharding->teams;
    sharding->across = axis_across(degrees, mesh->slices);
    struct team_need requests[PARALLELISM_AXES];
    for (enum parallelism_axis axis = 0; axis < PARALLELISM_AXES; axis++)
        requests[axis] =
            (struct team_need){degrees[axis], axis == PARALLEL_FSDP, axis == sharding->across};
    int experts = requests[PARALLEL_EXPERT].size = sharding->expert_chips;
    if (has_experts_over_tensor(sharding))
        requests[PARALLEL_TENSOR].size = 1;
    lay_out_teams(mesh, requests, PARALLELISM_AXES, teams);
    sharding->expert_team = teams[PARALLEL_EXPERT];
    if (!has_experts_over_tensor(sharding))
        return;
    int tensor = degrees[PARALLEL_TENSOR];
    teams[PARALLEL_TENSOR] = team_within(sharding->expert_team, experts, 1, tensor);
    teams[PARALLEL_EXPERT] = team_within(sharding->expert_team, experts, tensor, experts / tensor);
}

/* As many as keep the pipeline's bubble small, if they can be equal. */
static int default_microbatches(int stages, int sequences)
{
    int count = stages == 1 ? 1 : MICROBATCHES_A_STAGE * stages;
    if (count >= sequences)
        return sequences;
    while (sequences % count != 0 && count > stages)
        count--;
    return count;
}

/* What is asked for, or else as many as it takes to give every chip a part of a sequence. */
static int context_for(const struct training *training, const struct sharding *sharding,
                       int sequences)
{
    if (training->degrees[PARALLEL_CONTEXT] > 1)
        return training->degrees[PARALLEL_CONTEXT];
    int fsdp = sharding->degrees[PARALLEL_FSDP];
    int context = MIN(MIN(fsdp, training->sequence), batch_shards(sharding) / sequences);
    while (context > 1 && fsdp % context != 0)
        context--;
    return MAX(context, 1);
}

static bool share_out_batch(const struct training *training, struct sharding *sharding,
                            struct podsim_error *err)
{
    const int *degrees = sharding->degrees;
    int shards = batch_shards(sharding);
    int whole_shards = shards / given_degree(training, PARALLEL_CONTEXT);
    sharding->microbatches = training->microbatches > 0
                                 ? training->microbatches
                                 : default_microbatches(degrees[PARALLEL_PIPELINE],
                                                        (training->batch - 1) / whole_shards + 1);
    if (sharding->microbatches > training->batch)
        return podsim_fail(err, PODSIM_INVALID, "%d microbatches are more than the %d sequences",
                           sharding->microbatches, training->batch);
    int sequences = (training->batch - 1) / sharding->microbatches + 1;
    sharding->context = context_for(training, sharding, sequences);
    if (sharding->context > training->sequence)
        return podsim_fail(err, PODSIM_INVALID,
                           "context %d is more than the %d tokens of a sequence", sharding->context,
                           training->sequence);
    sharding->context_team =
        team_within(sharding->teams[PARALLEL_FSDP], degrees[PARALLEL_FSDP], 1, sharding->context);
    sharding->tokens = ceil((double)sequences * sharding->context / shards) *
                       ceil((double)training->sequence / sharding->context);
    sharding->padding = 1 - (double)training->batch * training->sequence /
                                (sharding->tokens * shards * sharding->microbatches);
    return true;
}

bool sharding_find(const struct training *training, const struct device_mesh *mesh,
                   struct sharding *out, struct podsim_error *err)
{
    *out = (struct sharding){.slices = mesh->slices, .interleave = 1};
    if (!settle_experts_and_degrees(training, mesh, out, err))
        return false;
    if (out->degrees[PARALLEL_PIPELINE] > 1)
        out->interleave = MAX(training->interleave, 1);
    if (!degrees_suit_model(&training->model, out->degrees[PARALLEL_TENSOR], out->expert_chips, "",
                            err) ||
        !suits_pipeline(&training->model, out, err))
        return false;
    lay_out(mesh, out);
    return share_out_batch(training, out, err);
}

enum training_stack stack_of(const struct training *training, const struct sharding *sharding,
                             const struct device_model *device)
{
    if (device->device.kind != PODSIM_DEVICE_GPU)
        return TRAINING_AUTO;
    if (training->stack != TRAINING_AUTO)
        return training->stack;
    const int *degrees = sharding->degrees;
    bool splits_model = degrees[PARALLEL_TENSOR] > 1 || degrees[PARALLEL_EXPERT] > 1 ||
                        degrees[PARALLEL_PIPELINE] > 1;
    return splits_model ? TRAINING_MEGATRON : TRAINING_PYTORCH;
}

int resolved_degree(const struct training *training, const struct sharding *sharding,
                    enum parallelism_axis axis)
{
    int context = given_degree(training, PARALLEL_CONTEXT);
    if (axis == PARALLEL_CONTEXT)
        return context;
    if (axis == PARALLEL_EXPERT)
        return sharding->expert_chips;
    return sharding->degrees[axis] / (axis == PARALLEL_FSDP ? context : 1);
}
