#include "cli/commands.h"

#include "support/memory.h"
#include "support/names.h"

extern const struct command calibrate_command, check_command, collective_command, compare_command,
    devices_command, exercise_command, init_command, plan_command, report_command, run_command,
    select_command, step_command, sweep_command, topology_command, trace_command, validate_command;

const struct command *const commands[] = {
    &init_command,
    &run_command,
    &validate_command,
    &sweep_command,
    &plan_command,
    &compare_command,
    &check_command,
    &step_command,
    &report_command,
    &select_command,
    &trace_command,
    &collective_command,
    &topology_command,
    &devices_command,
    &calibrate_command,
    &exercise_command,
    NULL,
};

const struct command *command_named(const char *name, struct podsim_error *err)
{
    const char *names[LENGTH(commands)] = {0};
    for (size_t i = 0; commands[i]; i++)
        names[i] = commands[i]->name;
    int index = 0;
    return choose_name(names, name, "command", &index, err) ? commands[index] : NULL;
}
