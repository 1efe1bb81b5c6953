/* An appraisal as JSON. docs/training.md gives the keys. */
#include "analysis/step/appraisal.h"

#include "sim/train/memory.h"
#include "support/document.h"

#include <math.h>

static void add_yield(json_t *object, const struct appraisal *appraisal, double step_s)
{
    struct yield yield = yield_of(appraisal, step_s);
    put(object, "step_time_s", json_figure(step_s));
    put(object, "time_s", json_figure(yield.time_s));
    put(object, "cost_usd", json_figure(yield.cost_usd));
    if (!appraisal->variant->train)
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
    for (int way = 0; way < WAYS; way++)
        put(degrees, way_names[way], json_integer(sharding->degrees[way]));
    put(object, "parallel", degrees);
    put(object, "context", json_integer(sharding->context));
    put(object, "microbatches", json_integer(sharding->microbatches));
    put(object, "remat", json_string(remat_names[training->remat]));

    struct memory_use use = memory_use_of(training, sharding);
    json_t *memory = checked(json_object());
    for (int holding = 0; holding < HOLDINGS; holding++)
        put(memory, holding_names[holding], json_figure(use.parts[holding]));
    put(memory, "total", json_figure(use.total));
    put(object, "memory_bytes", memory);
    put(object, "offloaded_bytes", json_figure(use.on_host));
    return object;
}

static void add_training(json_t *object, const struct variant *variant)
{
    const struct training *training = &variant->train->training;
    put(object, "parameters", json_figure(transformer_parameters(&training->model)));
    put(object, "active_parameters", json_figure(transformer_active_parameters(&training->model)));
    put(object, "flop_per_token",
        json_figure(transformer_training_flop(&training->model, training->sequence)));
    put(object, "checkpoint_bytes", json_figure(checkpoint_bytes_of(training)));
    add_sharding(object, training, &variant->train->sharding);
}

static json_t *state_after_events(const struct appraisal *appraisal)
{
    const struct seat *seat = &appraisal->seat;
    json_t *state =
        checked(json_pack("{s:b, s:f}", "broken", seat->is_broken, "speed", seat->speed));
    if (!seat_advances(seat))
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
    const struct seat *seat = &appraisal->seat;
    const struct variant *variant = appraisal->variant;
    bool runs = appraisal_runs(appraisal);
    json_t *job = checked(json_pack("{s:s, s:s?}", "name", appraisal->name, "rejected",
                                    runs ? NULL : seat->rejection.message));
    if (seat->kind) {
        put(job, "device", json_string(seat->kind->model->name));
        put(job, "chips", json_integer(seat->chips));
        put(job, "hbm_bytes", json_figure((double)seat->kind->model->hbm));
    }
    put(job, "steps", json_figure(appraisal->steps));
    put(job, "save_s", json_figure(variant->checkpoint.save_s));
    put(job, "restore_s", json_figure(variant->checkpoint.restore_s));
    if (variant->train)
        add_training(job, variant);
    if (runs)
        add_breakdown(job, appraisal, &appraisal->healthy);
    if (runs && !isnan(question->time_s))
        put(job, "after_events", state_after_events(appraisal));
    if (variant->train && question->places > 0)
        put(job, "search", search_of(appraisal));
    return job;
}
