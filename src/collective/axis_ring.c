/* A one-way ring on each axis in turn. Each ring of k ranks takes (k - 1)(l + m / kb), where m
 * starts at n and shrinks k times with each axis. An all-reduce then runs the axes in reverse. */
#include "collective/axis_schedule.h"

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    struct podsim_axis_schedule schedule;
    podsim_axis_schedule_init(&schedule, task, 0, PODSIM_ALWAYS_RINGS);
    struct podsim_lane lane = {
        plan, {0, 0}, PODSIM_AT_ONCE, PODSIM_INPUT, podsim_reserve_blocks(task, plan)};
    for (int move = 0; move < 2 * schedule.phases; move++)
        podsim_axis_schedule_plan(&schedule, move, &lane);
}

const struct podsim_algorithm podsim_axis_ring = {
    .name = "axis_ring",
    .summary = "a one-way ring on each axis in turn, each with less data than the last",
    .operations = GATHERS_AND_REDUCTIONS,
    .objection = podsim_needs_one_grid,
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_AXES,
};
