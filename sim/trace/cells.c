/* Reads one cell of a log as a time, a length of time or a size. */
#include "sim/trace/log_table.h"

#include "models/slice_names.h"
#include "support/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_unknown(const char *text)
{
    static const char *const words[] = {"-",       "n/a",       "na",      "nan",
                                        "nat",     "null",      "none",    "\\N",
                                        "unknown", "unlimited", "invalid", "partition_limit"};
    if (*text >= '0' && *text <= '9')
        return false;
    for (size_t i = 0; *text && i < LENGTH(words); i++)
        if ((*text | ' ') == (*words[i] | ' ') && strcasecmp(text, words[i]) == 0)
            return true;
    return !*text;
}

const char *cell_text(const struct log_table *table, enum role role)
{
    if (!has_column(table, role))
        return "";
    const char *text = sheet_cell(&table->sheet, table->columns[role]);
    /* Our own CSV files guard such text from spreadsheets. */
    if (text[0] == '\'' && text[1] && strchr("=+-@", text[1]))
        return text + 1;
    return is_unknown(text) || (has_format(table, TRACE_SWF) && *text == '-') ? "" : text;
}

static bool read_in_unit(const struct log_table *table, enum role role, double *out)
{
    if (!sheet_number(&table->sheet, table->columns[role], out))
        return false;
    *out *= table->unit_s[role] > 0 ? table->unit_s[role] : 1;
    return true;
}

static void keep_first_example(struct date_example *example, const struct log_table *table,
                               const char *text)
{
    if (!example->line)
        *example = (struct date_example){table->sheet.line, sanitize(text)};
}

static bool read_date(struct log_table *table, enum role role, double *out)
{
    struct reading *reading = table->reading;
    struct date date;
    const char *text = cell_text(table, role);
    if (!date_read(text, &date) || (date.is_numeral && table->unit_s[role] > 0))
        return false;
    reading->counts.numerals += date.is_numeral;
    if (date.is_numeral && !reading->conventions.has_compact_dates)
        return false;
    enum date_order order = reading->conventions.date_order;
    if (date.needs_order && reading->options->date_order == ORDER_UNKNOWN) {
        if (isnan(date.time_s[MONTH_FIRST]) || isnan(date.time_s[DAY_FIRST])) {
            order = isnan(date.time_s[MONTH_FIRST]) ? DAY_FIRST : MONTH_FIRST;
            keep_first_example(&reading->unambiguous[order], table, text);
        } else if (date.time_s[MONTH_FIRST] != date.time_s[DAY_FIRST]) {
            keep_first_example(&reading->ambiguous, table, text);
        }
    }
    *out = date.time_s[order];
    return !isnan(*out);
}

static bool read_length(const struct log_table *table, const char *text, double *out)
{
    return clock_read(text, has_format(table, TRACE_SACCT), out) ||
           parse_quantity(text, QUANTITY_TIME, out, NULL);
}

static bool read_moment(struct log_table *table, enum role role, double *out)
{
    struct reading *reading = table->reading;
    if (read_date(table, role, out))
        return true;
    if (!read_in_unit(table, role, out))
        return read_length(table, cell_text(table, role), out);
    /* Among compact dates, 20240231 is a mistake. */
    if (table->unit_s[role] == 0 && reading->conventions.has_compact_dates && *out > 0 &&
        (*out <= EARLIEST_DATE_S || *out > HORIZON_S))
        return false;
    /* Many logs write -1 for a time that never came. */
    if (*out < 0) {
        *out = NAN;
        return true;
    }
    reading->bare[role] =
        (struct bare_times){true, table->unit_s[role], table->takes_the_one_unit[role]};
    reading->has_fractional_times |= *out != floor(*out);
    return true;
}

bool cell_moment(struct log_table *table, enum role role, double *out)
{
    struct time_counts *counts = &table->reading->counts;
    size_t numerals = counts->numerals;
    *out = NAN;
    if (*cell_text(table, role) && !read_moment(table, role, out))
        return false;
    if (counts->numerals == numerals) {
        counts->zeros += *out == 0;
        counts->offsets += *out > 0 && *out <= EARLIEST_DATE_S;
        counts->dates += *out > EARLIEST_DATE_S;
    }
    if (*out == 0 && table->reading->conventions.zero_is_unknown)
        *out = NAN;
    return true;
}

bool cell_duration(const struct log_table *table, enum role role, double *out)
{
    const char *text = cell_text(table, role);
    *out = NAN;
    if (!*text)
        return true;
    return strchr(text, ':') ? read_length(table, text, out)
                             : read_in_unit(table, role, out) || read_length(table, text, out);
}

/* Slurm shortens 2048 to 2K. */
static bool read_slurm_count(const char *text, double *out)
{
    char *end;
    double count = strtod(text, &end);
    bool is_short = *end == 'K';
    if (end == text || !isfinite(count) || (end[is_short] && end[is_short] != ','))
        return false;
    *out = is_short ? round(count * 1024) : count;
    return true;
}

/* From a list such as cpu=8,gres/gpu:a100=4,node=1. Zero if it lacks the resource. */
static bool read_resource(const char *list, enum role role, double *out)
{
    const char *found = role == ROLE_NODES ? strstr(list, "node=") : strstr(list, "gres/gpu=");
    if (!found && role != ROLE_NODES)
        found = strstr(list, "gres/gpu:");
    const char *equals = found ? strchr(found, '=') : NULL;
    *out = 0;
    return !equals || read_slurm_count(equals + 1, out);
}

bool cell_number(const struct log_table *table, enum role role, double *out)
{
    const char *text = cell_text(table, role);
    *out = NAN;
    if (!*text || sheet_number(&table->sheet, table->columns[role], out))
        return true;
    return has_format(table, TRACE_SACCT) &&
           (strchr(text, '=') ? read_resource(text, role, out) : read_slurm_count(text, out));
}

/* 0 if the text is neither a shape nor Google's name for one. */
static int count_slice_chips(const char *text)
{
    struct podsim_shape shape;
    const char *device = slice_device(text);
    struct device_model *model = device ? device_model_open(device, NULL) : NULL;
    bool is_slice =
        model ? slice_parse(model, text, &shape, NULL) : parse_shape(text, &shape, NULL);
    device_model_destroy(model);
    return is_slice ? podsim_shape_volume(&shape) : 0;
}

bool cell_slice_chips(struct log_table *table, double *out)
{
    const char *text = cell_text(table, ROLE_SLICE);
    *out = NAN;
    if (!*text)
        return true;
    void **place = table_place(&table->slices, text, strlen(text));
    if (!*place)
        *place = duplicate(&(int){count_slice_chips(text)}, 1, sizeof(int));
    *out = *(int *)*place;
    return *out > 0;
}
