#include "analysis/step/appraisal.h"

#include "sim/train/phases.h"

#include <math.h>
#include <stdlib.h>

static void name_job(const struct source *source, size_t index, int variant, struct appraisal *out)
{
    const char *own = out->variant->name ? out->variant->name : source->name;
    bool is_mix = source->variant_count > 1;
    out->name = is_mix ? format_text("%s[%d]", own, variant) : duplicate_text(own);
    out->path =
        is_mix ? format_text("jobs[%zu].mix[%d]", index, variant) : format_text("jobs[%zu]", index);
}

bool appraise(struct outlook *outlook, const struct step_question *question, size_t source,
              int variant, struct appraisal *out, struct podsim_error *err)
{
    const struct source *entry = &outlook->scenario->sources.items[source];
    *out = (struct appraisal){.variant = &entry->variants[variant]};
    name_job(entry, source, variant, out);
    const struct train_job *train = out->variant->train;
    out->steps = train && !isnan(question->tokens)
                     ? steps_for_tokens(&train->training, question->tokens)
                     : out->variant->steps;
    const struct seat *seat = &out->seat;
    if (!outlook_seat(outlook, out->variant, &out->seat, err))
        return false;
    if (!seat->kind)
        return true;

    struct effort effort = {0};
    if (train)
        effort = training_effort(&train->training, &train->sharding, seat->kind->model);
    struct trial trial = {
        &outlook->quotes,       variant_step(outlook->scenario, out->variant, seat->kind),
        train ? &effort : NULL, seat->kind->model,
        &seat->healthy,         .speed = 1};
    if (appraisal_runs(out) && !break_down(&trial, &out->healthy, err))
        return false;
    if (!seat_advances(seat))
        return true;
    trial.site = &seat->current;
    trial.speed = seat->speed;
    if (appraisal_runs(out) && !isnan(question->time_s) && !break_down(&trial, &out->current, err))
        return false;
    return !train || question->places == 0 ||
           rank_shardings(train, &trial, question->places, &out->ranking, err);
}

void appraisal_release(struct appraisal *appraisal)
{
    free(appraisal->name);
    free(appraisal->path);
    free(appraisal->ranking.best.items);
    seat_release(&appraisal->seat);
}

struct yield yield_of(const struct appraisal *appraisal, double step_s)
{
    const struct model *device = appraisal->seat.kind->model;
    int chips = appraisal->seat.chips;
    double time_s = appraisal->steps * step_s;
    struct yield yield = {time_s, time_s / 3600 * chips * device->price, NAN, NAN, NAN, NAN};
    if (!appraisal->variant->train)
        return yield;
    const struct training *training = &appraisal->variant->train->training;
    double tokens = (double)training->batch * training->sequence;
    yield.tokens = appraisal->steps * tokens;
    yield.tokens_per_s = tokens / step_s;
    yield.flop_per_s = yield.tokens_per_s *
                       transformer_training_flop(&training->model, training->sequence) / chips;
    yield.mfu = yield.flop_per_s / fmax(device->peak_flops, device->flops);
    return yield;
}

/* A move costs the start-up, the restore, and on average half an interval of unsaved work. */
double moving_pays_from_s(const struct appraisal *appraisal)
{
    const struct variant *variant = appraisal->variant;
    double slowdown = appraisal->current.step_s / appraisal->healthy.step_s - 1;
    double cost_s =
        variant->startup_s + variant->checkpoint.restore_s + appraisal->seat.save_every_s / 2;
    return slowdown > 0 && isfinite(cost_s) ? cost_s / slowdown : NAN;
}
