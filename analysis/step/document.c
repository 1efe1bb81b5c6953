/* An appraisal as JSON. docs/training.md gives the keys. */
#include "analysis/step/appraisal.h"

#include "sim/workload/training/memory.h"
#include "support/document.h"

#include <math.h>

static void add_yield(json_t *object, const struct appraisal *appraisal, double step_s)
{
    struct yield yield = yield_of(appraisal, step_s);
    put(object, "step_time_s", json_figure(step_s));
    put(object, "time_s", json_figure(yield.time_s));
    put(object, "cost_usd", json_figure(yield.cost_usd));
    if (!appraisal->job_template->train)
        return;
    put(object, "tokens", json_figure(yield.tokens));
    put(object, "tokens_per_s", json_figure(yield.tokens_per_s));
    put(object, "flop_per_s_per_chip", json_figure(yield.flop_per_s));
    put(object, "mfu", json_figure(yield.mfu));
}

static json_t *add_breakdown(json_t *object, const struct appraisal *appraisal,
                             const struct breakdown *breakdown)
{
    json_t *parts = checked(json_object());
    json_t *busy = checked(json_object());
    for (const struct step_part *part = breakdown->parts;
         part < breakdown->parts + breakdown->count; part++) {
        put(parts, part->name, json_figure(part->time_s));
        if (!isnan(part->busy_s))
            put(busy, part->name, json_figure(part->busy_s));
    }
    add_yield(object, appraisal, breakdown->step_s);
    put(object, "limit", json_string(breakdown->limit));
    put(object, "parts_s", parts);
    put(object, "collectives_s", busy);
    return object;
}

static json_t *add_sharding(json_t *object, const struct training *training,
                            const struct sharding *sharding)
{
    json_t *degrees = checked(json_object());
    for (int parallelism = 0; parallelism < PARALLELISM_AXES; parallelism++)
        put(degrees, parallelism_names[parallelism], json_integer(sharding->degrees[parallelism]));
    put(object, "parallel", degrees);
    put(object, "context", json_integer(sharding->context));
    put(object, "microbatches", json_integer(sharding->microbatches));
    put(object, "remat", json_string(remat_names[training->remat]));

    struct memory_use use = memory_use_of(training, sharding);
    json_t *memory = checked(json_object());
    for (int part = 0; part < MEMORY_PARTS; part++)
        put(memory, memory_part_names[part], json_figure(use.parts[part]));
    put(memory, "total", json_figure(use.total));
    put(object, "memory_bytes", memory);
    put(object, "offloaded_bytes", json_figure(use.on_host));
    return object;
}

static void add_training(json_t *object, const struct job_template *job_template)
{
    const struct training *training = &job_template->train->training;
    put(object, "parameters", json_figure(transformer_parameters(&training->model)));
    put(object, "active_parameters", json_figure(transformer_active_parameters(&training->model)));
    put(object, "flop_per_token",
        json_figure(transformer_training_flop(&training->model, training->sequence)));
    put(object, "checkpoint_bytes", json_figure(checkpoint_bytes_of(training)));
    add_sharding(object, training, &job_template->train->sharding);
}

static json_t *state_after_events(const struct appraisal *appraisal)
{
    const struct trial_placement *placed = &appraisal->placed;
    json_t *state =
        checked(json_pack("{s:b, s:f}", "broken", placed->is_broken, "speed", placed->speed));
    if (!trial_placement_advances(placed))
        return state;
    add_breakdown(state, appraisal, &appraisal->current);
    put(state, "moving_pays_from_s", json_figure(moving_pays_from_s(appraisal)));
    return state;
}

static json_t *search_of(const struct appraisal *appraisal)
{
    const struct ranking *ranking = &appraisal->ranking;
    json_t *best = checked(json_array());
    for (size_t i = 0; i < ranking->best.count; i++) {
        const struct candidate *it = &ranking->best.items[i];
        json_t *entry = add_sharding(checked(json_object()), &it->training, &it->sharding);
        add_yield(entry, appraisal, it->step_s);
        json_array_append_new(best, entry);
    }
    return json_pack("{s:i, s:i, s:i, s:o}", "shardings", ranking->shardings, "fitting",
                     ranking->fitting, "left_out", ranking->left_out, "best", best);
}

json_t *appraisal_document(const struct appraisal *appraisal, const struct step_question *question)
{
    const struct trial_placement *placed = &appraisal->placed;
    const struct job_template *job_template = appraisal->job_template;
    bool runs = appraisal_runs(appraisal);
    json_t *job = checked(json_pack("{s:s, s:s?}", "name", appraisal->name, "rejected",
                                    runs ? NULL : placed->rejection.message));
    if (placed->kind) {
        put(job, "device", json_string(placed->kind->model->name));
        put(job, "chips", json_integer(placed->chips));
        put(job, "hbm_bytes", json_figure((double)placed->kind->model->hbm));
    }
    put(job, "steps", json_figure(appraisal->steps));
    put(job, "save_s", json_figure(job_template->checkpoint.save_s));
    put(job, "restore_s", json_figure(job_template->checkpoint.restore_s));
    if (job_template->train)
        add_training(job, job_template);
    if (runs)
        add_breakdown(job, appraisal, &appraisal->healthy);
    if (runs && !isnan(question->time_s))
        put(job, "after_events", state_after_events(appraisal));
    if (job_template->train && question->places > 0)
        put(job, "search", search_of(appraisal));
    return job;
}
