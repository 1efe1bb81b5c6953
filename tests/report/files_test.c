#include "analysis/results/csv.h"
#include "analysis/results/event_log.h"
#include "analysis/results/run_csv.h"
#include "sample.h"
#include "suite.h"

#include <math.h>

START_TEST(text_is_quoted_when_it_must_be_and_is_never_a_formula)
{
    struct sample *sample = sample_create();
    struct csv csv = {.row.stream = sample->stream};
    csv_texts(&csv, (const char *const[]){"a b", "a,b", "\"a\"", "a\nb", "", NULL});
    csv_end_row(&csv);
    csv_texts(&csv, (const char *const[]){"=1", "+1", "-1", "@a", "=a,b", "a=b", NULL});
    csv_number(&csv, -1);
    csv_number(&csv, NAN);
    csv_end_row(&csv);
    fflush(sample->stream);
    ck_assert_str_eq(sample->text, "a b,\"a,b\",\"\"\"a\"\"\",\"a\nb\",\n"
                                   "'=1,'+1,'-1,'@a,\"'=a,b\",a=b,-1,\n");
    sample_destroy(sample);
}
END_TEST

/* Each length of text puts the cells after it at another place in the buffer. */
START_TEST(a_row_of_any_length_is_written_whole)
{
    struct sample *sample = sample_create();
    struct csv csv = {.row.stream = sample->stream};
    char text[2 * sizeof csv.row.text] = "";
    for (size_t length = 0, before = 0; length + 1 < sizeof text; text[length++] = 'a') {
        csv_text(&csv, text);
        csv_number(&csv, -0.1 - 0.2);
        csv_text(&csv, "\"");
        csv_end_row(&csv);
        fflush(sample->stream);
        ck_assert_mem_eq(sample->text + before, text, length);
        ck_assert_str_eq(sample->text + before + length, ",-0.30000000000000004,\"\"\"\"\n");
        before += strlen(sample->text + before);
    }
    sample_destroy(sample);
}
END_TEST

START_TEST(a_jobs_row_is_empty_for_times_that_never_came)
{
    struct sample *sample = sample_create();
    write_job_table(sample->scenario, &sample->outcome, sample->stream);
    fflush(sample->stream);
    assert_contains(sample->text,
                    "\na#2,a,0,1,,1,completed,10,20,30,10,30,1.5,0,,0,2,,2,ann,0,10,10,10,0,");
    assert_contains(sample->text, "\nb,b,30,4,,0,queued,,,,,,,,2x2,0,,no free slice,0,,0,70,0,");
    sample_destroy(sample);
}
END_TEST

START_TEST(a_record_is_one_line_with_only_the_keys_that_apply)
{
    struct sample *sample = sample_create();
    const struct fault_spec *event = sample->scenario->events.items;
    const struct fault_record begun = {
        {event->kind, event->value, target_part(&event->target, 2), 6, .is_lasting = true},
        .name = event->name};
    const struct fault_record undone = {{event->kind, event->value, event->target, .number = 7},
                                        .name = event->name};
    const struct log_record records[] = {
        {LOG_START, 0.5, sample->jobs[4], .chips = "0-3", .reason = "\"first\"\n"},
        {LOG_FAULT, 1, .fault = &begun},
        {LOG_UNDO, 2, .fault = &undone},
    };
    for (size_t i = 0; i < LENGTH(records); i++) {
        struct log_texts texts;
        struct log_line line;
        log_line_of(sample->scenario, &records[i], &texts, &line);
        write_log_line(&line, sample->stream);
    }
    fflush(sample->stream);
    ck_assert_str_eq(sample->text,
                     "{\"time_s\":0.5,\"what\":\"start\",\"job\":\"b\",\"row\":4,\"chips\":\"0-3\","
                     "\"reason\":\"\\\"first\\\"\\n\"}\n"
                     "{\"time_s\":1,\"what\":\"health\",\"event\":0,\"name\":\"hot\","
                     "\"target\":\"chip:2\",\"value\":0.5}\n"
                     "{\"time_s\":2,\"what\":\"undo\",\"event\":0,\"name\":\"hot\","
                     "\"target\":\"chip:0-3\",\"occurrence\":7,\"undoes\":\"health\"}\n");
    sample_destroy(sample);
}
END_TEST

SUITE(text_is_quoted_when_it_must_be_and_is_never_a_formula, a_row_of_any_length_is_written_whole,
      a_jobs_row_is_empty_for_times_that_never_came,
      a_record_is_one_line_with_only_the_keys_that_apply)
