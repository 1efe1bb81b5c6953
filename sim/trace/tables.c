/* Finds where a table starts, and goes through its rows. */
#include "sim/trace/log_table.h"

#include "sim/trace/synonyms.h"

#include <stdlib.h>
#include <string.h>

/* Up to the user; some logs leave out the six fields after that. */
enum { SWF_LEAST_FIELDS = 12 };

static bool is_comment(const struct row *row)
{
    return *row_cell(row, 0) == ';' || *row_cell(row, 0) == '#';
}

/* SWF has no header: after its comments comes a long row of numbers. */
static bool is_swf(const char *text)
{
    struct row row = {0};
    size_t length;
    for (;; text += length) {
        length = row_split(&row, text, ' ');
        if (length == 0 || !(row_is_blank(&row) || is_comment(&row)))
            break;
    }
    bool is_record =
        row.cells.count >= SWF_LEAST_FIELDS && strspn(text, "0123456789+-.eE \t\n") >= length;
    row_release(&row);
    return is_record;
}

static void begin_with_header(struct log_table *table, const json_t *header)
{
    g_autoptr(GString) joined = g_string_new(json_string_value(header));
    for (size_t i = 0; i < json_array_size(header); i++) {
        g_string_append(joined, i > 0 ? "|" : "");
        g_string_append(joined, json_string_value(json_array_get(header, i)));
    }
    sheet_begin_headless(&table->sheet, table->reading->file, joined->str, 0);
}

static void begin(struct log_table *table)
{
    struct reading *reading = table->reading;
    if (reading->options->header) {
        begin_with_header(table, reading->options->header);
    } else if (is_swf(text_ahead(reading->file))) {
        reading->trace->format = TRACE_SWF;
        sheet_begin_headless(&table->sheet, reading->file, swf_headings, ' ');
    } else {
        g_autofree const char **known = known_headings(reading->options);
        sheet_begin(&table->sheet, reading->file, known);
    }
}

/* Without the empty cells at its end. */
static size_t filled_width(const struct row *row)
{
    size_t width = row->cells.count;
    while (width > 0 && !*row->cells.items[width - 1])
        width--;
    return width;
}

/* sacct does not quote a '|' in what a user typed, so that cell comes in pieces. */
static void drop_pieces(struct sheet *sheet)
{
    static const char *const typed[] = {"SubmitLine", "JobName", "Comment", "Constraints"};
    struct row *row = &sheet->row;
    for (size_t i = 0; i < LENGTH(typed) && row->cells.count > sheet->header.cells.count; i++) {
        int column = sheet_column(sheet, typed[i]);
        if (column == NO_COLUMN)
            continue;
        size_t pieces = row->cells.count - sheet->header.cells.count;
        row->cells.count -= pieces;
        const char **rest = row->cells.items + column + 1;
        memmove(rest, rest + pieces, (row->cells.count - column - 1) * sizeof *rest);
    }
}

/* A row of another width may have its values under the wrong headings. */
static bool has_right_width(const struct log_table *table)
{
    const struct sheet *sheet = &table->sheet;
    if (has_format(table, TRACE_SWF))
        return sheet->row.cells.count >= SWF_LEAST_FIELDS;
    return sheet->row.cells.count >= filled_width(&sheet->header) &&
           filled_width(&sheet->row) <= sheet->header.cells.count;
}

static bool repeats_header(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->header.cells.count; i++)
        if (!same_heading(sheet->header.cells.items[i], sheet_cell(sheet, (int)i)))
            return false;
    return true;
}

static void read_row(struct log_table *table)
{
    struct sheet *sheet = &table->sheet;
    if (has_format(table, TRACE_SWF) && is_comment(&sheet->row))
        return;
    if (has_format(table, TRACE_SACCT) && sheet->delimiter == '|')
        drop_pieces(sheet);

    if (!has_right_width(table))
        note(table->reading, SKIP_CELL_COUNT, sheet->line);
    else if (repeats_header(sheet))
        note(table->reading, SKIP_REPEATED_HEADER, sheet->line);
    else if (table->reading->trace->subject == SUBJECT_JOBS)
        read_job_row(table);
    else
        read_fault_row(table);
}

void read_table(struct reading *reading)
{
    struct log_table table = {.reading = reading};
    begin(&table);
    if (find_columns(&table))
        while (sheet_next(&table.sheet))
            read_row(&table);
    sheet_release(&table.sheet);
    table_release(&table.slices, free);
}
