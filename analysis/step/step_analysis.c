#include "analysis/step/step_analysis.h"

#include "sim/workload/program/program_job.h"
#include "sim/workload/training/layer_shard.h"
#include "sim/workload/training/step_graph.h"
#include "sim/workload/training/train_read.h"

#include <math.h>
#include <stdlib.h>

static void name_job(const struct job_source *source, size_t index, int job_template,
                     struct step_analysis *out)
{
    const char *own = out->job_template->name ? out->job_template->name : source->name;
    bool is_mix = source->template_count > 1;
    out->name = is_mix ? format_text("%s[%d]", own, job_template) : duplicate_text(own);
    out->path = is_mix ? format_text("jobs[%zu].mix[%d]", index, job_template)
                       : format_text("jobs[%zu]", index);
}

/* `trial` is on the healthy chips. */
static bool answer(const struct step_question *question, struct trial trial,
                   struct step_analysis *out, struct podsim_error *err)
{
    const struct train_job *train = train_job_of(out->job_template->workload);
    if (step_analysis_runs(out) && !break_down(&trial, &out->healthy, err))
        return false;
    if (!trial_placement_advances(&out->placed))
        return true;
    trial.view = &out->placed.current;
    trial.speed = out->placed.speed;
    trial.rank_speeds = out->placed.rank_speeds;
    if (step_analysis_runs(out) && !isnan(question->time_s) &&
        !break_down(&trial, &out->current, err))
        return false;
    trial.is_single = false;
    return !train || question->places == 0 ||
           rank_shardings(train, out->mesh, &trial, question->places, &out->ranking, err);
}

bool analyse_step(const struct dry_run *dry_run, const struct step_question *question,
                  size_t source, int job_template, struct step_analysis *out,
                  struct podsim_error *err)
{
    const struct job_source *entry = &dry_run->config.sources[source];
    *out = (struct step_analysis){.job_template = &entry->job_templates[job_template]};
    name_job(entry, source, job_template, out);
    const struct workload *workload = out->job_template->workload;
    const struct podsim_request *request = out->job_template->request;
    const struct train_job *train = train_job_of(workload);
    out->training = train ? &train->training : NULL;
    out->program = program_of_workload(workload);
    out->mesh = device_mesh_of(request, request->chips);
    if (train && !sharding_find(out->training, &out->mesh, &out->sharding, err))
        return false;
    out->steps = train && !isnan(question->tokens)
                     ? steps_for_tokens(out->training, question->tokens)
                     : workload->type->step_count(workload->spec);
    const struct trial_placement *placed = &out->placed;
    if (!dry_run_place(dry_run, out->job_template, &out->placed, err))
        return false;
    if (!placed->kind)
        return true;

    struct stage_work stage = {0};
    if (train)
        stage = busiest_stage_work(&train->training, &out->sharding, placed->kind->model);
    const struct job_chips chips = {placed->kind->model, device_mesh_of(request, placed->chips)};
    const struct trial trial = {
        dry_run->timer,        workload->type->step(workload->spec, &chips, err),
        train ? &stage : NULL, chips.device,
        &placed->healthy,      .speed = 1,
        .is_single = true};
    bool answered = trial.step && answer(question, trial, out, err);
    step_release(&stage.step);
    return answered;
}

void step_analysis_release(struct step_analysis *analysis)
{
    free(analysis->name);
    free(analysis->path);
    free(analysis->ranking.best.items);
    free(analysis->healthy.path.longest.items);
    free(analysis->current.path.longest.items);
    trial_placement_release(&analysis->placed);
}

struct throughput throughput_of(const struct step_analysis *analysis, double step_s)
{
    const struct device_model *device = analysis->placed.kind->model;
    int chips = analysis->placed.chips;
    double time_s = analysis->steps * step_s;
    struct throughput throughput = {time_s, time_s / 3600 * chips * device->price, NAN, NAN, NAN,
                                    NAN};
    const struct training *training = analysis->training;
    if (!training)
        return throughput;
    double tokens = (double)training->batch * training->sequence;
    throughput.tokens = analysis->steps * tokens;
    throughput.tokens_per_s = tokens / step_s;
    throughput.flop_per_s = throughput.tokens_per_s * useful_flop(training) / chips;
    throughput.mfu = throughput.flop_per_s / dtype_peak_flops(device, training->dtype);
    return throughput;
}

/* A move costs the start-up, the restore, and on average half an interval of unsaved work. */
double moving_pays_from_s(const struct step_analysis *analysis)
{
    const struct checkpoint_times *checkpoint = &analysis->placed.checkpoint;
    double slowdown = analysis->current.step_s / analysis->healthy.step_s - 1;
    double cost_s =
        analysis->job_template->startup_s + checkpoint->restore_s + checkpoint->every_s / 2;
    return slowdown > 0 && isfinite(cost_s) ? cost_s / slowdown : NAN;
}
