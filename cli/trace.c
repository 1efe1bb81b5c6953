#include "analysis/report/trace_terminal.h"
#include "analysis/results/trace_document.h"
#include "analysis/step/program_report.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "sim/program/import.h"
#include "sim/workload/program/program_keys.h"
#include "support/columns.h"
#include "support/sanitize.h"

static bool describe_log(const struct arguments *arguments, const struct field *settings)
{
    struct trace_options options;
    struct trace *trace = keys_check(*settings, &job_trace_keys, ANY_PLACE) &&
                                  trace_options_read(settings, SUBJECT_EITHER, &options)
                              ? trace_load(arguments->operands.items[0], &options, settings->err)
                              : NULL;
    if (trace && !option_given(arguments, "json"))
        print_trace(trace, stdout);
    bool published = trace && publish(arguments, trace_document(trace), settings->err);
    trace_destroy(trace);
    return published;
}

static bool describe_program(const struct arguments *arguments, const struct field *settings)
{
    struct program_source source = {arguments->operands.items[0], .counts_only = true};
    struct imported_program *program = keys_check(*settings, &program_keys, IN_TRACE_COMMAND) &&
                                               program_source_read(settings, &source)
                                           ? program_import(&source, settings->err)
                                           : NULL;
    if (program && !option_given(arguments, "json")) {
        print_styled(stdout, STYLE_BOLD, "%s\n", sanitize_path(source.path).text);
        print_program(program, stdout);
    }
    bool published = program && publish(arguments, program_document(program), settings->err);
    imported_program_destroy(program);
    program_source_release(&source);
    return published;
}

static enum exit_status describe(const struct arguments *arguments, struct podsim_error *err)
{
    json_auto_t *settings = checked(json_object());
    struct words assignments = option_values(arguments, "set");
    for (size_t i = 0; i < assignments.count; i++)
        if (!apply_setting(settings, NULL, assignments.items[i], err))
            return exit_status_of(false, err);
    const struct field root = field_root(settings, "--set", err);
    bool is_program = is_program_path(arguments->operands.items[0]);
    return exit_status_of((is_program ? describe_program : describe_log)(arguments, &root), err);
}

static const struct option options[] = {
    {"set", "OPTION=VALUE", .help = "say how to read the file, as a scenario would",
     .repeats = true},
    OUT_FILE_OPTION,
    {0},
};

const struct command trace_command = {
    .name = "trace",
    .usage = "FILE [OPTIONS]",
    .summary = "Show what a log of jobs, faults or requests holds, or a program",
    .description =
        "Reads Kueue's Workloads, the output of sacct and of sacctmgr show event, PBS\n"
        "accounting, CSV and other tables, the Standard Workload Format, Batsim\n"
        "workloads, the InfiniteHBD and LANL fault logs, and requests as Azure, BurstGPT\n"
        "and Mooncake log them, gzipped or not. Skipped rows are counted by reason. The\n"
        "options for --set are columns.ROLE, header, time_unit, date_order,\n"
        "decimal_mark, chips_per_node, scale_size and scale_load.\n"
        "\n"
        "Of an XLA HLO module or a Chakra trace, it shows the work and the collectives of\n"
        "one step. The options for those are groups, trips.NAME and costs.NAME.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .examples = {{"trace march.txt", "check an export"},
                 {"trace jobs.csv --set columns.chips=gpus_req", "choose a column"},
                 {"trace down.csv --set time_unit=min", "say what bare numbers count"}},
    .run = describe,
};
