/* Decides which column plays which role: the one that the user chose, or else the format's own, or
 * else the only one with a usual name. */
#include "sim/trace/log_table.h"

#include "sim/trace/synonyms.h"
#include "support/numeral.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void add_names(GPtrArray *list, const char *const *names)
{
    for (; names && *names; names++)
        g_ptr_array_add(list, (char *)*names);
}

const char **known_headings(const struct trace_options *options)
{
    GPtrArray *list = g_ptr_array_new();
    for (int role = 0; role < ROLES; role++) {
        add_names(list, job_synonyms[role].usual);
        add_names(list, job_synonyms[role].vague);
        add_names(list, fault_synonyms[role].usual);
        add_names(list, fault_synonyms[role].vague);
        if (options->columns[role].heading)
            g_ptr_array_add(list, (char *)options->columns[role].heading);
    }
    for (const struct own_heading *own = own_headings; own->heading; own++)
        g_ptr_array_add(list, (char *)own->heading);
    g_ptr_array_add(list, NULL);
    return (const char **)g_ptr_array_free(list, FALSE);
}

static const char *heading_of(const struct log_table *table, int column)
{
    return row_cell(&table->sheet.header, column);
}

/* A heading such as duration_min or "Duration (h)", in its two parts. */
struct timed_heading {
    struct sanitized_text stem;
    double unit_s; /* 0 if it ends in no unit */
};

static struct timed_heading split_unit(const char *heading)
{
    struct timed_heading split = {sanitize(heading), 0};
    char *text = split.stem.text;
    size_t end = strlen(text);
    while (end > 0 && !isalnum((unsigned char)text[end - 1]))
        text[--end] = '\0';
    size_t start = end;
    while (start > 0 && isalpha((unsigned char)text[start - 1]))
        if (isupper((unsigned char)text[--start]) && islower((unsigned char)text[start + 1]))
            break;
    split.unit_s = start > 0 ? time_unit_named(text + start) : 0;
    if (split.unit_s > 0)
        text[start] = '\0';
    return split;
}

static bool is_one_of(const char *heading, enum role role, const char *const *names)
{
    struct timed_heading split = split_unit(heading);
    for (; names && *names; names++)
        if (same_heading(heading, *names) ||
            (role >= FIRST_TIME_ROLE && same_heading(split.stem.text, *names)))
            return true;
    return false;
}

/* Whether a column that `owner` has may also play the role that its heading names. */
static bool may_share(enum role owner, enum role role)
{
    return owner == ROLE_NAME || owner == ROLE_USER || owner == ROLE_PRIORITY ||
           (owner == ROLE_SUBMIT && role == ROLE_START) ||
           (owner == ROLE_ESTIMATE && role == ROLE_DURATION);
}

static bool is_taken(const struct log_table *table, int column, enum role role, bool shares)
{
    for (enum role owner = 0; owner < ROLES; owner++)
        if (table->columns[owner] == column &&
            !(shares && is_chosen(&table->reading->options->columns[owner]) &&
              may_share(owner, role)))
            return true;
    return false;
}

static bool is_size(enum role role)
{
    return role == ROLE_CHIPS || role == ROLE_NODES;
}

static bool has_size(const struct log_table *table)
{
    return has_column(table, ROLE_CHIPS) || has_column(table, ROLE_NODES) ||
           has_column(table, ROLE_MEMORY) || has_column(table, ROLE_SLICE);
}

/* Whether the role is still to be filled. Slurm's priority grows as a job waits, so it tells what
 * happened, not what was asked for. */
static bool is_open(const struct log_table *table, enum role role)
{
    const struct column_choice *choices = table->reading->options->columns;
    bool is_sized = is_chosen(&choices[ROLE_CHIPS]) || is_chosen(&choices[ROLE_NODES]) ||
                    is_chosen(&choices[ROLE_MEMORY]) || is_chosen(&choices[ROLE_SLICE]);
    if (has_column(table, role) || choices[role].is_ignored)
        return false;
    if (is_size(role) || role == ROLE_SLICE)
        return !is_sized && (role == ROLE_SLICE ||
                             !(has_column(table, ROLE_CHIPS) || has_column(table, ROLE_NODES)));
    if (role == ROLE_DURATION || role == ROLE_END)
        return !is_chosen(&choices[ROLE_DURATION]) && !is_chosen(&choices[ROLE_END]);
    return role != ROLE_PRIORITY || !has_format(table, TRACE_SACCT);
}

/* The headings with commas between them, cut to fit. */
static struct sanitized_text show_header(const struct log_table *table)
{
    struct sanitized_text shown;
    char all[2 * sizeof shown.text] = "";
    for (size_t i = 0, used = 0; i < table->sheet.header.cells.count && used < sizeof all; i++)
        used += snprintf(all + used, sizeof all - used, "%s%s", i > 0 ? ", " : "",
                         heading_of(table, (int)i));
    copy_printable(shown.text, sizeof shown.text, all);
    return shown;
}

static bool is_value(const char *text)
{
    return numeral_read(text, '.', &(double){0}) || date_read(text, &(struct date){0});
}

/* Fails, and first asks for a header if that is what the file lacks. */
static bool refuse_header(const struct log_table *table, const char *cause)
{
    const struct sheet *sheet = &table->sheet;
    for (size_t i = 0; i < sheet->header.cells.count; i++)
        if (is_value(heading_of(table, (int)i)))
            return text_fail(sheet->file, sheet->line,
                             "the first row holds values, not a header; set header to the names of "
                             "all %zu columns in order, as in \"JobID,Submit,Elapsed,NNodes\"",
                             sheet->header.cells.count);
    if (strstr(text_ahead(sheet->file), "---- ----") && sheet->header.cells.count == 1)
        return text_fail(sheet->file, sheet->line,
                         "the columns are lined up with spaces, which cuts values short; run sacct "
                         "with -P");
    return text_fail(sheet->file, sheet->line, "%s; the header has: %s", cause,
                     show_header(table).text);
}

static bool take_chosen(struct log_table *table, enum role role)
{
    const struct column_choice *choice = &table->reading->options->columns[role];
    int column =
        choice->heading ? sheet_column(&table->sheet, choice->heading) : choice->number - 1;
    table->columns[role] = (size_t)column < table->sheet.header.cells.count ? column : NO_COLUMN;
    if (has_column(table, role) || !is_chosen(choice))
        return true;
    struct podsim_error cause;
    podsim_fail(&cause, PODSIM_INVALID, "columns.%s: there is no column %s", role_names[role],
                choice->heading ? sanitize(choice->heading).text : show_count(choice->number).text);
    return refuse_header(table, cause.message);
}

static void take_own(struct log_table *table, const struct own_heading *own)
{
    int column = has_format(table, own->format) ? sheet_column(&table->sheet, own->heading) : -1;
    if (column != NO_COLUMN && is_open(table, own->role))
        table->columns[own->role] = column;
    if (column != NO_COLUMN && column == table->columns[own->role])
        table->unit_s[own->role] = own->unit_s;
}

/* A column that may play a role. */
struct candidate {
    enum role role;
    int column;
};

static bool refuse_ambiguity(const struct log_table *table, struct candidate a, struct candidate b)
{
    struct sanitized_text first = sanitize(heading_of(table, a.column));
    struct sanitized_text second = sanitize(heading_of(table, b.column));
    bool are_alike = same_heading(first.text, second.text);
    return text_fail(table->sheet.file, table->sheet.line,
                     "\"%s\" and \"%s\" could both be the %s; set columns.%s=%s or columns.%s=%s",
                     first.text, second.text, is_size(a.role) ? "size" : role_names[a.role],
                     role_names[a.role], are_alike ? show_count(a.column + 1).text : first.text,
                     role_names[b.role], are_alike ? show_count(b.column + 1).text : second.text);
}

/* The size is either chips or nodes. Which of two names a job gets changes no result. */
static bool take_synonym(struct log_table *table, const struct synonyms *synonyms, enum role role,
                         bool vague, bool shares)
{
    struct candidate found = {role, NO_COLUMN};
    for (enum role tried = role; tried <= (is_size(role) ? ROLE_NODES : role); tried++) {
        const char *const *names = vague ? synonyms[tried].vague : synonyms[tried].usual;
        for (int column = 0; (size_t)column < table->sheet.header.cells.count; column++) {
            if (!is_open(table, tried) || is_taken(table, column, tried, shares) ||
                !is_one_of(heading_of(table, column), tried, names))
                continue;
            if (found.column == NO_COLUMN)
                found = (struct candidate){tried, column};
            else if (role != ROLE_NAME)
                return refuse_ambiguity(table, found, (struct candidate){tried, column});
        }
    }
    if (found.column != NO_COLUMN)
        table->columns[found.role] = found.column;
    return true;
}

/* A column serves twice only where no other will do. */
static bool take_best_synonym(struct log_table *table, const struct synonyms *synonyms,
                              enum role role)
{
    return take_synonym(table, synonyms, role, false, false) &&
           take_synonym(table, synonyms, role, true, false) &&
           take_synonym(table, synonyms, role, false, true) &&
           take_synonym(table, synonyms, role, true, true);
}

static bool has_any(const struct log_table *table, const char *const *names)
{
    for (; names && *names; names++)
        if (sheet_column(&table->sheet, *names) != NO_COLUMN)
            return true;
    return false;
}

static bool mentions(const struct log_table *table, const struct synonyms *synonyms, enum role role)
{
    return has_column(table, role) || has_any(table, synonyms[role].usual) ||
           has_any(table, synonyms[role].vague);
}

static enum trace_format find_format(const struct log_table *table)
{
    static const char *const slurm_sizes[] = {"NNodes",  "AllocNodes", "ReqNodes",  "AllocTRES",
                                              "ReqTRES", "NCPUS",      "AllocCPUS", NULL};
    static const char *const slurm_times[] = {"Submit", "Start", NULL};
    static const char *const slurm_ids[] = {"JobID", "JobIDRaw", NULL};
    if (has_format(table, TRACE_SWF))
        return TRACE_SWF;
    if (sheet_column(&table->sheet, "Prob Started") != NO_COLUMN)
        return TRACE_LANL;
    bool is_slurm = has_any(table, slurm_sizes) && has_any(table, slurm_times) &&
                    (has_any(table, slurm_ids) || table->sheet.delimiter == '|');
    return is_slurm ? TRACE_SACCT : TRACE_CSV;
}

static enum trace_subject find_subject(const struct log_table *table)
{
    if (!has_format(table, TRACE_CSV))
        return has_format(table, TRACE_LANL) ? SUBJECT_FAULTS : SUBJECT_JOBS;
    if (table->reading->options->subject != SUBJECT_EITHER)
        return table->reading->options->subject;
    bool has_jobs = has_size(table) || mentions(table, job_synonyms, ROLE_CHIPS) ||
                    mentions(table, job_synonyms, ROLE_NODES) ||
                    mentions(table, job_synonyms, ROLE_SLICE);
    return has_column(table, ROLE_NODE) || (mentions(table, fault_synonyms, ROLE_NODE) && !has_jobs)
               ? SUBJECT_FAULTS
               : SUBJECT_JOBS;
}

static const char *what_jobs_lack(const struct log_table *table)
{
    if (!has_column(table, ROLE_SUBMIT) && !has_column(table, ROLE_START))
        return "no column gives the time of submission; set columns.submit";
    if (!has_column(table, ROLE_DURATION) &&
        !(has_column(table, ROLE_START) && has_column(table, ROLE_END)))
        return "no column gives the run time; set columns.duration, or columns.start and "
               "columns.end";
    return has_size(table) ? NULL
                           : "no column gives the size; set columns.chips, columns.nodes or "
                             "columns.slice (or, for a log of faults, columns.node)";
}

static const char *what_faults_lack(const struct log_table *table)
{
    if (!has_column(table, ROLE_NODE))
        return "no column names the node; set columns.node";
    if (!has_column(table, ROLE_START))
        return "no column gives a fault's start; set columns.start";
    return has_column(table, ROLE_END) || has_column(table, ROLE_DURATION) ||
                   table->reading->options->ignores_ends
               ? NULL
               : "no column gives a fault's end; set columns.end or columns.duration";
}

/* A unit in a heading is more particular than time_unit. Our jobs.csv and Batsim's count seconds.
 */
static void record_columns(struct log_table *table)
{
    struct reading *reading = table->reading;
    bool is_results = sheet_column(&table->sheet, "requested_number_of_resources") != NO_COLUMN;
    for (enum role role = 0; role < ROLES; role++) {
        if (!has_column(table, role))
            continue;
        const char *heading = heading_of(table, table->columns[role]);
        reading->trace->headings[role] =
            g_string_chunk_insert(reading->trace->texts, sanitize(heading).text);
        if (split_unit(heading).unit_s > 0) {
            table->unit_s[role] = split_unit(heading).unit_s;
        } else if (reading->options->unit_s[role] > 0) {
            table->unit_s[role] = reading->options->unit_s[role];
            table->takes_the_one_unit[role] = reading->options->has_one_unit;
        } else if (is_results && role >= FIRST_TIME_ROLE) {
            table->unit_s[role] = 1;
        }
    }
}

static int find_extra_column(const struct log_table *table)
{
    const struct sheet *sheet = &table->sheet;
    if (has_format(table, TRACE_SWF))
        return sheet_column(sheet, "requested_processors");
    if (has_format(table, TRACE_LANL))
        return sheet_column(sheet, "System");
    int id = sheet_column(sheet, "JobID");
    return id != NO_COLUMN ? id : sheet_column(sheet, "JobIDRaw");
}

bool find_columns(struct log_table *table)
{
    struct trace *trace = table->reading->trace;
    for (enum role role = 0; role < ROLES; role++)
        if (!take_chosen(table, role))
            return false;
    trace->format = find_format(table);
    trace->subject = find_subject(table);
    for (const struct own_heading *own = own_headings; own->heading; own++)
        take_own(table, own);

    bool has_jobs = trace->subject == SUBJECT_JOBS;
    const struct synonyms *synonyms = has_jobs ? job_synonyms : fault_synonyms;
    for (enum role role = 0; role < ROLES; role++)
        if (!take_best_synonym(table, synonyms, role))
            return false;
    record_columns(table);
    table->extra_column = find_extra_column(table);
    const char *lack = has_jobs ? what_jobs_lack(table) : what_faults_lack(table);
    return !lack || refuse_header(table, lack);
}
