#include "analysis/results/metric_table.h"
#include "sample.h"
#include "suite.h"

#include <stdlib.h>

/* Returns how many numbers lie under `json`, outside lists. */
static size_t check_rows_under(json_t *json, const char *path)
{
    size_t numbers = json_is_number(json) || json_is_null(json);
    ck_assert_msg(!numbers || metric_at_path(path), "%s has no row", path);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        char *inner = format_text("%s%s%s", path, *path ? "." : "", json_object_iter_key(at));
        numbers += check_rows_under(json_object_iter_value(at), inner);
        free(inner);
    }
    return numbers;
}

START_TEST(every_number_of_a_summary_has_a_row_and_every_row_a_number)
{
    struct sample *sample = sample_create();
    struct summary summary = summary_of(sample->scenario, &sample->outcome);
    struct large_document document = summary_document(&summary, NULL);
    size_t wanted = 0;
    for (enum grouping grouping = 0; grouping <= WHOLE_RUN; grouping++)
        FOR_EACH_METRIC (row, IN(grouping))
            if (!metric_is_of_services(row)) /* the sample has none */
                wanted += grouping == WHOLE_RUN ? 1 : groups_count(&summary.groups, grouping);
    ck_assert_uint_eq(check_rows_under(document.json, ""), wanted);
    large_document_release(&document);
    summary_release(&summary);
    sample_destroy(sample);
}
END_TEST

START_TEST(every_account_of_the_ledger_has_its_row)
{
    for (int account = 0; account < ACCOUNTS; account++) {
        const struct metric_row *row =
            metric_at_path(show_format("chip_s.%s", account_names[account]).text);
        ck_assert_msg(row && row->index == account, "%s has no row", account_names[account]);
    }
}
END_TEST

START_TEST(the_name_of_a_group_does_not_change_what_its_metric_means)
{
    const struct metric *metric = &metric_at_path("by_job.v3.chip_s.wait_s.completed")->metric;
    ck_assert_int_eq(metric->unit, METRIC_NUMBER);
    ck_assert_int_eq(metric->better, BETTER_HIGHER);
    ck_assert_int_eq(metric_at_path("by_user.ann.chip_s.lost")->metric.unit, METRIC_CHIP_SECONDS);
    ck_assert_ptr_null(metric_at_path("by_user.ann.chip_s.idle"));
    ck_assert_ptr_null(metric_at_path("unknown_per_s"));
}
END_TEST

SUITE(every_number_of_a_summary_has_a_row_and_every_row_a_number,
      every_account_of_the_ledger_has_its_row,
      the_name_of_a_group_does_not_change_what_its_metric_means)
