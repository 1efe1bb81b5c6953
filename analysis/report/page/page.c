#include "analysis/report/page/page.h"

#include "analysis/results/metric_table.h"
#include "support/document.h"
#include "support/markup.h"
#include "support/memory.h"
#include "support/sanitize.h"

#include <glib.h>
#include <string.h>

/* Returns what follows the placeholder. */
static const char *write_up_to(const char *page, const char *placeholder, FILE *stream)
{
    const char *at = strstr(page, placeholder);
    fwrite(page, 1, at - page, stream);
    return at + strlen(placeholder);
}

/* Takes over `data`. Leaves out its layout, and any '<' that could end the script around it. */
static void write_data(json_t *data, FILE *stream)
{
    size_t size = 0;
    g_autofree char *text = document_text(data, &size);
    for (const char *next = text; *next;) {
        size_t length = strcspn(next, "<\n");
        fwrite(next, 1, length, stream);
        next += length;
        if (*next == '<')
            fputs("\\u003c", stream);
        if (*next)
            next += 1 + (*next == '\n' ? strspn(next + 1, " ") : 0);
    }
    json_decref(data);
}

/* For web/metrics.js. */
static json_t *metric_table_json(void)
{
    static const char *const units[] = {[METRIC_NUMBER] = "number",
                                        [METRIC_SECONDS] = "time",
                                        [METRIC_CHIP_SECONDS] = "chip time",
                                        [METRIC_FRACTION] = "share",
                                        [METRIC_DOLLARS] = "money",
                                        [METRIC_JOULES] = "energy",
                                        [METRIC_WATTS] = "power"};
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

/* For web/run_data.js, in the order of the enum. */
static json_t *fault_table_json(void)
{
    json_t *list = checked(json_array());
    for (const struct fault_type *type = fault_types; type < fault_types + FAULT_KINDS; type++)
        json_array_append_new(list, json_pack("{s:s, s:b}", "kind", type->name, "isFraction",
                                              type->unit == QUANTITY_FRACTION));
    return list;
}

void page_write(const char *page, const char *title, json_t *data, FILE *stream)
{
    page = write_up_to(page, "%TITLE%", stream);
    write_xml_text(sanitize(title).text, stream);
    page = write_up_to(page, "%DATA%", stream);
    write_data(data, stream);
    if (strstr(page, "%CHARTS%")) {
        page = write_up_to(page, "%CHARTS%", stream);
        fputs(chart_library, stream);
    }
    page = write_up_to(page, "%METRICS%", stream);
    write_data(metric_table_json(), stream);
    page = write_up_to(page, "%FAULTS%", stream);
    write_data(fault_table_json(), stream);
    fputs(page, stream);
}
