#include "cli/common/command.h"

#include "cli/calibrate/report.h"
#include "cli/common/publish.h"
#include "support/atomic_file.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>

static bool run_calibration(const char *device, struct calibration_report *report,
                            struct podsim_error *err)
{
    report->model = device_model_open(device, err);
    if (!report->model)
        return fail_at(err, "--device");
    if (!measurements_read(report->path, report->model, &report->measurements, err))
        return false;
    return calibrate(report->model, &report->measurements, &report->calibration, err) ||
           fail_at(err, "%s", sanitize_path(report->path).text);
}

static bool check_any_usable(const struct calibration_report *report, struct podsim_error *err)
{
    if (report->calibration.predictions.count > 0)
        return true;
    calibration_report_print_unused(report, stderr);
    return podsim_fail(err, PODSIM_INVALID, "%s: has no usable row for %s",
                       sanitize_path(report->path).text, report->model->name);
}

static bool save_and_print(const struct arguments *arguments,
                           const struct calibration_report *report, struct podsim_error *err)
{
    const char *out = option_value(arguments, "out");
    json_auto_t *model = calibration_model(&report->calibration, report->model, report->path);
    if (out && !atomic_file_save(out, model, err))
        return false;
    if (option_given(arguments, "json")) {
        print_document(calibration_report_json(report));
        return true;
    }
    calibration_report_print(report, stdout);
    if (out)
        printf("Wrote %s: give it as --device, or as a pod's device.\n", sanitize_path(out).text);
    else
        puts("Add --out MODEL.json to keep these parameters.");
    return true;
}

static enum exit_status run(const struct arguments *arguments, struct podsim_error *err)
{
    const char *device = option_value(arguments, "device");
    if (!device) {
        podsim_fail(err, PODSIM_INVALID,
                    "--device is required: the model to start from, as in --device v5p");
        return EXIT_BAD_INPUT;
    }
    struct calibration_report report = {.path = arguments->operands.items[0]};
    bool done = run_calibration(device, &report, err) && check_any_usable(&report, err) &&
                save_and_print(arguments, &report, err);
    free(report.calibration.predictions.items);
    measurements_release(&report.measurements);
    device_model_destroy(report.model);
    return exit_status_of(done, err);
}

static const struct option options[] = {
    {"device", "NAME", .help = "the model or model file to start from"},
    {"out", "FILE", .help = "write the fitted model to a file", .writes = true},
    {0},
};

const struct command calibrate_command = {
    .name = "calibrate",
    .usage = "CSV --device NAME [OPTIONS]",
    .summary = "Fit a device model to measured collectives",
    .description =
        "Fits link_bandwidth, link_latency and launch_overhead, as far as the rows\n"
        "determine them. The file has a row for each measurement:\n"
        "    op,slice,bytes,time\n"
        "    all_reduce,4x4x4,128MiB,520us\n"
        "A heading may give the unit, as in time_us. Optional columns: axes, algorithm,\n"
        "dtype, device, and fit (no: compare the row, but do not fit to it).\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .examples =
        {
            {"calibrate times.csv --device v5p", "compare the model with your times, and fit it"},
            {"calibrate times.csv --device v5p --out ours.json", "keep the fitted model"},
        },
    .run = run,
};
