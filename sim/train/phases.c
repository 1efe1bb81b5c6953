/* All chips run one program in lockstep, as they do under XLA. Like work is gathered into one
 * repeated phase, since the order within a step changes no time. */
#include "sim/train/phases.h"

#include "sim/train/exchanges.h"
#include "sim/train/memory.h"
#include "support/memory.h"

#include <math.h>

struct writer {
    const struct training *training;
    const struct sharding *sharding;
    const struct model *device;
    struct table *known;
    LIST(struct phase) phases;
    const char *purpose; /* of the phases now being written */
};

static void write_computing(struct writer *writer, double repeat, double compute_s)
{
    if (repeat > 0 && compute_s > 0)
        APPEND(writer->phases, (struct phase){repeat, compute_s, .purpose = writer->purpose});
}

/* So much of an exchange's bytes, beside some computing. */
static void write_phase(struct writer *writer, double repeat, double compute_s,
                        const struct exchange *exchange, double share)
{
    if (repeat == 0 || share == 0)
        return;
    const struct collective collective = {
        .bytes = (uint64_t)ceil(fmin(share * exchange->bytes, (double)MAX_COLLECTIVE_BYTES)),
        .operation = exchange->operation,
        .type = PODSIM_BF16,
        .axes = exchange->team.axes,
        .channels = 1,
        .part = exchange->team.part,
    };
    const struct strand strand = {collective_share(writer->known, &collective), 1,
                                  exchange->purpose};
    APPEND(writer->phases,
           (struct phase){repeat, compute_s, .strands = duplicate(&strand, 1, sizeof strand),
                          .strand_count = 1, .purpose = writer->purpose});
}

/* How much of the computing an exchange should get to hide behind. It only shares that out: every
 * time comes from a probe. */
static double claim_of(const struct writer *writer, const struct exchange *exchange)
{
    if (!exchange->may_hide)
        return 0;
    int slices = exchange->spans_slices ? writer->sharding->slices : 1;
    double within = (double)exchange->ranks / slices;
    double links = exchange->team.axes
                       ? fmax(1, __builtin_popcount(exchange->team.axes & ~PODSIM_AXIS_ISLANDS))
                       : writer->device->pod.axes;
    double s_per_byte = (1 - 1 / within) / (2 * links * writer->device->link.bytes_per_s) +
                        (1 - 1.0 / slices) / (within * writer->device->dcn.bytes_per_s);
    return exchange->count * exchange->bytes * s_per_byte *
           (exchange->operation == PODSIM_ALL_REDUCE ? 2 : 1);
}

/* Exchanges take turns behind the computing, as far as the device can hide them. A block's weights
 * really hide behind its neighbour's computing, which is as long as its own. */
static void write_pass(struct writer *writer, const struct portion *portion,
                       const struct effort *effort, enum pass pass, double repeat)
{
    if (repeat == 0)
        return;
    double compute_s = is_forward(pass) ? effort->forward_s : effort->backward_s;
    double overlap = compute_s > 0 ? writer->device->training.overlap : 0;
    struct exchanges list = exchanges_of(writer->training, writer->sharding, portion, pass);
    double claims = 0;
    for (int i = 0; overlap > 0 && i < list.count; i++)
        claims += claim_of(writer, &list.items[i]);
    if (claims == 0)
        write_computing(writer, repeat, compute_s);
    for (const struct exchange *it = list.items; it < list.items + list.count; it++) {
        double hidden = it->may_hide ? overlap : 0;
        write_phase(writer, repeat * it->count, 0, it, 1 - hidden);
        if (hidden > 0)
            write_phase(writer, repeat * it->count,
                        compute_s * claim_of(writer, it) / claims / it->count, it, hidden);
    }
}

/* Of the `turns`, `ends` are the step's first microbatch, and as many its last. */
static void write_block(struct writer *writer, enum block block, double turns, double ends)
{
    int blocks = sharding_blocks(writer->sharding, &writer->training->model, block);
    if (blocks == 0 || turns == 0)
        return;
    const struct portion portion = portion_of(writer->training, writer->sharding, block);
    const struct effort effort =
        effort_of(writer->training, writer->sharding, &portion, writer->device);
    write_pass(writer, &portion, &effort, PASS_FIRST_FORWARD, ends * blocks);
    write_pass(writer, &portion, &effort, PASS_FORWARD, (turns - ends) * blocks);
    write_pass(writer, &portion, &effort, PASS_BACKWARD, (turns - ends) * blocks);
    write_pass(writer, &portion, &effort, PASS_LAST_BACKWARD, ends * blocks);
}

static void write_layers(struct writer *writer, double turns, double ends)
{
    write_block(writer, BLOCK_DENSE, turns, ends);
    write_block(writer, BLOCK_SPARSE, turns, ends);
    struct exchange handover = handover_of(writer->training, writer->sharding);
    if (handover.ranks > 1)
        write_phase(writer, turns * handover.count, 0, &handover, 1);
}

/* It reads the gradients, and reads and writes the weights and its own state. */
static double optimizer_s(const struct training *training, const struct sharding *sharding,
                          const struct model *device)
{
    const struct memory_use use = memory_use_of(training, sharding);
    double bytes = use.parts[HOLDING_GRADIENTS] +
                   2 * (use.parts[HOLDING_WEIGHTS] + use.parts[HOLDING_OPTIMIZER]);
    return device->hbm_bandwidth > 0 ? bytes / device->hbm_bandwidth : 0;
}

struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct model *device, struct table *known)
{
    struct writer writer = {training, sharding, device, known, .purpose = NULL};
    write_block(&writer, BLOCK_EMBEDDING, sharding->microbatches, 1);
    write_layers(&writer, sharding->microbatches, 1);
    write_block(&writer, BLOCK_HEAD, sharding->microbatches, 1);
    write_computing(&writer, 1, optimizer_s(training, sharding, device));
    writer.purpose = "bubble"; /* the pipeline fills and drains */
    write_layers(&writer, sharding->degrees[BY_PIPELINE] - 1, 0);
    writer.purpose = "jitter"; /* hosts are never quite in step, and all wait for the slowest */
    write_computing(&writer, training->model.layers,
                    device->training.dcn_jitter_s * sqrt(sharding->slices - 1));
    return (struct step){writer.phases.items, (int)writer.phases.count};
}

struct effort training_effort(const struct training *training, const struct sharding *sharding,
                              const struct model *device)
{
    double update_s = optimizer_s(training, sharding, device);
    struct effort total = {.by_labour_s[LABOUR_OPTIMIZER] = update_s, .memory_bound_s = update_s};
    for (enum block block = 0; block < BLOCKS; block++) {
        const struct portion portion = portion_of(training, sharding, block);
        struct effort each = effort_of(training, sharding, &portion, device);
        double times =
            (double)sharding->microbatches * sharding_blocks(sharding, &training->model, block);
        total.forward_s += times * each.forward_s;
        total.backward_s += times * each.backward_s;
        total.memory_bound_s += times * each.memory_bound_s;
        for (int labour = 0; labour < LABOURS; labour++)
            total.by_labour_s[labour] += times * each.by_labour_s[labour];
    }
    return total;
}
