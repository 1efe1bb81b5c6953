/* docs/reference.md: its opening, and the metrics by where they appear. */
#include "analysis/results/metric_table.h"
#include "cli/schema/table_schema.h"
#include "packaging/manual/manual.h"

#include <glib.h>
#include <string.h>

void write_sentence(FILE *stream, const char *text)
{
    json_auto_t *sentence = help_sentence(text);
    fputs(json_string_value(sentence), stream);
}

static void write_scopes(FILE *stream, unsigned scopes)
{
    const char *separator = scopes & IN_RUN ? ", " : "";
    fputs(scopes & IN_RUN ? "\n### In the run" : "\n### In ", stream);
    for (enum grouping by = 0; scopes != EVERYWHERE && by < GROUPINGS; by++)
        if (scopes & IN(by)) {
            fprintf(stream, "%s%s", separator, grouping_names[by]);
            separator = ", ";
        }
    fputs(scopes == EVERYWHERE ? " and every group\n\n" : "\n\n", stream);
}

/* A mean that is followed by percentiles shares its line with them. Returns the last row used. */
static const struct metric_row *write_metric(FILE *stream, const struct metric_row *row)
{
    static const char *const marks[] = {
        [BETTER_LOWER] = "", [BETTER_HIGHER] = "↑", [BETTER_NEITHER] = "↔"};
    const struct metric *first = &row->metric;
    const struct metric_row *next = metric_next(row, EVERYWHERE);
    bool has_percentiles = next && g_str_has_suffix(next->metric.path, ".p50");
    size_t stem = has_percentiles ? strrchr(first->path, '.') - first->path : 0;
    fprintf(stream, "- `%s`%s", first->path, marks[first->better]);
    for (; stem && next && strncmp(next->metric.path, first->path, stem + 1) == 0;
         next = metric_next(row = next, EVERYWHERE))
        fprintf(stream, ", `%s`", next->metric.path + stem);
    fputs(": ", stream);
    write_sentence(stream, first->help);
    fputc('\n', stream);
    return row;
}

static const struct metric_row *first_with(unsigned scopes)
{
    FOR_EACH_METRIC (row, scopes)
        if (row->scopes == scopes)
            return row;
    return NULL;
}

static void write_metrics(FILE *stream)
{
    fputs("\n## Metrics\n\n"
          "These are the numbers in [`summary.json`](results.md), which `expect` and `--metric` "
          "name.\nA group drops the leading `jobs.`, as in `by_team.NAME.wait_s.p95`. "
          "Lower is better, except\nwhere a mark says higher (↑) or neither (↔). "
          "[The ledger](model.md#the-ledger) explains `chip_s`.\n",
          stream);
    FOR_EACH_METRIC (first, EVERYWHERE) {
        if (first != first_with(first->scopes))
            continue;
        write_scopes(stream, first->scopes);
        for (const struct metric_row *row = first; row; row = metric_next(row, EVERYWHERE))
            if (row->scopes == first->scopes)
                row = write_metric(stream, row);
    }
}

void write_reference(FILE *stream)
{
    fputs("# Reference\n\n"
          "This page lists every [key](#keys) of a [scenario](scenarios.md) and every "
          "[metric](#metrics) of a run.\nA word in brackets says what kind of "
          "[value](scenarios.md#values) a key takes.\n`./dev schema` generates it from the tables "
          "that podsim "
          "itself reads, so do not edit it.\n",
          stream);
    write_key_reference(stream);
    write_metrics(stream);
}
