#include "analysis/calibration/row_table.h"

#include "support/document.h"
#include "support/names.h"
#include "support/quantity.h"
#include "support/sanitize.h"
#include "support/sheet.h"

#include <glib.h>
#include <stdlib.h>

/* -1 for a column that we do not read. */
static int column_of(const struct table_format *format, const char *heading)
{
    for (size_t i = 0; format->synonyms[i][0]; i++)
        if (same_heading(heading, format->synonyms[i][0]))
            return find_name(format->columns, format->synonyms[i][1]);
    for (int i = 0; format->columns[i]; i++)
        if (same_heading(heading, format->columns[i]))
            return i;
    return -1;
}

void set_cell(json_t *cells, const char *column, const char *text)
{
    if (text && *text)
        put(cells, column, json_string_nocheck(text));
}

void benchmark_add_row(struct text_file *file, struct benchmark_row row, struct benchmark *out)
{
    APPEND(out->rows, row);
    if (out->rows.count > MAX_BENCHMARK_ROWS)
        text_fail(file, row.line, "is past the limit of %s rows; keep the median of repeated runs",
                  show_count(MAX_BENCHMARK_ROWS).text);
}

static void place_columns(const struct sheet *sheet, int *places, struct benchmark *out)
{
    const char *const *columns = out->format->columns;
    for (int i = 0; columns[i]; i++)
        places[i] = -1;
    for (int place = 0; place < (int)sheet->header.cells.count; place++) {
        const char *heading = row_cell(&sheet->header, place);
        int column = column_of(out->format, heading);
        if (column < 0 && *heading)
            APPEND(out->ignored_columns, duplicate_text(sanitize(heading).text));
        else if (column >= 0 && places[column] >= 0)
            text_fail(sheet->file, sheet->line, "has two columns for %s; keep one",
                      columns[column]);
        else if (column >= 0)
            places[column] = place;
    }
}

void benchmark_read_table(struct text_file *file, const char *path, struct benchmark *out)
{
    struct sheet sheet;
    const char *const *columns = out->format->columns;
    g_autofree int *places = allocate(g_strv_length((char **)columns), sizeof *places);
    sheet_begin(&sheet, file, columns);
    place_columns(&sheet, places, out);
    while (sheet_next(&sheet)) {
        struct benchmark_row row = {path, sheet.line, .cells = checked(json_object())};
        for (int i = 0; columns[i]; i++) {
            double number;
            if (i >= out->format->first_number && places[i] >= 0 &&
                sheet_number(&sheet, places[i], &number))
                set_cell(row.cells, columns[i], show_exact(number).text);
            else
                set_cell(row.cells, columns[i], sheet_cell(&sheet, places[i]));
        }
        for (size_t i = sheet.header.cells.count; i < sheet.row.cells.count; i++)
            row.has_extra_cells |= *row_cell(&sheet.row, (int)i) != '\0';
        benchmark_add_row(file, row, out);
    }
    sheet_release(&sheet);
}

bool benchmark_set(struct benchmark *benchmark, const char *assignment, struct podsim_error *err)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) < 2 || !*parts[1])
        return podsim_fail(err, PODSIM_INVALID, "\"%s\" must be COLUMN=VALUE, as in slice=2x4",
                           sanitize(assignment).text);
    const char *const *columns = benchmark->format->columns;
    int column = column_of(benchmark->format, parts[0]);
    if (column < 0 && !choose_name(columns, parts[0], "column", &column, err))
        return false;
    for (size_t i = 0; i < benchmark->rows.count; i++)
        set_cell(benchmark->rows.items[i].cells, columns[column], parts[1]);
    return true;
}

void benchmark_release(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->rows.count; i++)
        json_decref(benchmark->rows.items[i].cells);
    for (size_t i = 0; i < benchmark->ignored_columns.count; i++)
        free(benchmark->ignored_columns.items[i]);
    free(benchmark->rows.items);
    free((void *)benchmark->ignored_columns.items);
}
