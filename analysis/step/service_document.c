/* A service's analysis as JSON. podsim-results(5) gives the keys. */
#include "analysis/step/service_analysis.h"

#include "sim/workload/serving/serve_read.h"
#include "support/document.h"

static json_t *degrees_of(const int degrees[SERVING_AXES])
{
    json_t *object = checked(json_object());
    for (int axis = 0; axis < SERVING_AXES; axis++)
        put(object, serving_axis_keys[axis].name, json_integer(degrees[axis]));
    return object;
}

static json_t *add_table(json_t *object, const struct latency_table *table)
{
    json_t *rows = checked(json_array());
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct batch_latency *it = &table->rows.items[i];
        json_t *parts = checked(json_object());
        for (int limit = 0; limit < ITERATION_LIMITS; limit++)
            put(parts, iteration_limit_names[limit], json_finite(it->decode.time_s[limit]));
        json_t *row = checked(json_pack("{s:i, s:o, s:s, s:o}", "batch", it->batch, "decode_s",
                                        json_finite(it->decode_s), "limit",
                                        iteration_limit_names[it->limit], "parts_s", parts));
        put(row, "tpot_s", json_finite(it->tpot_s));
        put(row, "output_tokens_per_s", json_finite(it->output_tokens_per_s));
        put(row, "cost_per_million_tokens_usd", json_finite(it->cost_per_million_tokens_usd));
        json_array_append_new(rows, row);
    }
    put(object, "prompt_s", json_finite(table->prompt_s));
    put(object, "batches", rows);
    return object;
}

static json_t *search_of(const struct replica_ranking *ranking)
{
    json_t *best = checked(json_array());
    for (size_t i = 0; i < ranking->best.count; i++) {
        const struct replica_candidate *it = &ranking->best.items[i];
        json_t *entry =
            checked(json_pack("{s:s, s:s?, s:i, s:o}", "device", it->device->name, "slice",
                              it->mesh.is_slice ? show_shape(&it->mesh.shape).text : NULL, "chips",
                              device_mesh_chips(&it->mesh), "parallel", degrees_of(it->degrees)));
        put(entry, "requests_per_s", json_finite(it->requests_per_s));
        put(entry, "output_tokens_per_s", json_finite(it->output_tokens_per_s));
        put(entry, "cost_per_million_tokens_usd", json_finite(it->cost_per_million_tokens_usd));
        put(entry, "replicas", json_finite(it->replicas));
        put(entry, "cost_per_hour_usd", json_finite(it->cost_per_hour_usd));
        json_array_append_new(best, entry);
    }
    return json_pack("{s:i, s:i, s:i, s:o, s:o}", "shardings", ranking->tried, "fitting",
                     ranking->fitting, "within_targets", ranking->within_targets,
                     "peak_requests_per_s", json_finite(ranking->peak_requests_per_s), "best",
                     best);
}

json_t *service_analysis_document(const struct service_analysis *analysis,
                                  const struct step_question *question)
{
    const struct trial_placement *placed = &analysis->placed;
    const struct serving *serving = analysis->serving;
    bool runs = placed->rejection.status == PODSIM_OK;
    json_t *job =
        checked(json_pack("{s:s, s:s, s:s?}", "name", analysis->source->name, "role",
                          analysis->job_template->role == REPLICA_MAIN ? "main" : "prefill",
                          "rejected", runs ? NULL : placed->rejection.message));
    put(job, "input_tokens", json_finite(analysis->input_tokens));
    put(job, "output_tokens", json_finite(analysis->output_tokens));
    if (placed->kind) {
        put(job, "device", json_string(placed->kind->model->name));
        put(job, "chips", json_integer(placed->chips));
        put(job, "hbm_bytes", json_finite((double)placed->kind->model->hbm));
    }
    if (serving->has_model) {
        put(job, "parameters", json_finite(transformer_parameters(&serving->model)));
        put(job, "kv_bytes_per_token", json_finite(kv_bytes_per_token(serving)));
    }
    if (serving->has_model && placed->kind) {
        put(job, "parallel", degrees_of(analysis->plan.degrees));
        put(job, "weight_bytes", json_finite(analysis->plan.weight_bytes));
        put(job, "kv_tokens", json_finite(analysis->kv_tokens));
    }
    if (runs)
        add_table(job, &analysis->healthy);
    if (runs && !isnan(question->time_s)) {
        json_t *state =
            checked(json_pack("{s:b, s:f}", "broken", placed->is_broken, "speed", placed->speed));
        put(job, "after_events",
            trial_placement_advances(placed) ? add_table(state, &analysis->current) : state);
    }
    if (analysis->is_searched)
        put(job, "search", search_of(&analysis->ranking));
    return job;
}
