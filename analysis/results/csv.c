#include "analysis/results/csv.h"

#include "support/document.h"

#include <math.h>
#include <string.h>

static void start_cell(struct csv *csv)
{
    if (csv->in_row)
        putc_unlocked(',', csv->stream);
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
        putc_unlocked('"', csv->stream);
    if (strchr("=+-@\t\r", *text))
        putc_unlocked('\'', csv->stream);
    for (const char *quote = strchr(text, '"'); quote; quote = strchr(text, '"')) {
        fwrite(text, 1, quote - text, csv->stream);
        fputs("\"\"", csv->stream);
        text = quote + 1;
    }
    fputs(text, csv->stream);
    if (quoted)
        putc_unlocked('"', csv->stream);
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
        putc_unlocked('0', csv->stream);
    else if (isfinite(value))
        write_exact(value, csv->stream);
}

void csv_end_row(struct csv *csv)
{
    putc_unlocked('\n', csv->stream);
    csv->in_row = false;
}
