#include "cli/common/command.h"

#include "cli/calibrate/report.h"
#include "cli/common/publish.h"
#include "support/atomic_file.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>

static bool investigate(const char *device, struct findings *findings, struct podsim_error *err)
{
    findings->model = device_model_open(device, err);
    if (!findings->model)
        return fail_at(err, "--device");
    if (!measurements_read(findings->path, findings->model, &findings->measurements, err))
        return false;
    return calibrate(findings->model, &findings->measurements, &findings->calibration, err) ||
           fail_at(err, "%s", sanitize_path(findings->path).text);
}

static bool check_any_usable(const struct findings *findings, struct podsim_error *err)
{
    if (findings->calibration.predictions.count > 0)
        return true;
    findings_print_unused(findings, stderr);
    return podsim_fail(err, PODSIM_INVALID, "%s: has no usable row for %s",
                       sanitize_path(findings->path).text, findings->model->name);
}

static bool save_model(const char *path, const struct findings *findings, struct podsim_error *err)
{
    json_t *model = calibration_model(&findings->calibration, findings->model, findings->path);
    bool saved = atomic_file_save(path, model, err);
    json_decref(model);
    return saved;
}

static bool report(const struct arguments *arguments, const struct findings *findings,
                   struct podsim_error *err)
{
    const char *out = option_value(arguments, "out");
    if (out && !save_model(out, findings, err))
        return false;
    if (option_given(arguments, "json")) {
        print_document(findings_json(findings));
        return true;
    }
    findings_print(findings, stdout);
    if (out)
        printf("Wrote %s: give it as --device, or as a pod's device.\n", sanitize_path(out).text);
    else
        puts("Add --out MODEL.json to keep these figures.");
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
    struct findings findings = {.path = arguments->operands.items[0]};
    bool done = investigate(device, &findings, err) && check_any_usable(&findings, err) &&
                report(arguments, &findings, err);
    free(findings.calibration.predictions.items);
    measurements_release(&findings.measurements);
    device_model_destroy(findings.model);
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
