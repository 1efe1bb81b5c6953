/* Not libsmartcols: it escapes µs in the C locale, and lets a long remark widen its column. */
#include "support/columns.h"

#include "support/sanitize.h"

#include <glib.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GAP = 2 };

static const char *const style_codes[] = {"\033[0m", "\033[1m", "\033[2m"};

static bool shows_styles(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(fileno(stream));
}

/* Returns whether the style has to be ended. */
static bool begin_style(FILE *stream, enum style style)
{
    bool styled = style != STYLE_PLAIN && shows_styles(stream);
    if (styled)
        fputs(style_codes[style], stream);
    return styled;
}

void print_styled(FILE *stream, enum style style, const char *format, ...)
{
    bool styled = begin_style(stream, style);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    if (styled)
        fputs(style_codes[STYLE_PLAIN], stream);
}

void print_heading(const char *heading, FILE *stream)
{
    fputc('\n', stream);
    print_styled(stream, STYLE_BOLD, "%s\n", heading);
}

/* Not wcwidth, whose answer depends on the locale. */
static int text_width(const char *cell)
{
    int width = 0;
    for (; *cell; cell = g_utf8_next_char(cell)) {
        gunichar code = g_utf8_get_char(cell);
        width += g_unichar_iszerowidth(code) ? 0 : 1 + g_unichar_iswide(code);
    }
    return width;
}

static void add_cell(struct columns *columns, const char *text)
{
    size_t size = strlen(text) + 1;
    char *cell = allocate(size, 1);
    copy_printable(cell, size, text);
    APPEND(columns->cells, cell);
    columns->rows.items[columns->rows.count - 1].cell_count++;
}

void columns_add(struct columns *columns, enum style style, const char *const *cells, size_t count)
{
    APPEND(columns->rows, (struct columns_row){style, columns->cells.count, 0});
    for (size_t i = 0; i < count; i++)
        add_cell(columns, cells[i]);
}

void columns_append(struct columns *columns, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    add_cell(columns, checked(length < 0 ? NULL : text));
    free(text);
}

static bool is_right_aligned(const struct columns *columns, size_t column)
{
    return columns->alignment && column < strlen(columns->alignment) &&
           columns->alignment[column] == 'r';
}

/* The caller frees the widths. */
static int *measure(const struct columns *columns)
{
    int *widths = allocate(columns->cells.count, sizeof *widths);
    for (size_t i = 0; i < columns->rows.count; i++) {
        const struct columns_row *row = &columns->rows.items[i];
        for (size_t column = 0; column < row->cell_count; column++) {
            bool overhangs = column + 1 == row->cell_count && !is_right_aligned(columns, column);
            int width = text_width(columns->cells.items[row->first_cell + column]);
            if (!overhangs && width > widths[column])
                widths[column] = width;
        }
    }
    return widths;
}

/* Spaces are written only before text, so that no line ends in them. */
static void print_row(const struct columns *columns, const struct columns_row *row,
                      const int *widths, FILE *stream)
{
    bool styled = begin_style(stream, row->style);
    int spaces = columns->indent;
    for (size_t column = 0; column < row->cell_count; column++) {
        const char *cell = columns->cells.items[row->first_cell + column];
        int slack = widths[column] - text_width(cell);
        bool right = is_right_aligned(columns, column);
        spaces += right ? slack : 0;
        if (*cell) {
            fprintf(stream, "%*s%s", spaces, "", cell);
            spaces = 0;
        }
        spaces += GAP + (right ? 0 : slack);
    }
    fprintf(stream, "%s\n", styled ? style_codes[STYLE_PLAIN] : "");
}

void columns_print(struct columns *columns, FILE *stream)
{
    int *widths = measure(columns);
    for (size_t i = 0; i < columns->rows.count; i++)
        print_row(columns, &columns->rows.items[i], widths, stream);
    free(widths);

    for (size_t i = 0; i < columns->cells.count; i++)
        free(columns->cells.items[i]);
    free(columns->cells.items);
    free(columns->rows.items);
    *columns = (struct columns){.alignment = columns->alignment, .indent = columns->indent};
}
