#include "analysis/step/appraisal.h"

#include "sim/workload/training/step_graph.h"

#include <math.h>
#include <stdlib.h>

static void name_job(const struct job_source *source, size_t index, int job_template,
                     struct appraisal *out)
{
    const char *own = out->job_template->name ? out->job_template->name : source->name;
    bool is_mix = source->template_count > 1;
    out->name = is_mix ? format_text("%s[%d]", own, job_template) : duplicate_text(own);
    out->path = is_mix ? format_text("jobs[%zu].mix[%d]", index, job_template)
                       : format_text("jobs[%zu]", index);
}

bool appraise(struct dry_run *dry_run, const struct step_question *question, size_t source,
              int job_template, struct appraisal *out, struct podsim_error *err)
{
    const struct job_source *entry = &dry_run->scenario->sources.items[source];
    *out = (struct appraisal){.job_template = &entry->job_templates[job_template]};
    name_job(entry, source, job_template, out);
    const struct train_job *train = out->job_template->train;
    out->steps = train && !isnan(question->tokens)
                     ? steps_for_tokens(&train->training, question->tokens)
                     : out->job_template->steps;
    const struct trial_placement *placed = &out->placed;
    if (!dry_run_place(dry_run, out->job_template, &out->placed, err))
        return false;
    if (!placed->kind)
        return true;

    struct compute_cost compute = {0};
    if (train)
        compute = training_compute_cost(&train->training, &train->sharding, placed->kind->model);
    struct trial trial = {
        &dry_run->cache,         template_step(dry_run->scenario, out->job_template, placed->kind),
        train ? &compute : NULL, placed->kind->model,
        &placed->healthy,        .speed = 1};
    if (appraisal_runs(out) && !break_down(&trial, &out->healthy, err))
        return false;
    if (!trial_placement_advances(placed))
        return true;
    trial.view = &placed->current;
    trial.speed = placed->speed;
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
    trial_placement_release(&appraisal->placed);
}

struct yield yield_of(const struct appraisal *appraisal, double step_s)
{
    const struct device_model *device = appraisal->placed.kind->model;
    int chips = appraisal->placed.chips;
    double time_s = appraisal->steps * step_s;
    struct yield yield = {time_s, time_s / 3600 * chips * device->price, NAN, NAN, NAN, NAN};
    if (!appraisal->job_template->train)
        return yield;
    const struct training *training = &appraisal->job_template->train->training;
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
    const struct job_template *job_template = appraisal->job_template;
    double slowdown = appraisal->current.step_s / appraisal->healthy.step_s - 1;
    double cost_s = job_template->startup_s + job_template->checkpoint.restore_s +
                    appraisal->placed.save_every_s / 2;
    return slowdown > 0 && isfinite(cost_s) ? cost_s / slowdown : NAN;
}
