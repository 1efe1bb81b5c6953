#include "fixtures.h"
#include "suite.h"

#include <math.h>

START_TEST(a_pod_alone_gets_every_default)
{
    struct scenario *scenario = scenario_of("{" IDEAL_POD "}");
    ck_assert_str_eq(scenario->name, "s");
    ck_assert_uint_eq(scenario->seed, 1);
    ck_assert(isinf(scenario->until_s));
    ck_assert_str_eq(scenario->scheduling.selection->name, "least_loaded");
    ck_assert_str_eq(scenario->scheduling.placement->name, "first_fit");
    ck_assert_str_eq(scenario->scheduling.queue->name, "fifo");
    ck_assert(!scenario->scheduling.preemption && !scenario->scheduling.sharing);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(our_names_ignore_case_and_separators)
{
    struct scenario *scenario = scenario_of(
        "{" IDEAL_POD ", 'Scheduler': {'selection': 'PowerAware', 'move-below': '75%'}}");
    ck_assert_str_eq(scenario->scheduling.selection->name, "power_aware");
    ck_assert_double_eq(scenario->scheduling.move_below, 0.75);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(each_kind_of_need_becomes_its_request)
{
    struct scenario *scenario =
        scenario_of("{" IDEAL_POD ", 'defaults': {'duration': '1h'}, 'jobs': [{'memory': '1GiB'},"
                    "{'chips': 3}, {'slice': '2x4', 'slices': 2}, {'on': [5, 1]}, {'chips': 3}]}");
    ck_assert_uint_eq(template_of(scenario, 0, 0)->request->memory_bytes, 1U << 30);
    ck_assert_int_eq(template_of(scenario, 1, 0)->request->chips, 3);
    ck_assert_int_eq(template_of(scenario, 2, 0)->request->shape.size[1], 4);
    ck_assert_int_eq(template_of(scenario, 2, 0)->request->slices, 2);
    ck_assert_mem_eq(template_of(scenario, 3, 0)->request->on, ((int[]){5, 1}), 2 * sizeof(int));
    ck_assert_ptr_eq(template_of(scenario, 4, 0)->request, template_of(scenario, 1, 0)->request);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(as_slice_rounds_up_to_a_legal_shape)
{
    struct scenario *scenario = scenario_of(
        "{'pod': {'device': 'v5p'}, 'jobs': [{'chips': 50, 'as': 'slice', 'duration': '1h'}]}");
    const struct job_template *job_template = template_of(scenario, 0, 0);
    ck_assert_str_eq(show_shape(&job_template->request->shape).text, "4x4x4");
    ck_assert_int_eq(job_template->unpadded_chips, 50);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(slices_count_even_where_nothing_can_be_rounded_to)
{
    struct scenario *scenario =
        scenario_of("{'pod': [{'device': 'h100'}, {'device': 'v5p', 'shape': '4x4x6'}],"
                    "'defaults': {'chips': 80, 'as': 'slice', 'slices': 2, 'duration': '1h'},"
                    "'jobs': [{'device': 'h100'}, {'device': 'v5p'}]}");
    ck_assert_int_eq(template_of(scenario, 0, 0)->request->chips, 160);
    assert_contains(template_of(scenario, 1, 0)->rejection, "v5p has no slice 80");
    scenario_destroy(scenario);
}
END_TEST

START_TEST(one_slice_is_the_default_even_where_nothing_can_be_rounded_to)
{
    struct scenario *scenario =
        scenario_of("{'pod': {'device': 'v5p', 'shape': '4x4x6'},"
                    "'jobs': [{'chips': 80, 'as': 'slice', 'slices': 1, 'duration': '1h'}]}");
    ck_assert_ptr_null(template_of(scenario, 0, 0)->rejection);
    ck_assert_int_eq(template_of(scenario, 0, 0)->request->chips, 80);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(a_slice_that_no_pod_offers_is_a_warning_and_no_error)
{
    struct scenario *scenario =
        scenario_of("{'pod': {'device': 'v5p'}, 'jobs': [{'slice': '3x3x3', 'duration': '1h'}]}");
    ck_assert_ptr_nonnull(template_of(scenario, 0, 0)->rejection);
    assert_contains(scenario->warnings.items[0].text, "s.json: jobs[0]: will be rejected");
    scenario_destroy(scenario);
}
END_TEST

START_TEST(a_jobs_device_bars_the_other_pods)
{
    struct scenario *scenario = scenario_of(
        "{'pod': [{'device': 'v4', 'shape': '4x4x4'}, {'device': 'v5e', 'shape': '4x4'}],"
        "'defaults': {'duration': '1h'},"
        "'jobs': [{'chips': 1}, {'chips': 1, 'device': 'v4'}, {'slice': 'v5litepod-16'}]}");
    ck_assert_uint_eq(template_of(scenario, 0, 0)->request->barred_kinds, 0);
    ck_assert_uint_eq(template_of(scenario, 1, 0)->request->barred_kinds, 2);
    ck_assert_uint_eq(template_of(scenario, 2, 0)->request->barred_kinds, 1);
    scenario_destroy(scenario);
}
END_TEST

START_TEST(generated_names_avoid_those_of_users)
{
    struct scenario *scenario = scenario_of("{" IDEAL_POD ", 'jobs': [{}, {'name': 'job0'}, {}],"
                                            "'defaults': {'chips': 1, 'duration': '1s'}}");
    ck_assert_str_eq(scenario->sources.items[0].name, "job0_2");
    ck_assert_str_eq(scenario->sources.items[1].name, "job0");
    ck_assert_str_eq(scenario->sources.items[2].name, "job2");
    scenario_destroy(scenario);
}
END_TEST

START_TEST(an_overlap_is_one_phase_and_like_collectives_are_one)
{
    struct scenario *scenario = scenario_of(
        "{" IDEAL_POD ", 'jobs': [{'slice': '4x4', 'steps': 5, 'step': ["
        "{'collective': 'all_reduce', 'bytes': '1MiB'}, {'compute': '9s', 'repeat': 0},"
        "{'repeat': 3, 'overlap': [{'compute': '2s', 'repeat': 2}, {'compute': '1TFLOP'},"
        "  {'collective': 'AllReduce', 'bytes': '1024KiB', 'repeat': 4}]}]}]}");
    const struct step *step = template_of(scenario, 0, 0)->workload->traits.written_step;
    ck_assert_int_eq(step->count, 2);
    const struct phase *overlap = &step->phases[1];
    ck_assert_double_eq(overlap->repeat, 3);
    ck_assert_double_eq(overlap->compute_s, 4);
    ck_assert_double_eq(overlap->compute_flop, 1e12);
    ck_assert_double_eq(overlap->streams[0].repeat, 4);
    ck_assert(
        collectives_equal(overlap->streams[0].collective, step->phases[0].streams[0].collective));
    scenario_destroy(scenario);
}
END_TEST

START_TEST(an_event_keeps_its_timing_and_its_effect)
{
    struct scenario *scenario = scenario_of(
        "{" IDEAL_POD ", 'events': [{'at': '1h', 'target': 'chip:2-5', 'do': 'drain',"
        "'grace': '1min', 'stagger': '10s'},"
        "{'each': 'chip', 'every': {'exponential': '1d'}, 'do': 'health', 'value': 0.6, 'for': "
        "'3h'}]}");
    const struct fault_spec *drain = &scenario->events.items[0];
    ck_assert(drain->each && !drain->repeats && !drain->is_undone);
    ck_assert(drain->at_s == 3600 && drain->grace_s == 60 && drain->stagger_s == 10);
    const struct fault_spec *health = &scenario->events.items[1];
    ck_assert(health->each && health->repeats && health->is_undone && isnan(health->at_s));
    ck_assert(health->target.count == 16 && health->value == 0.6);
    ck_assert(health->gap.scale_s == 86400 && health->lasts.scale_s == 10800);
    scenario_destroy(scenario);
}
END_TEST

/* `warning` is NULL for none. */
static void assert_only_warning(const char *text, const char *assignment, const char *warning)
{
    struct podsim_error err;
    struct scenario *scenario = try_scenario(text, assignment, &err);
    ck_assert_uint_eq(scenario->warnings.count, warning ? 1 : 0);
    if (warning)
        assert_contains(scenario->warnings.items[0].text, warning);
    scenario_destroy(scenario);
}

START_TEST(a_setting_without_effect_draws_a_warning)
{
    static const struct {
        const char *assignment;
        const char *warning;
    } cases[] = {
        {"scheduler.selection=round_robin", "scheduler.selection: has no effect"},
        {"scheduler.sharing=true", "scheduler.sharing: has no effect"},
        {"scheduler.preemption=true", "the same priority"},
        {"scheduler.detect=1min", "nothing fails"},
        {"scheduler.move_below=0.5", "no event changes health"},
        {"scheduler.backfill_depth=5", "only easy and conservative"},
        {"scheduler.half_life=1d", "not fair_share"},
        {"jobs[0].submit=2d", "jobs[0]: has no effect"},
        {"jobs[0].estimate=1h", "its estimate has no effect"},
        {"jobs[0].checkpoint.save=1s", "will never save"},
        {"jobs[0].checkpoint.bytes=1GB", "will never save"},
        {"pod.override.reroutes=none", "no link fails under a slice"},
        {"pod.override.storage_bandwidth=1GB/s", "no checkpoint has a size"},
        {"pod.override.largest_slice=3",
         "a slice of 4 chips, and the largest that ideal offers has 3"},
        {"pod.override.largest_slice=4", NULL},
        {"jobs[0].mix=[{\"steps\": 1, \"step\": [{\"overlap\": [{\"collective\": \"barrier\", "
         "\"bytes\": \"1B\"}]}]}]",
         "overlap[0].bytes: has no effect"},
        {"defaults.duration=2h", "defaults.duration: has no effect"},
        {"defaults.chips=2", "defaults.chips: has no effect"},
        {"defaults.startup=1s", NULL},
        {"pod.override.peak_flops=1PFLOP/s", "no job has train"},
        {"events[0].at=2d", "events[0]: has no effect"},
        {"scheduler.placement=best_fit", NULL},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_only_warning("{" IDEAL_POD
                            ", 'until': '1d', 'jobs': [{'slice': '2x2', 'duration': '1h'}],"
                            "'events': [{'at': 0, 'target': 'chip:0', 'do': 'drain'}]}",
                            cases[i].assignment, cases[i].warning);
}
END_TEST

START_TEST(inherited_bytes_are_idle_only_if_no_job_uses_them)
{
    static const struct {
        const char *jobs;
        const char *warning;
    } cases[] = {
        {"jobs=[{}, {\"checkpoint\": {\"save\": \"5s\"}}]", NULL},
        {"jobs[0].checkpoint.bytes=2GB", "defaults.checkpoint.bytes: has no effect: every job"},
        {"jobs[0].mix=[{\"checkpoint\": {\"save\": \"5s\", \"restore\": \"5s\"}}]",
         "save and restore are both times"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_only_warning("{" IDEAL_POD
                            ", 'jobs': [{}], 'defaults': {'slice': '2x2', 'duration': '1h',"
                            "'checkpoint': {'every': '10min', 'bytes': '1GB', 'save': '1GB/s'}}}",
                            cases[i].jobs, cases[i].warning);
}
END_TEST

SUITE(a_pod_alone_gets_every_default, our_names_ignore_case_and_separators,
      each_kind_of_need_becomes_its_request, as_slice_rounds_up_to_a_legal_shape,
      slices_count_even_where_nothing_can_be_rounded_to,
      one_slice_is_the_default_even_where_nothing_can_be_rounded_to,
      a_slice_that_no_pod_offers_is_a_warning_and_no_error, a_jobs_device_bars_the_other_pods,
      generated_names_avoid_those_of_users, an_overlap_is_one_phase_and_like_collectives_are_one,
      an_event_keeps_its_timing_and_its_effect, a_setting_without_effect_draws_a_warning,
      inherited_bytes_are_idle_only_if_no_job_uses_them)
