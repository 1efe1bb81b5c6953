#include "property.h"

#include "sim/workload/training/stage.h"
#include "sim/workload/training/step_graph.h"

#include <math.h>

static double by_size_s(void *context, const struct collective *collective)
{
    return (double)collective->bytes / *(double *)context;
}

/* A stage that deadlocked would leave passes out. */
static double passes_in(const struct graph *graph)
{
    double passes = 0;
    for (size_t i = 0; i < graph->ops.count; i++)
        passes += graph->ops.items[i].stream > 0 ? graph->ops.items[i].repeat : 0;
    return passes;
}

START_TEST(every_pass_is_scheduled_and_the_bound_holds)
{
    struct device_model *device = device_model_open("v5p", NULL);
    struct training training = {.sequence = 128, .remat = named_remats[REMAT_FULL]};
    json_auto_t *name = json_string("llama3_8b");
    ck_assert(transformer_read(field_root(NULL, NULL, NULL), field_root(name, NULL, NULL),
                               (struct warning_sink){0}, &training.model));
    for (uint64_t number = 0; number < 300; number++) {
        uint64_t seed = number;
        int stages = training.degrees[PARALLEL_PIPELINE] = draw(&seed, 2, 11);
        training.interleave = draw(&seed, 1, (training.model.layers + 2) / stages);
        training.microbatches = draw(&seed, 1, number % 30 == 0 ? 3000 : 3 * stages);
        int replicas = draw(&seed, 1, 2);
        training.batch = replicas * training.microbatches;
        const struct device_mesh mesh = {{2, {stages, replicas, 1}}, 1, true};
        struct sharding sharding;
        require(sharding_find(&training, &mesh, &sharding, NULL), "case %d", (int)number);
        struct graph graph = training_graph(&training, &sharding, device);
        require(passes_in(&graph) == 2.0 * chunk_count(&sharding) * training.microbatches,
                "case %d leaves passes out", (int)number);
        const struct estimator links = {by_size_s, &(double){pow(10, draw(&seed, 7, 12))}, 1};
        require(training_bound_s(&training, &sharding, device, &links) <=
                    graph_estimate_s(&graph, &links, NULL) * (1 + 1e-9),
                "case %d beats its bound", (int)number);
        graph_release(&graph);
    }
    transformer_release(&training.model);
    device_model_destroy(device);
}
END_TEST

SUITE(every_pass_is_scheduled_and_the_bound_holds)
