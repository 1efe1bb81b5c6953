#include "cli/common/command.h"

#include "cli/calibrate/report.h"
#include "cli/calibrate/serving_report.h"
#include "cli/calibrate/step_report.h"
#include "cli/common/publish.h"
#include "support/atomic_file.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>

static bool fail_unusable(const char *path, const struct device_model *model,
                          struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_INVALID, "%s: has no usable row for %s",
                       sanitize_path(path).text, model->name);
}

/* Takes over `model`. */
static bool save(const struct arguments *arguments, json_t *model, struct podsim_error *err)
{
    const char *out = option_value(arguments, "out");
    bool saved = !out || atomic_file_save(out, model, err);
    json_decref(model);
    return saved;
}

static void print_next_step(const struct arguments *arguments)
{
    const char *out = option_value(arguments, "out");
    if (out)
        printf("Wrote %s: give it as --device, or as a pod's device.\n", sanitize_path(out).text);
    else
        puts("Add --out MODEL.json to keep these parameters.");
}

/* Collectives. */

static bool fit_links(const struct arguments *arguments, struct calibration_report *report,
                      struct podsim_error *err)
{
    if (arguments->operands.count > 1 || option_given(arguments, "set") ||
        option_given(arguments, "models"))
        return podsim_fail(err, PODSIM_INVALID,
                           "%s: holds collectives; --set, --models and further files are for "
                           "training steps and benchmarks of a server",
                           sanitize_path(report->path).text);
    if (!calibrate(report->model, &report->measurements, &report->calibration, err))
        return fail_at(err, "%s", sanitize_path(report->path).text);
    if (report->calibration.predictions.count == 0) {
        calibration_report_print_unused(report, stderr);
        return fail_unusable(report->path, report->model, err);
    }
    if (!save(arguments, calibration_model(&report->calibration, report->model, report->path), err))
        return false;
    if (option_given(arguments, "json")) {
        print_document(calibration_report_json(report));
        return true;
    }
    calibration_report_print(report, stdout);
    print_next_step(arguments);
    return true;
}

/* Closes `file`. */
static bool calibrate_links(const struct arguments *arguments, struct text_file *file,
                            struct device_model *model, struct podsim_error *err)
{
    struct calibration_report report = {arguments->operands.items[0], .model = model};
    measurements_read(file, model, &report.measurements);
    bool done = text_close(file) && fit_links(arguments, &report, err);
    free(report.calibration.predictions.items);
    measurements_release(&report.measurements);
    return done;
}

/* Tables of training steps, and benchmarks of a server. */

/* `file` is the first, and is closed. */
static bool read_benchmarks(const struct arguments *arguments, struct text_file *file,
                            struct benchmark *out, struct podsim_error *err)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        if (i > 0 && !(file = text_open(path, err)))
            return false;
        (out->format == &serving_table ? benchmark_read : benchmark_read_table)(file, path, out);
        if (!text_close(file))
            return false;
    }
    struct words assignments = option_values(arguments, "set");
    for (size_t i = 0; i < assignments.count; i++)
        if (!benchmark_set(out, assignments.items[i], err))
            return fail_at(err, "--set");
    return true;
}

/* The caller releases `out->json`, which is NULL without --models. */
static bool read_models(const struct arguments *arguments, struct field *out,
                        struct podsim_error *err)
{
    const char *path = option_value(arguments, "models");
    *out = field_root(path ? document_load_from_python(path, err) : NULL, path, err);
    return !path || (out->json && (json_is_object(out->json) ||
                                   field_mistyped(*out, "an object of configs by name")));
}

static bool fit_stacks(const struct arguments *arguments, struct device_model *model,
                       struct field models, struct serving_report *report, struct podsim_error *err)
{
    const char *path = arguments->operands.items[0];
    if (!calibrate_stacks(model, &report->benchmark, models, &report->calibration, err))
        return false;
    if (report->calibration.used == 0) {
        serving_report_print_unused(report, stderr);
        return fail_unusable(path, model, err);
    }
    if (!save(arguments, stack_calibration_model(&report->calibration, model, path), err))
        return false;
    if (option_given(arguments, "json")) {
        print_document(serving_report_json(report));
        return true;
    }
    serving_report_print(report, stdout);
    print_next_step(arguments);
    return true;
}

/* Closes `file`. */
static bool calibrate_serving(const struct arguments *arguments, struct text_file *file,
                              struct device_model *model, struct podsim_error *err)
{
    struct serving_report report = {model, .has_several_files = arguments->operands.count > 1,
                                    .benchmark.format = &serving_table};
    struct field models = {0};
    bool done = read_benchmarks(arguments, file, &report.benchmark, err) &&
                read_models(arguments, &models, err) &&
                fit_stacks(arguments, model, models, &report, err);
    stack_calibration_release(&report.calibration);
    benchmark_release(&report.benchmark);
    json_decref(models.json);
    return done;
}

static bool fit_steps(const struct arguments *arguments, struct device_model *model,
                      struct field models, struct step_report *report, struct podsim_error *err)
{
    const char *path = arguments->operands.items[0];
    if (!calibrate_steps(model, &report->table, models, &report->calibration, err))
        return false;
    if (report->calibration.used == 0) {
        step_report_print_unused(report, stderr);
        return fail_unusable(path, model, err);
    }
    if (!save(arguments, step_calibration_model(&report->calibration, model, path), err))
        return false;
    if (option_given(arguments, "json")) {
        print_document(step_report_json(report));
        return true;
    }
    step_report_print(report, stdout);
    print_next_step(arguments);
    return true;
}

/* Closes `file`. */
static bool calibrate_training(const struct arguments *arguments, struct text_file *file,
                               struct device_model *model, struct podsim_error *err)
{
    struct step_report report = {model, .has_several_files = arguments->operands.count > 1,
                                 .table.format = &step_table};
    struct field models = {0};
    bool done = read_benchmarks(arguments, file, &report.table, err) &&
                read_models(arguments, &models, err) &&
                fit_steps(arguments, model, models, &report, err);
    step_calibration_release(&report.calibration);
    benchmark_release(&report.table);
    json_decref(models.json);
    return done;
}

static enum exit_status run(const struct arguments *arguments, struct podsim_error *err)
{
    const char *device = option_value(arguments, "device");
    if (!device) {
        podsim_fail(err, PODSIM_INVALID,
                    "--device is required: the model to start from, as in --device v5p");
        return EXIT_BAD_INPUT;
    }
    struct device_model *model = device_model_open(device, err);
    if (!model)
        return exit_status_of(fail_at(err, "--device"), err);
    struct text_file *file = text_open(arguments->operands.items[0], err);
    bool done = file && (is_benchmark(file)    ? calibrate_serving
                         : is_step_table(file) ? calibrate_training
                                               : calibrate_links)(arguments, file, model, err);
    device_model_destroy(model);
    return exit_status_of(done, err);
}

static const struct option options[] = {
    {"device", "NAME", .help = "the model or model file to start from"},
    {"set", "COLUMN=VALUE", .help = "give every row of steps or of a server this value",
     .repeats = true},
    {"models", "FILE", .help = "a JSON object of the language models that such rows name"},
    {"out", "FILE", .help = "write the fitted model to a file", .writes = true},
    {0},
};

const struct command calibrate_command = {
    .name = "calibrate",
    .usage = "FILE... --device NAME [OPTIONS]",
    .summary = "Fit a device model to measured collectives, steps or servers",
    .description =
        "Collectives set link_bandwidth, link_latency and launch_overhead, as far as the\n"
        "rows determine them. The file has a row for each measurement:\n"
        "    op,slice,bytes,time\n"
        "    all_reduce,4x4x4,128MiB,520us\n"
        "A heading may give the unit, as in time_us. Optional columns: axes, algorithm,\n"
        "dtype, device, and fit (no: compare the row, but do not fit to it). bytes is the\n"
        "larger of one chip's input and output.\n"
        "\n"
        "Training steps set the training parameters. A row has a job's settings:\n"
        "    model,slice,sequence,batch,remat,parallel,step_s\n"
        "    llama3_70b,4x8x8,8192,512,full,tensor=4,27.9\n"
        "chips may stand for slice, and step_ms or tokens_per_s for step_s. Optional\n"
        "columns: slices, device, fit, any other key of train, and any key of parallel\n"
        "(or TP, PP, EP, CP and VP). remat may list the tensors to keep, and offload\n"
        "those on the host.\n"
        "\n"
        "Benchmarks of a server set the figures of its stack. Give the results that\n"
        "`vllm bench serve` or SGLang's bench_serving saved, or a table with the columns\n"
        "stack, model, slice, concurrency, requests, input_tokens and output_tokens, and\n"
        "any of output_tok_s, ttft_ms, tpot_ms and itl_ms.\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = options,
    .examples =
        {
            {"calibrate times.csv --device v5p", "compare the model with your times, and fit it"},
            {"calibrate times.csv --device v5p --out ours.json", "keep the fitted model"},
        },
    .run = run,
};
