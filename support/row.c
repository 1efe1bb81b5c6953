/* Not libcsv: it was 26% slower, a cell such as "big" run made it swallow the rows below, and its
 * writer quotes every cell. */
#include "support/row.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A cell as it stands in the text. */
struct span {
    const char *start;
    const char *end;
    const char *next; /* the delimiter, the line end or the NUL after it */
    bool quoted;
};

static bool is_space(char character)
{
    return character == ' ' || character == '\t';
}

static bool is_padding(char character, char delimiter)
{
    return is_space(character) && (character != delimiter || delimiter == ' ');
}

static const char *skip_padding(const char *text, char delimiter)
{
    while (is_padding(*text, delimiter))
        text++;
    return text;
}

static bool ends_row(char character)
{
    return character == '\n' || character == '\0';
}

static bool ends_cell(char character, char delimiter)
{
    return character == delimiter || ends_row(character) || (delimiter == ' ' && character == '\t');
}

/* Slurm parts its cells with '|' and never quotes them, so there a stray quote in a job's name
 * must not swallow the rows below. */
static bool find_quoted(const char *text, char delimiter, struct span *span)
{
    if (*text != '"' || delimiter == ROW_UNQUOTED)
        return false;
    const char *stops = delimiter == '|' || delimiter == ' ' ? "\"\n" : "\"";
    const char *end = strpbrk(text + 1, stops);
    while (end && end[0] == '"' && end[1] == '"')
        end = strpbrk(end + 2, stops);
    if (!end || *end != '"')
        return false;
    *span = (struct span){text + 1, end, skip_padding(end + 1, delimiter), true};
    return ends_cell(*(delimiter == ' ' ? end + 1 : span->next), delimiter);
}

static struct span find_cell(const char *text, char delimiter)
{
    struct span span;
    text = skip_padding(text, delimiter);
    if (!find_quoted(text, delimiter, &span)) {
        const char stops[] = {'\n', delimiter, delimiter == ' ' ? '\t' : '\0', '\0'};
        const char *end = text + strcspn(text, stops);
        span = (struct span){text, end, delimiter == ' ' ? skip_padding(end, ' ') : end, false};
    }
    while (span.start < span.end && is_space(*span.start))
        span.start++;
    while (span.start < span.end && is_space(span.end[-1]))
        span.end--;
    return span;
}

/* Returns where the next cell goes. */
static size_t copy_cell(struct row *row, size_t used, struct span span)
{
    size_t most = used + (size_t)(span.end - span.start) + 1;
    if (most > row->capacity)
        row->text = reserve(row->text, &row->capacity, most, 1);
    char *out = row->text + used;
    if (span.quoted)
        for (const char *next = span.start; next < span.end; next += *next == '"' ? 2 : 1)
            *out++ = *next;
    else
        out = mempcpy(out, span.start, (size_t)(span.end - span.start));
    *out++ = '\0';
    return (size_t)(out - row->text);
}

/* Once the text has stopped moving. */
static void find_cells(struct row *row, size_t used)
{
    row->cells.count = 0;
    for (size_t start = 0; start < used; start += strlen(row->text + start) + 1)
        APPEND(row->cells, row->text + start);
}

size_t row_split(struct row *row, const char *text, char delimiter)
{
    const char *next = text;
    size_t used = 0;
    for (;;) {
        struct span span = find_cell(next, delimiter);
        used = copy_cell(row, used, span);
        next = span.next;
        if (ends_row(*next))
            break;
        next += delimiter != ' ';
    }
    find_cells(row, used);
    return (size_t)(next - text) + (*next == '\n');
}

void row_extend(struct row *row, const char *const *cells, size_t count)
{
    const char *last = row->cells.count > 0 ? row->cells.items[row->cells.count - 1] : NULL;
    size_t used = last ? (size_t)(last - row->text) + strlen(last) + 1 : 0;
    for (size_t i = 0; i < count; i++)
        used = copy_cell(row, used, (struct span){cells[i], strchr(cells[i], '\0'), NULL, false});
    find_cells(row, used);
}

void row_join(struct row *row, size_t column)
{
    const char **cell = row->cells.items + column;
    row->text[cell[1] - row->text - 1] = ' ';
    memmove(cell + 1, cell + 2, (--row->cells.count - column - 1) * sizeof *cell);
}

const char *row_cell(const struct row *row, int column)
{
    return column >= 0 && (size_t)column < row->cells.count ? row->cells.items[column] : "";
}

bool row_is_blank(const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (*row->cells.items[i])
            return row->cells.count == 1 && strncmp(row->cells.items[0], "```", 3) == 0;
    return true;
}

void row_release(struct row *row)
{
    free(row->cells.items);
    free(row->text);
    *row = (struct row){0};
}

static const char *skip_punctuation(const char *heading)
{
    while (*heading && isascii(*heading) && !isalnum((unsigned char)*heading))
        heading++;
    return heading;
}

bool same_heading(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

int row_column(const struct row *row, const char *heading)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (same_heading(row->cells.items[i], heading))
            return (int)i;
    return -1;
}
