/* A step analysis for people. */
#include "analysis/step/step_analysis.h"

#include "analysis/results/number_text.h"
#include "analysis/step/expected_error.h"
#include "analysis/step/layer_text.h"
#include "analysis/step/program_report.h"
#include "sim/workload/training/memory.h"
#include "support/columns.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const char *meaning_of(const char *name)
{
    static const char *const meanings[][2] = {
        {"compute", "the chips' FLOP/s"},
        {"hbm", "the bandwidth of the chips' memory"},
        {"elementwise", "norms, activation functions, residuals"},
        {"routing", "sorting tokens to their experts and back"},
        {"quantizing", "scaling operands to 8 bits"},
        {"recomputing", "the price of remat"},
        {"offloading", "waiting for the host"},
        {"tensor", "gathering and scattering activations"},
        {"expert", "exchanges among the experts' chips"},
        {"fsdp", "gathering weights, scattering gradients"},
        {"data", "adding up the replicas' gradients"},
        {"context", "sharing a split sequence's keys and values"},
        {"waiting", "for other ranks to compute"},
        {"host", "work on the chips' hosts"},
        {"host_reduce", "hosts adding up other slices' gradients"},
        {"bubble", "waiting for other stages of the pipeline"},
    };
    for (size_t i = 0; i < LENGTH(meanings); i++)
        if (strcmp(meanings[i][0], name) == 0)
            return meanings[i][1];
    return "";
}

static struct short_text show_size(double bytes)
{
    return show_quantity(bytes, QUANTITY_SIZE);
}

/* As the field writes them: 70.6B, 15T. */
static struct short_text show_many(double count)
{
    static const char *const suffixes[] = {"", "K", "M", "B", "T"};
    size_t power = 0;
    for (; count >= 999.5 && power + 1 < LENGTH(suffixes); power++)
        count /= 1000;
    return show_format(count < 999.5 ? "%.3g%s" : "%.0f%s", count, suffixes[power]);
}

static void print_layout(const struct step_analysis *analysis, FILE *stream)
{
    const struct sharding *sharding = &analysis->sharding;
    unsigned named_axes = ((1U << analysis->mesh.shape.axes) - 1) | PODSIM_AXIS_ISLANDS;
    int asked_context = analysis->training->degrees[PARALLEL_CONTEXT];
    const char *joint = "  ";
    for (int parallelism = PARALLELISM_AXES - 1; parallelism >= 0; parallelism--) {
        bool is_expert = parallelism == PARALLEL_EXPERT;
        const struct team *team =
            is_expert ? &sharding->expert_team : &sharding->teams[parallelism];
        if ((is_expert ? sharding->expert_chips : sharding->degrees[parallelism]) == 1)
            continue;
        fprintf(stream, "%s%s %d", joint, parallelism_keys[parallelism].name,
                resolved_degree(analysis->training, sharding, parallelism));
        if (parallelism == PARALLEL_FSDP && asked_context > 1)
            fprintf(stream, " with context %d", asked_context);
        if (analysis->mesh.is_slice)
            fprintf(stream, " on %s%s%s", team->part.size > 0 ? "part of " : "",
                    show_axes(team->axes & named_axes).text, team->axes ? "" : " axes");
        joint = ", ";
    }
    fprintf(stream, "%s", *joint == ',' ? "\n" : "");
}

static void print_layout_notes(const struct step_analysis *analysis, FILE *stream)
{
    const struct sharding *sharding = &analysis->sharding;
    const struct pod_kind *kind = analysis->placed.kind;
    enum training_stack stack =
        kind ? stack_of(analysis->training, sharding, kind->model) : TRAINING_AUTO;
    if (stack != TRAINING_AUTO)
        fprintf(stream, "  stack %s%s\n", training_stack_names[stack],
                stack == analysis->training->stack ? "" : ", as is usual for this layout");
    if (has_experts_over_tensor(sharding))
        fputs("  the experts lie over the tensor teams\n", stream);
    if (sharding->interleave > 1)
        fprintf(stream, "  each stage has %d chunks of layers\n", sharding->interleave);
    if (sharding->context > 1 && analysis->training->degrees[PARALLEL_CONTEXT] <= 1)
        fprintf(stream, "  each sequence is split among %d chips, since the batch is small\n",
                sharding->context);
}

static void print_job(const struct step_analysis *analysis, FILE *stream)
{

    const struct podsim_request *request = analysis->job_template->request;
    print_styled(stream, STYLE_BOLD, "%s", sanitize(analysis->name).text);
    if (analysis->placed.kind)
        fprintf(stream, " on %s of %s", show_counted(analysis->placed.chips, "chip").text,
                analysis->placed.kind->model->name);
    if (request->need == PODSIM_NEED_SLICE)
        fprintf(stream, ", %s of %s", show_counted(request->slices, "slice").text,
                show_shape(&request->shape).text);
    fputc('\n', stream);
    if (analysis->program)
        print_program(analysis->program, stream);
    if (!analysis->training)
        return;
    const struct training *training = analysis->training;
    fprintf(stream, "  %s, %s parameters", training->model.name.text,
            show_many(transformer_parameters(&training->model)).text);
    if (transformer_has_experts(&training->model))
        fprintf(stream, " (%s active)",
                show_many(transformer_active_parameters(&training->model)).text);
    g_autofree char *remat = remat_text(&training->remat);
    fprintf(stream, ", %s, remat %s\n", dtype_names[training->dtype], remat);
    print_layers(&training->model, stream);
    fprintf(stream, "  %s of %s a step", show_counted(training->batch, "sequence").text,
            show_counted(training->sequence, "token").text);
    if (analysis->sharding.microbatches > 1)
        fprintf(stream, ", in %d microbatches", analysis->sharding.microbatches);
    fputc('\n', stream);
    print_layout(analysis, stream);
    print_layout_notes(analysis, stream);
}

static void print_breakdown(const struct breakdown *breakdown, const char *title, FILE *stream)
{
    const char *meaning = meaning_of(breakdown->limit);
    print_styled(stream, STYLE_BOLD, "\n%s takes %s", title, show_time(breakdown->step_s).text);
    fprintf(stream, ", limited by %s%s%s\n", breakdown->limit, *meaning ? ": " : "", meaning);
    struct columns table = {.alignment = "lrrrl", .indent = 2};
    ROW(&table, STYLE_DIM, "", "adds", "share", "hidden");
    for (const struct step_part *part = breakdown->parts;
         part < breakdown->parts + breakdown->count; part++) {
        double hidden_s = part->busy_s - part->time_s;
        ROW(&table, STYLE_PLAIN, part->name, show_time(part->time_s).text,
            show_part(part->time_s / breakdown->step_s).text,
            hidden_s > 1e-9 * part->busy_s ? show_time(hidden_s).text : "",
            strcmp(part->name, "compute") == 0 ? "" : meaning_of(part->name));
    }
    columns_print(&table, stream);
    print_critical_path(&breakdown->path, breakdown->step_s, stream);
}

static void print_throughput(const struct step_analysis *analysis, double step_s, FILE *stream)
{
    struct throughput throughput = throughput_of(analysis, step_s);
    fputc('\n', stream);
    if (analysis->training)
        fprintf(stream, "  MFU %s: %s a chip, and %s tokens a second\n  %s tokens in",
                show_share(throughput.mfu).text,
                show_quantity(throughput.flop_per_s, QUANTITY_FLOP_RATE).text,
                show_count(throughput.tokens_per_s).text, show_many(throughput.tokens).text);
    else
        fputc(' ', stream);
    fprintf(stream, " %s: %s and %s, without saves or restarts\n",
            show_counted((size_t)analysis->steps, "step").text, show_time(throughput.time_s).text,
            show_dollars(throughput.cost_usd).text);
    if (analysis->training)
        print_expected_error(analysis->training, &analysis->sharding, analysis->placed.kind->model,
                             stream);
}

static void print_memory(const struct step_analysis *analysis, FILE *stream)
{

    struct memory_use use = memory_use_of(analysis->training, &analysis->sharding);
    int stages = analysis->sharding.degrees[PARALLEL_PIPELINE];
    print_styled(stream, STYLE_BOLD, "\nEach chip%s holds %s",
                 stages > 1
                     ? show_format(" of the fullest stage, %d of %d,", use.stage + 1, stages).text
                     : "",
                 show_size(use.total).text);
    if (analysis->placed.kind)
        fprintf(stream, ", and has %s", show_size((double)analysis->placed.kind->model->hbm).text);
    fputc('\n', stream);
    struct columns table = {.alignment = "lrrl", .indent = 2};
    for (int part = 0; part < MEMORY_PARTS; part++)
        ROW(&table, STYLE_PLAIN, memory_part_names[part], show_size(use.parts[part]).text,
            show_part(use.parts[part] / use.total).text);
    columns_print(&table, stream);
    if (use.on_host > 0)
        fprintf(stream, "  Its host keeps %s for it.\n", show_size(use.on_host).text);
    const struct checkpoint_times *checkpoint = &analysis->placed.checkpoint;
    fprintf(stream, "  A checkpoint is %s",
            show_size(checkpoint_bytes_of(analysis->training)).text);
    if (checkpoint->save_s + checkpoint->restore_s > 0)
        fprintf(stream, ": %s to save, and %s to restore", show_time(checkpoint->save_s).text,
                show_time(checkpoint->restore_s).text);
    const struct training *training = analysis->training;
    double cache = transformer_cache_bytes(&training->model, training->sequence, ACTIVATION_BYTES);
    fprintf(stream, ".\n  Serving one such sequence would take a cache of %s.\n",
            show_size(cache).text);
}

static void print_after_events(const struct step_analysis *analysis, double time_s, FILE *stream)
{
    const struct trial_placement *placed = &analysis->placed;
    if (!trial_placement_advances(placed)) {
        fprintf(stream, "\nAt %s it %s.\n", show_time(time_s).text,
                placed->is_broken ? "is broken: a chip or a link that it needs has failed"
                                  : "stands still: one of its chips has no speed");
        return;
    }
    double slowdown = analysis->current.step_s / analysis->healthy.step_s - 1;
    if (!(slowdown > 0)) {
        fprintf(stream, "\nAt %s nothing slows it.\n", show_time(time_s).text);
        return;
    }
    print_breakdown(&analysis->current, show_format("At %s a step", show_time(time_s).text).text,
                    stream);
    fprintf(stream, "\n  That is %s longer.", show_share(slowdown).text);
    if (placed->speed < 1)
        fprintf(stream, " Chip %d sets the pace, at %s of full speed.", placed->slowest_chip,
                show_share(placed->speed).text);
    if (placed->weakest_link >= 0)
        fprintf(stream, " Its weakest link is %s, at %s of full bandwidth.",
                show_target(&(struct target){UNIT_LINK, placed->weakest_link, 1, 1}).text,
                show_share(placed->weakest_share).text);
    double from_s = moving_pays_from_s(analysis);
    if (isnan(from_s))
        fputs("\n  It never saves, so a move would undo all its work.\n", stream);
    else
        fprintf(stream,
                "\n  A move to healthy chips pays if over %s of its healthy run time is left.\n",
                show_time(from_s).text);
}

static void add_candidate(struct columns *table, const struct step_analysis *analysis,
                          const struct candidate *it)
{
    struct throughput throughput = throughput_of(analysis, it->step_s);
    ROW(table, STYLE_PLAIN, show_format("%#.4g s", it->step_s).text, show_part(throughput.mfu).text,
        show_size(it->memory_bytes).text, show_dollars(throughput.cost_usd).text);
    for (int parallelism = PARALLELISM_AXES - 1; parallelism >= 0; parallelism--)
        columns_append(table, "%d", resolved_degree(&it->training, &it->sharding, parallelism));
    columns_append(table, "%d", it->sharding.microbatches);
    const char *remat = remat_name(&it->training.remat);
    columns_append(table, "%s", remat ? remat : "as given");
    if (it->handicap > 1)
        columns_append(table, "unchecked");
}

static void print_settings(const char *path, const struct candidate *it, FILE *stream)
{
    fprintf(stream, "\nTo take the first:\n  --set '%s.train.parallel=", path);
    int count = it->training.degrees[PARALLEL_CONTEXT] > 1 ? PARALLEL_DEGREES : PARALLELISM_AXES;
    for (int axis = 0; axis < count; axis++)
        fprintf(stream, "%c\"%s\":%d", axis == 0 ? '{' : ',', parallelism_keys[axis].name,
                resolved_degree(&it->training, &it->sharding, axis));
    fputs("}' \\\n ", stream);
    if (remat_name(&it->training.remat))
        fprintf(stream, " --set '%s.train.remat=%s'", path, remat_name(&it->training.remat));
    fprintf(stream, " --set '%s.train.microbatches=%d'", path, it->sharding.microbatches);
    if (it->training.stack != TRAINING_AUTO)
        fprintf(stream, " --set '%s.train.stack=%s'", path,
                training_stack_names[it->training.stack]);
    fputc('\n', stream);
}

static void print_ranking(const struct step_analysis *analysis, FILE *stream)
{
    const struct ranking *ranking = &analysis->ranking;
    print_styled(stream, STYLE_BOLD, "\nOf %s, %d fit",
                 show_counted(ranking->shardings, "sharding").text, ranking->fitting);
    if (ranking->left_out > 0)
        fprintf(stream, "; %d that might rank were too expensive to simulate", ranking->left_out);
    fputc('\n', stream);
    if (ranking->best.count == 0)
        return;
    struct columns table = {.alignment = "rrrrrrrrrrll", .indent = 2};
    ROW(&table, STYLE_DIM, "step", "MFU", "memory", "cost", "data", "pipeline", "fsdp", "expert",
        "tensor", "microbatches", "remat");
    for (size_t i = 0; i < ranking->best.count; i++)
        add_candidate(&table, analysis, &ranking->best.items[i]);
    columns_print(&table, stream);
    bool has_unchecked = false;
    for (size_t i = 0; i < ranking->best.count; i++)
        has_unchecked |= ranking->best.items[i].handicap > 1;
    if (has_unchecked)
        fprintf(stream, "  No such pipeline was measured on %s, so each ranks as if %d%% slower.\n",
                analysis->placed.kind->model->name, UNCHECKED_PERCENT);
    print_settings(analysis->path, ranking->best.items, stream);
}

void print_step_analysis(const struct step_analysis *analysis, const struct step_question *question,
                         FILE *stream)
{
    print_job(analysis, stream);
    if (step_analysis_runs(analysis)) {
        print_breakdown(&analysis->healthy, "A step", stream);
        print_throughput(analysis, analysis->healthy.step_s, stream);
    } else {
        fprintf(stream, "\nIt would be rejected: %s\n", analysis->placed.rejection.message);
    }
    if (analysis->training)
        print_memory(analysis, stream);
    if (step_analysis_runs(analysis) && !isnan(question->time_s))
        print_after_events(analysis, question->time_s, stream);
    if (!analysis->training || question->places == 0)
        return;
    if (trial_placement_advances(&analysis->placed))
        print_ranking(analysis, stream);
    else
        fputs("\nNo sharding is tried, since it has no working chips.\n", stream);
}
