/* A step analysis as JSON. docs/training.md gives the main keys. Times and costs leave out saves
 * and restarts, `flop_per_token` leaves out recomputing, and degrees are over the whole job. */
#include "analysis/step/step_analysis.h"

#include "analysis/step/expected_error.h"
#include "analysis/step/layer_text.h"
#include "analysis/step/program_report.h"
#include "sim/workload/training/memory.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>

static void add_throughput(json_t *object, const struct step_analysis *analysis, double step_s)
{
    struct throughput throughput = throughput_of(analysis, step_s);
    put(object, "step_time_s", json_finite(step_s));
    put(object, "time_s", json_finite(throughput.time_s));
    put(object, "cost_usd", json_finite(throughput.cost_usd));
    if (!analysis->training)
        return;
    put(object, "tokens", json_finite(throughput.tokens));
    put(object, "tokens_per_s", json_finite(throughput.tokens_per_s));
    put(object, "flop_per_s_per_chip", json_finite(throughput.flop_per_s));
    put(object, "mfu", json_finite(throughput.mfu));
}

static json_t *add_breakdown(json_t *object, const struct step_analysis *analysis,
                             const struct breakdown *breakdown)
{
    json_t *parts = checked(json_object());
    json_t *busy = checked(json_object());
    for (const struct step_part *part = breakdown->parts;
         part < breakdown->parts + breakdown->count; part++) {
        put(parts, part->name, json_finite(part->time_s));
        if (!isnan(part->busy_s))
            put(busy, part->name, json_finite(part->busy_s));
    }
    add_throughput(object, analysis, breakdown->step_s);
    put(object, "limit", json_string(breakdown->limit));
    put(object, "parts_s", parts);
    put(object, "collectives_s", busy);
    if (analysis->program) {
        put(object, "critical_operations", json_integer(breakdown->path.operations));
        put(object, "critical_path", critical_path_document(&breakdown->path));
    }
    return object;
}

static json_t *add_sharding(json_t *object, const struct training *training,
                            const struct sharding *sharding)
{
    json_t *degrees = checked(json_object());
    for (int parallelism = 0; parallelism < PARALLEL_DEGREES; parallelism++)
        put(degrees, parallelism_keys[parallelism].name,
            json_integer(resolved_degree(training, sharding, parallelism)));
    put(object, "parallel", degrees);
    put(object, "context", json_integer(sharding->context));
    put(object, "microbatches", json_integer(sharding->microbatches));
    put(object, "interleave", json_integer(sharding->interleave));
    put(object, "experts_over_tensor", json_boolean(has_experts_over_tensor(sharding)));
    put(object, "remat", remat_json(&training->remat));

    struct memory_use use = memory_use_of(training, sharding);
    json_t *memory = checked(json_object());
    for (int part = 0; part < MEMORY_PARTS; part++)
        put(memory, memory_part_names[part], json_finite(use.parts[part]));
    put(memory, "total", json_finite(use.total));
    put(object, "memory_bytes", memory);
    put(object, "fullest_stage", json_integer(use.stage));
    put(object, "offloaded_bytes", json_finite(use.on_host));
    return object;
}

static json_t *layers_of(const struct training *training)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < training->model.kinds.count; i++) {
        const struct layer_kind *kind = &training->model.kinds.items[i];
        const struct layer *layer = &kind->layer;
        char *words = describe_layer(layer);
        json_t *entry = checked(json_pack("{s:i, s:s}", "count", kind->count, "kind", words));
        put(entry, "parameters", json_finite(layer_parameters(layer, WEIGHTS_STORED)));
        put(entry, "flop_per_token", json_finite(layer_training_flop(layer, training->sequence)));
        put(entry, "cache_bytes",
            json_finite(layer_cache_bytes(layer, training->sequence, ACTIVATION_BYTES)));
        json_array_append_new(list, entry);
        free(words);
    }
    return list;
}

static void add_training(json_t *object, const struct step_analysis *analysis)
{
    const struct training *training = analysis->training;
    put(object, "parameters", json_finite(transformer_parameters(&training->model)));
    put(object, "active_parameters", json_finite(transformer_active_parameters(&training->model)));
    put(object, "flop_per_token",
        json_finite(transformer_training_flop(&training->model, training->sequence)));
    put(object, "checkpoint_bytes", json_finite(checkpoint_bytes_of(training)));
    put(object, "cache_bytes",
        json_finite(
            transformer_cache_bytes(&training->model, training->sequence, ACTIVATION_BYTES)));
    put(object, "layers", layers_of(training));
    add_sharding(object, training, &analysis->sharding);
    if (!analysis->placed.kind)
        return;
    const struct device_model *device = analysis->placed.kind->model;
    enum training_stack stack = stack_of(training, &analysis->sharding, device);
    put(object, "stack",
        stack == TRAINING_AUTO ? json_null() : json_string(training_stack_names[stack]));
    put(object, "expected_error", expected_error_json(training, &analysis->sharding, device));
}

static json_t *state_after_events(const struct step_analysis *analysis)
{
    const struct trial_placement *placed = &analysis->placed;
    json_t *state =
        checked(json_pack("{s:b, s:f}", "broken", placed->is_broken, "speed", placed->speed));
    if (!trial_placement_advances(placed))
        return state;
    add_breakdown(state, analysis, &analysis->current);
    put(state, "moving_pays_from_s", json_finite(moving_pays_from_s(analysis)));
    return state;
}

static json_t *search_of(const struct step_analysis *analysis)
{
    const struct ranking *ranking = &analysis->ranking;
    json_t *best = checked(json_array());
    for (size_t i = 0; analysis->placed.kind && i < ranking->best.count; i++) {
        const struct candidate *it = &ranking->best.items[i];
        json_t *entry = add_sharding(checked(json_object()), &it->training, &it->sharding);
        add_throughput(entry, analysis, it->step_s);
        put(entry, "expected_error",
            expected_error_json(&it->training, &it->sharding, analysis->placed.kind->model));
        json_array_append_new(best, entry);
    }
    return json_pack("{s:i, s:i, s:i, s:o}", "shardings", ranking->shardings, "fitting",
                     ranking->fitting, "left_out", ranking->left_out, "best", best);
}

json_t *step_analysis_document(const struct step_analysis *analysis,
                               const struct step_question *question)
{
    const struct trial_placement *placed = &analysis->placed;

    bool runs = step_analysis_runs(analysis);
    json_t *job = checked(json_pack("{s:s, s:s?}", "name", analysis->name, "rejected",
                                    runs ? NULL : placed->rejection.message));
    if (placed->kind) {
        put(job, "device", json_string(placed->kind->model->name));
        put(job, "chips", json_integer(placed->chips));
        put(job, "hbm_bytes", json_finite((double)placed->kind->model->hbm));
    }
    put(job, "steps", json_finite(analysis->steps));
    put(job, "save_s", json_finite(placed->checkpoint.save_s));
    put(job, "restore_s", json_finite(placed->checkpoint.restore_s));
    if (analysis->training)
        add_training(job, analysis);
    if (analysis->program)
        put(job, "program", program_document(analysis->program));
    if (runs)
        add_breakdown(job, analysis, &analysis->healthy);
    if (runs && !isnan(question->time_s))
        put(job, "after_events", state_after_events(analysis));
    if (analysis->training && question->places > 0)
        put(job, "search", search_of(analysis));
    return job;
}
