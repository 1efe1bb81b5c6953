#include "analysis/report/terminal.h"
#include "analysis/results/statistic.h"
#include "sample.h"
#include "suite.h"

#include <math.h>

/* Reads the metric from the sample's summary.json, once `change` has been made. */
static double metric_after(void (*change)(struct sample *), const char *path)
{
    struct sample *sample = sample_create();
    if (change)
        change(sample);
    struct summary summary = summary_of(sample->scenario, &sample->outcome);
    struct large_document document = summary_document(&summary, NULL);
    struct metric_names *names = metric_names_create(sample->scenario);
    struct podsim_error err = {0};
    struct metric_ref metric;
    ck_assert_msg(metric_names_find(names, path, &metric, &err), "%s", err.message);
    double value = metric_ref_value(&metric, document.json);

    metric_ref_release(&metric);
    metric_names_destroy(names);
    large_document_release(&document);
    summary_release(&summary);
    sample_destroy(sample);
    return value;
}

static void assert_metric(const char *path, double wanted)
{
    double value = metric_after(NULL, path);
    ck_assert_msg(isnan(wanted) ? isnan(value) : fabs(value - wanted) < 1e-9, "%s is %g, not %g",
                  path, value, wanted);
}

START_TEST(every_job_is_completed_rejected_or_unfinished)
{
    assert_metric("jobs.submitted", 5);
    assert_metric("jobs.completed", 3);
    assert_metric("jobs.rejected", 1);
    assert_metric("jobs.unfinished", 1);
}
END_TEST

START_TEST(waits_cover_queued_jobs_and_not_rejected_ones)
{
    /* Of 0, 10, 40 and 70 s. The 95th percentile lies 0.95 x 3 = 2.85 places along. */
    assert_metric("jobs.wait_s.mean", 30);
    assert_metric("jobs.wait_s.p50", 25);
    assert_metric("jobs.wait_s.p95", 40 + 0.85 * 30);
    assert_metric("jobs.wait_s.p99", 40 + 0.97 * 30);
    assert_metric("jobs.wait_s.max", 70);
    assert_metric("jobs.first_wait_s.mean", 30);
}
END_TEST

static void give_the_slowest_no_work(struct sample *sample)
{
    sample->jobs[0]->undisturbed_s = 0;
}

START_TEST(turnaround_and_slowdown_cover_completed_work)
{
    assert_metric("jobs.turnaround_s.mean", (20 + 30 + 60) / 3.0);
    assert_metric("jobs.slowdown.max", 6);
    ck_assert_double_eq(metric_after(give_the_slowest_no_work, "jobs.slowdown.mean"), 2.5);
}
END_TEST

START_TEST(a_statistic_of_nothing_is_null)
{
    assert_metric("by_job.b.turnaround_s.mean", NAN);
    assert_metric("by_job.c.wait_s.max", NAN);
    assert_metric("by_job.never.wait_s.p50", NAN);
    assert_metric("by_job.never.submitted", 0);
}
END_TEST

START_TEST(each_group_has_the_metrics_of_its_own_jobs)
{
    assert_metric("by_job.a.wait_s.p50", 10);
    assert_metric("by_job.a.step_time_s", 2);
    assert_metric("by_job.a.chip_s.total", 60);
    assert_metric("by_size.4.wait_s.mean", 70);
    assert_metric("by_size.9.rejected", 1);
    assert_metric("by_priority.2.wait_s.max", 40);
    assert_metric("by_priority.0.submitted", 2);
    assert_metric("by_user.ann.submitted", 3);
    assert_metric("by_user.ann.chip_s.slowed", 30);
}
END_TEST

START_TEST(shares_and_cost_follow_from_the_ledger)
{
    assert_metric("chip_s.total", 400);
    assert_metric("utilization", 60 / 400.0);
    assert_metric("runtime_goodput", 30 / 60.0);
    assert_metric("fleet_goodput", 30 / 400.0);
    assert_metric("cost_per_productive_chip_hour_usd", 0.5 * 3600 / 30);
}
END_TEST

START_TEST(the_terminal_shows_the_accounts_in_use_and_the_reasons)
{
    struct sample *sample = sample_create();
    struct summary summary = summary_of(sample->scenario, &sample->outcome);
    print_summary(&summary, &(struct expectations){0}, sample->stream);
    fflush(sample->stream);

    assert_contains(sample->text, "5 submitted, 3 completed, 1 rejected, 1 unfinished\n");
    /* 7.5% of 20 cells is one and a half. */
    assert_contains(sample->text, "productive            30    7.5%  █▌ ");
    assert_contains(sample->text, "rejected  c  too large, by far\n");
    assert_contains(sample->text, "queued    b  no free slice\n");
    assert_contains(sample->text, "10 Wh");
    ck_assert_ptr_null(strstr(sample->text, "fragmented"));
    summary_release(&summary);
    sample_destroy(sample);
}
END_TEST

/* Whole numbers share most of their digits, so some passes of the sort are left out. */
START_TEST(sorting_keeps_equal_values_in_their_order)
{
    static const double scales[] = {0, 1, -1024, 0.1};
    for (size_t scale = 0; scale < LENGTH(scales); scale++) {
        struct indexed_value items[100];
        for (size_t i = 0; i < LENGTH(items); i++)
            items[i] = (struct indexed_value){(double)(i * 5 % 7 + 1) * scales[scale], i};
        sort_by_value(items, LENGTH(items));
        for (const struct indexed_value *it = items + 1; it < items + LENGTH(items); it++)
            ck_assert(it[-1].value < it->value ||
                      (it[-1].value == it->value && it[-1].index < it->index));
    }
}
END_TEST

SUITE(sorting_keeps_equal_values_in_their_order, every_job_is_completed_rejected_or_unfinished,
      waits_cover_queued_jobs_and_not_rejected_ones, turnaround_and_slowdown_cover_completed_work,
      a_statistic_of_nothing_is_null, each_group_has_the_metrics_of_its_own_jobs,
      shares_and_cost_follow_from_the_ledger,
      the_terminal_shows_the_accounts_in_use_and_the_reasons)
