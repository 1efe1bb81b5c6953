#include "sim/metrics/outcome.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const end_reason_names[END_REASONS] = {"completed", "until", "stuck", "horizon"};

const char *outcome_text(struct outcome *outcome, const char *format, ...)
{
    char text[sizeof((struct podsim_error *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    void **place = table_place(&outcome->reasons, text, strlen(text));
    if (!*place)
        *place = duplicate_text(text);
    return *place;
}

void outcome_release(struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->jobs.count; i++)
        free(outcome->jobs.items[i]->last_chips);
    record_slabs_release(&outcome->slabs);
    free(outcome->jobs.items);
    free(outcome->chips);
    free(outcome->held_s);
    free(outcome->starts);
    free(outcome->pools);
    free(outcome->periods.items);
    free(outcome->teams);
    free(outcome->services.items);
    table_release(&outcome->pool_shares, free);
    free(outcome->timeline.items);
    series_list_release(&outcome->series);
    table_release(&outcome->reasons, free);
    *outcome = (struct outcome){0};
}
