#include "analysis/results/csv.h"

#include <math.h>
#include <string.h>

static void start_cell(struct csv *csv)
{
    if (csv->in_row)
        line_put(&csv->row, ",");
    csv->in_row = true;
}

static bool starts_formula(char first)
{
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' ||
           first == '\r';
}

void csv_text(struct csv *csv, const char *text)
{
    /* Some spreadsheets split at semicolons and tabs too. */
    static const char special[] = ",\"\r\n;\t";
    start_cell(csv);
    if (!text || !*text)
        return;
    size_t plain = strcspn(text, special);
    bool quoted = text[plain];
    if (quoted)
        line_put(&csv->row, "\"");
    if (starts_formula(*text))
        line_put(&csv->row, "'");
    if (!quoted) {
        line_put_bytes(&csv->row, text, plain);
        return;
    }
    for (const char *quote; (quote = strchr(text, '"'));) {
        line_put_bytes(&csv->row, text, quote - text);
        line_put(&csv->row, "\"\"");
        text = quote + 1;
    }
    line_put(&csv->row, text);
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
