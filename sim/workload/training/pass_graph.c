#include "sim/workload/training/pass_graph.h"

#include <math.h>
#include <stdlib.h>

struct pass_writer pass_writer_open(const struct training *training,
                                    const struct sharding *sharding,
                                    const struct device_model *device)
{
    int count = transformer_blocks(&training->model);
    struct block_work *work = allocate((size_t)count, sizeof *work);
    for (int block = 0; block < count; block++) {
        work[block].shard = layer_shard_of(training, sharding, block);
        work[block].compute = compute_cost_of(training, sharding, &work[block].shard, device);
    }
    return (struct pass_writer){training, sharding, device, work, .body = TOP_LEVEL, .last = -1};
}

struct graph pass_writer_close(struct pass_writer *writer)
{
    free(writer->work);
    return writer->graph;
}

int pass_writer_begin_routine(struct pass_writer *writer, const char *label)
{
    writer->last = -1;
    writer->body =
        graph_add(&writer->graph, (struct op){OP_ROUTINE, 1, .label = label}, TOP_LEVEL, NULL, 0);
    return writer->body;
}

/* Returns its loop. */
static int begin_phase(struct pass_writer *writer, double repeat, double compute_s,
                       const char *label)
{
    writer->last = graph_add(&writer->graph, (struct op){OP_LOOP, repeat, .label = label},
                             writer->body, &writer->last, writer->last >= 0);
    graph_add(&writer->graph, (struct op){OP_COMPUTE, 1, .time_s = compute_s}, writer->last, NULL,
              0);
    return writer->last;
}

void write_computing(struct pass_writer *writer, double repeat, double compute_s)
{
    if (repeat > 0 && compute_s > 0)
        begin_phase(writer, repeat, compute_s, NULL);
}

/* So much of a collective's bytes, beside some computing. */
static void write_phase(struct pass_writer *writer, double repeat, double compute_s,
                        const struct comm_op *op, double share)
{
    if (repeat == 0 || share == 0)
        return;
    const struct collective collective = {
        .bytes = (uint64_t)ceil(fmin(share * op->bytes, (double)MAX_COLLECTIVE_BYTES)),
        .operation = op->operation,
        .type = PODSIM_BF16,
        .axes = op->team.axes,
        .part = op->team.part,
    };
    int loop = begin_phase(writer, repeat, compute_s, NULL);
    graph_add(&writer->graph, (struct op){OP_COLLECTIVE, 1, op->label, .collective = collective},
              loop, NULL, 0);
}

/* What each chip sends for a byte of the collective, within its slice and to other slices. */
struct traffic {
    double within;
    double across;
};

static struct traffic traffic_of(const struct pass_writer *writer, const struct comm_op *op)
{
    int slices = op->spans_slices ? writer->sharding->slices : 1;
    double within = (double)op->ranks / slices;
    double ways = op->operation == PODSIM_ALL_REDUCE ? 2 : 1;
    return (struct traffic){ways * (1 - 1 / within), ways * (1 - 1.0 / slices) / within};
}

/* A TPU reaches other slices through its host, whose processor adds up their gradients. */
static void write_host_work(struct pass_writer *writer, double repeat, const struct comm_op *op)
{
    bool reduces = op->operation == PODSIM_ALL_REDUCE || op->operation == PODSIM_REDUCE_SCATTER;
    double time_s = time_at(op->bytes * traffic_of(writer, op).across,
                            writer->device->training.host_reduce_bandwidth);
    if (reduces && repeat > 0 && time_s > 0)
        begin_phase(writer, repeat, time_s, "host_reduce");
}

void write_collective(struct pass_writer *writer, double repeat, const struct comm_op *op)
{
    write_phase(writer, repeat, 0, op, 1);
    write_host_work(writer, repeat, op);
}

static double hidden_share(const struct pass_writer *writer, const struct comm_op *op)
{
    const struct training_parameters *parameters = &writer->device->training;
    if (op->hiding == HIDES_NEVER)
        return 0;
    return parameters->overlap * (op->hiding == HIDES_IN_PIECES ? parameters->tensor_overlap : 1);
}

/* How much of the computing a collective should get to hide behind. It only shares that out: every
 * time comes from a comm_timer. */
static double overlap_weight(const struct pass_writer *writer, const struct comm_op *op)
{
    const struct device_model *device = writer->device;
    double axes = op->team.axes ? fmax(1, __builtin_popcount(op->team.axes & ~PODSIM_AXIS_ISLANDS))
                                : device->pod.axes;
    double bytes_per_s = 2 * axes * device->link.bytes_per_s;
    if (device->fabric == FABRIC_SWITCH) {
        /* A team that leaves its host has the DCN links of its members there. */
        double stride = fmax(1, op->team.part.stride);
        double on_host = fmax(1, podsim_shape_volume(&device->host) / stride);
        bytes_per_s = fmin(device->link.bytes_per_s,
                           op->ranks > on_host ? on_host * device->dcn.bytes_per_s : INFINITY);
    }
    const struct traffic traffic = traffic_of(writer, op);
    return hidden_share(writer, op) * op->count * op->bytes *
           (traffic.within / bytes_per_s + traffic.across / device->dcn.bytes_per_s);
}

/* Collectives take turns behind the computing, as far as the device can hide them. A block's
 * weights really hide behind its neighbour's computing, which is as long as its own. */
static void write_block(struct pass_writer *writer, const struct block_work *work, enum pass pass,
                        double repeat)
{
    double compute_s = is_forward(pass) ? work->compute.forward_s : work->compute.backward_s;
    struct comm_ops list =
        comm_ops_of(writer->training, writer->sharding, writer->device, &work->shard, pass);
    double weights = 0;
    for (int i = 0; compute_s > 0 && i < list.count; i++)
        weights += overlap_weight(writer, &list.items[i]);
    if (weights == 0)
        write_computing(writer, repeat, compute_s);
    for (const struct comm_op *it = list.items; it < list.items + list.count; it++) {
        double hidden = weights > 0 ? hidden_share(writer, it) : 0;
        write_phase(writer, repeat * it->count, 0, it, 1 - hidden);
        if (hidden > 0)
            write_phase(writer, repeat * it->count,
                        compute_s * overlap_weight(writer, it) / weights / it->count, it, hidden);
        write_host_work(writer, repeat * it->count, it);
    }
}

void write_pass(struct pass_writer *writer, const struct blocks *blocks, enum pass pass,
                double repeat)
{
    for (int block = 0; block < transformer_blocks(&writer->training->model); block++)
        if (repeat * blocks->counts[block] > 0)
            write_block(writer, &writer->work[block], pass, repeat * blocks->counts[block]);
}

void write_weight_traffic(struct pass_writer *writer, const struct blocks *blocks, enum pass pass)
{
    for (int block = 0; block < transformer_blocks(&writer->training->model); block++) {
        struct comm_ops list = comm_ops_of(writer->training, writer->sharding, writer->device,
                                           &writer->work[block].shard, pass);
        for (const struct comm_op *it = list.items; it < list.items + list.count; it++)
            if (it->hiding == HIDES_FREELY)
                write_collective(writer, (double)blocks->counts[block] * it->count, it);
    }
}
