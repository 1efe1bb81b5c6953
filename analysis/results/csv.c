#include "analysis/results/csv.h"

#include <math.h>
#include <string.h>

static void start_cell(struct csv *csv)
{
    if (csv->in_row)
        line_put(&csv->row, ",");
    csv->in_row = true;
}

void csv_text(struct csv *csv, const char *text)
{
    start_cell(csv);
    if (!text || !*text)
        return;
    /* Some spreadsheets split at semicolons and tabs too. */
    bool quoted = strpbrk(text, ",\"\r\n;\t");
    if (quoted)
        line_put(&csv->row, "\"");
    if (strchr("=+-@\t\r", *text))
        line_put(&csv->row, "'");
    for (const char *quote; quoted && (quote = strchr(text, '"'));) {
        line_put_bytes(&csv->row, text, quote - text);
        line_put(&csv->row, "\"\"");
        text = quote + 1;
    }
    line_put(&csv->row, text);
    if (quoted)
        line_put(&csv->row, "\"");
}

void csv_texts(struct csv *csv, const char *const *texts)
{
    for (; *texts; texts++)
        csv_text(csv, *texts);
}

void csv_number(struct csv *csv, double value)
{
    start_cell(csv);
    if (value == 0) /* as most are */
        line_put(&csv->row, "0");
    else if (isfinite(value))
        line_put_exact(&csv->row, value);
}

void csv_end_row(struct csv *csv)
{
    line_put(&csv->row, "\n");
    line_flush(&csv->row);
    csv->in_row = false;
}
