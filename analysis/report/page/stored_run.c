/* Reads a run's files back, and checks that they are of one run. */

#include "analysis/report/page/excerpt.h"
#include "analysis/report/page/run_page.h"
#include "analysis/report/page/series_data.h"
#include "analysis/report/page/stored.h"
#include "analysis/results/result_files.h"
#include "analysis/results/run_csv.h"
#include "analysis/results/summary.h"
#include "sim/scenario/pods.h"
#include "support/json_walk.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/path.h"
#include "support/sanitize.h"
#include "support/sheet.h"

#include <glib.h>
#include <limits.h>
#include <stdlib.h>

struct stored {
    const char *folder;
    struct podsim_error *err;
    json_t *summary;  /* an excerpt */
    json_t *scenario; /* without its lists */
    json_t *series;
    const char *list; /* the member of the summary that is being read */
    double end_s;
    int chips, submitted, completed;
    struct pods pods;
    struct page_timeline timeline;
    LIST(struct timeline_sample) samples;
};

static void read_list_entry(void *context, struct text_file *file, const char *name)
{
    const struct stored *stored = context;
    json_auto_t *value = walk_value(file);
    if (value)
        excerpt_add_entry(stored->summary, stored->list, name, value);
}

static void read_member(void *context, struct text_file *file, const char *key)
{
    struct stored *stored = context;
    stored->list = key;
    if (excerpt_is_list(key) && stored_entries(file, read_list_entry, stored))
        return;
    json_auto_t *value = walk_value(file);
    if (value && !excerpt_is_list(key))
        excerpt_add(stored->summary, key, value);
}

static bool read_count(const struct field *object, const char *key, int *out)
{
    return field_require(field_key(object, key)) &&
           field_int(field_key(object, key), 0, INT_MAX, out);
}

static bool read_summary(struct stored *stored, const char *path)
{
    if (!stored_read(path, read_member, stored, stored->summary, SUMMARY_FORMAT, stored->err))
        return false;
    struct field root = field_root(stored->summary, path, stored->err);
    struct field jobs = field_key(&root, "jobs");
    json_t *end = json_object_get(root.json, "end_s");
    stored->end_s = json_number_value(end);
    if (!json_is_string(json_object_get(root.json, "name")))
        return field_fail(field_key(&root, "name"), "must be text");
    if (!json_is_number(end) || stored->end_s < 0 || stored->end_s > HORIZON_S)
        return field_fail(field_key(&root, "end_s"),
                          "must be a number of seconds, up to 1000 years");
    return read_count(&root, "chips", &stored->chips) &&
           field_require(field_key(&root, "chip_s")) &&
           read_count(&jobs, "submitted", &stored->submitted) &&
           read_count(&jobs, "completed", &stored->completed);
}

static void read_setting(void *scenario, struct text_file *file, const char *key)
{
    static const char *const needed[] = {"format", "note", "pod", "scheduler", NULL};
    if (find_name(needed, key) >= 0)
        json_object_set_new(scenario, key, stored_value(file));
    else
        stored_skip(file);
}

static bool disagree(const struct stored *stored, const char *path, const char *what, double here,
                     double there)
{
    return podsim_fail(stored->err, PODSIM_INVALID,
                       "%s: has %s %s, and summary.json %s; it is damaged, or from another run",
                       sanitize_path(path).text, show_exact(here).text, what,
                       show_exact(there).text);
}

static bool read_scenario(struct stored *stored, const char *path)
{
    struct field root = field_root(stored->scenario, path, stored->err);
    if (!stored_read(path, read_setting, root.json, root.json, SCENARIO_FORMAT, stored->err) ||
        !pods_read(field_key(&root, "pod"), stored->folder, &stored->pods))
        return false;
    int chips = stored->pods.total[UNIT_CHIP];
    return chips == stored->chips || disagree(stored, path, "chips", chips, stored->chips);
}

static bool take_line(void *context, const struct log_line *line, struct podsim_error *err)
{
    struct stored *stored = context;
    if (line->time_s > stored->end_s)
        return podsim_fail(err, PODSIM_INVALID, "time_s: is past the end that summary.json gives");
    return page_timeline_add(&stored->timeline, line, err);
}

static bool read_events(struct stored *stored, const char *path)
{
    const struct page_timeline *timeline = &stored->timeline;
    if (!read_log(path, &stored->pods, take_line, stored, stored->err))
        return false;
    if (timeline->jobs.count != (size_t)stored->submitted)
        return disagree(stored, path, "jobs", (double)timeline->jobs.count, stored->submitted);
    return timeline->finished == (size_t)stored->completed ||
           disagree(stored, path, "completed jobs", (double)timeline->finished, stored->completed);
}

static void read_sample(struct stored *stored, const struct sheet *sheet)
{
    enum { COLUMNS = 6, MAX_ROWS = 20000 };
    size_t count = stored->samples.count;
    double cells[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        int column = sheet_column(sheet, timeline_columns[i]);
        double least = i == 0 && count > 0 ? stored->samples.items[count - 1].time_s : 0;
        if (column < 0 || !sheet_number(sheet, column, &cells[i]) || cells[i] < least ||
            cells[i] > (i == 0 ? stored->end_s : MAX_JOBS)) {
            text_fail(sheet->file, sheet->line, "%s: is missing, or does not fit this run",
                      timeline_columns[i]);
            return;
        }
    }
    if (count == MAX_ROWS)
        text_fail(sheet->file, sheet->line, "has more rows than a run writes");
    APPEND(stored->samples,
           (struct timeline_sample){cells[0], (int)cells[1], (int)cells[2], (int)cells[3],
                                    (int)cells[4], .largest_free_slice = (int)cells[5]});
}

static bool read_timeline(struct stored *stored, const char *path)
{
    struct text_file *file = text_open(path, stored->err);
    if (!file)
        return false;
    struct sheet sheet;
    sheet_begin(&sheet, file, timeline_columns);
    while (sheet_next(&sheet))
        read_sample(stored, &sheet);
    sheet_release(&sheet);
    size_t count = stored->samples.count;
    if (count == 0 || stored->samples.items[count - 1].time_s != stored->end_s)
        text_fail(file, 0, "stops before the run's end; it is damaged, or from another run");
    return text_close(file);
}

static bool read_series(struct stored *stored, const char *path)
{
    return stored_series_read(path, stored->end_s, stored->series, stored->err);
}

static bool read_file(struct stored *stored, enum result_file file,
                      bool (*read)(struct stored *stored, const char *path))
{
    g_autofree char *path = path_within(stored->folder, result_file_names[file]);
    return read(stored, path);
}

bool write_stored_run_page(const char *folder, FILE *stream, struct podsim_error *err)
{
    struct stored stored = {folder, err, .summary = checked(json_object()),
                            .scenario = checked(json_object()), .series = checked(json_object())};
    stored.timeline = page_timeline_open(&stored.pods);
    bool read = read_file(&stored, SUMMARY_JSON, read_summary) &&
                read_file(&stored, SCENARIO_JSON, read_scenario) &&
                read_file(&stored, TIMELINE_CSV, read_timeline) &&
                read_file(&stored, EVENTS_JSONL, read_events) &&
                read_file(&stored, SERIES_JSON, read_series);
    if (read) {
        const struct run_page_input input = {stored.summary,       stored.scenario,
                                             &stored.timeline,     stored.samples.items,
                                             stored.samples.count, stored.series};
        write_run_page(&input, stream);
    }
    page_timeline_release(&stored.timeline);
    pods_release(&stored.pods);
    free(stored.samples.items);
    json_decref(stored.series);
    json_decref(stored.scenario);
    json_decref(stored.summary);
    return read;
}
