#include "sim/workload/training/step_graph.h"

#include "sim/workload/training/memory.h"
#include "sim/workload/training/pipeline_graph.h"

#include <math.h>

static double optimizer_s(const struct pass_writer *writer)
{
    return time_at(memory_use_of(writer->training, writer->sharding).updated,
                   writer->device->hbm_bandwidth);
}

static void write_stage(struct pass_writer *writer, const struct blocks *blocks)
{
    double others = writer->sharding->microbatches - 1;
    write_pass(writer, blocks, PASS_FIRST_FORWARD, 1);
    write_pass(writer, blocks, PASS_FORWARD, others);
    write_pass(writer, blocks, PASS_BACKWARD, others);
    write_pass(writer, blocks, PASS_LAST_BACKWARD, 1);
    write_computing(writer, 1, optimizer_s(writer));
}

struct graph training_graph(const struct training *training, const struct sharding *sharding,
                            const struct device_model *device)
{
    struct pass_writer writer = pass_writer_open(training, sharding, device);
    if (sharding->degrees[PARALLEL_PIPELINE] > 1) {
        write_pipeline(&writer, optimizer_s(&writer));
    } else {
        const struct blocks all = blocks_of_stage(&training->model, sharding, 0);
        write_stage(&writer, &all);
    }
    return pass_writer_close(&writer);
}

static struct step compiled(struct graph graph)
{
    struct step step;
    step_compile(graph, &step, NULL); /* these graphs always compile */
    return step;
}

struct step training_step(const struct training *training, const struct sharding *sharding,
                          const struct device_model *device)
{
    return compiled(training_graph(training, sharding, device));
}

double training_bound_s(const struct training *training, const struct sharding *sharding,
                        const struct device_model *device, const struct estimator *estimator)
{
    struct graph graph;
    double bound_s;
    if (sharding->degrees[PARALLEL_PIPELINE] > 1) {
        struct pass_writer writer = pass_writer_open(training, sharding, device);
        bound_s = pipeline_bound_s(&writer, estimator) + optimizer_s(&writer) / estimator->speed;
        graph = pass_writer_close(&writer);
    } else {
        graph = training_graph(training, sharding, device);
        bound_s = graph_estimate_s(&graph, estimator, NULL);
    }
    graph_release(&graph);
    return bound_s;
}

static struct compute_cost computing_of(const struct pass_writer *writer,
                                        const struct blocks *blocks)
{
    struct compute_cost total = {0};
    for (int block = 0; block < transformer_blocks(&writer->training->model); block++) {
        const struct compute_cost *each = &writer->work[block].compute;
        double times = (double)writer->sharding->microbatches * blocks->counts[block];
        total.forward_s += times * each->forward_s;
        total.backward_s += times * each->backward_s;
        total.memory_bound_s += times * each->memory_bound_s;
        for (int category = 0; category < OP_CATEGORIES; category++)
            total.by_category_s[category] += times * each->by_category_s[category];
    }
    return total;
}

/* Of equals, the last. */
static struct blocks busiest_stage(const struct pass_writer *writer)
{
    struct blocks busiest = {0};
    double longest_s = 0;
    for (int stage = 0; stage < writer->sharding->degrees[PARALLEL_PIPELINE]; stage++) {
        const struct blocks own =
            blocks_of_stage(&writer->training->model, writer->sharding, stage);
        const struct compute_cost cost = computing_of(writer, &own);
        if (cost.forward_s + cost.backward_s >= longest_s)
            busiest = own;
        longest_s = fmax(longest_s, cost.forward_s + cost.backward_s);
    }
    return busiest;
}

struct stage_work busiest_stage_work(const struct training *training,
                                     const struct sharding *sharding,
                                     const struct device_model *device)
{
    struct pass_writer writer = pass_writer_open(training, sharding, device);
    const struct blocks blocks = busiest_stage(&writer);
    struct compute_cost compute = computing_of(&writer, &blocks);
    compute.by_category_s[CATEGORY_OPTIMIZER] = optimizer_s(&writer);
    compute.memory_bound_s += compute.by_category_s[CATEGORY_OPTIMIZER];
    write_stage(&writer, &blocks);
    return (struct stage_work){compiled(pass_writer_close(&writer)), compute};
}
