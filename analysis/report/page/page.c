#include "analysis/report/page/page.h"

#include "analysis/results/metric_table.h"
#include "support/document.h"
#include "support/markup.h"
#include "support/memory.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>

static void write_pieces(const char *const *pieces, FILE *stream)
{
    for (; *pieces; pieces++)
        fputs(*pieces, stream);
}

/* Takes over `data`. Leaves out its layout, and any '<' that could end the script around it. */
static void write_data(json_t *data, FILE *stream)
{
    size_t size = 0;
    char *text = document_text(data, &size);
    for (const char *next = text; *next;) {
        size_t length = strcspn(next, "<\n");
        fwrite(next, 1, length, stream);
        next += length;
        if (*next == '<')
            fputs("\\u003c", stream);
        if (*next)
            next += 1 + (*next == '\n' ? strspn(next + 1, " ") : 0);
    }
    free(text);
    json_decref(data);
}

/* For web/metrics.js. */
static json_t *metric_table_json(void)
{
    static const char *const units[] = {
        [METRIC_NUMBER] = "number",          [METRIC_SECONDS] = "time",
        [METRIC_CHIP_SECONDS] = "chip time", [METRIC_FRACTION] = "share",
        [METRIC_DOLLARS] = "money",          [METRIC_JOULES] = "energy"};
    json_t *list = checked(json_array());
    FOR_EACH_METRIC (row, EVERYWHERE)
        json_array_append_new(
            list, json_pack("{s:s?, s:s?, s:b, s:s, s:s}", "path",
                            row->scopes & IN_RUN ? row->metric.path : NULL, "key",
                            row->scopes & IN_GROUPS ? metric_key(&row->metric, BY_JOB) : NULL,
                            "isOfJobs", row->scopes & IN(BY_JOB), "unit", units[row->metric.unit],
                            "help", row->metric.help));
    return list;
}

void page_write(const struct page *page, const char *title, json_t *data, FILE *stream)
{
    write_pieces(page->before_title, stream);
    write_xml_text(sanitize(title).text, stream);
    write_pieces(page->before_data, stream);
    write_data(data, stream);
    write_pieces(page->before_metrics, stream);
    write_data(metric_table_json(), stream);
    write_pieces(page->rest, stream);
}
