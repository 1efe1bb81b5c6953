#include "cli/study/views.h"

#include "analysis/study/estimate_text.h"
#include "analysis/study/verdict.h"
#include "support/columns.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2, METRICS_BESIDE_VERDICTS = 3, METRICS_ACROSS = 7 };

struct layout {
    const struct study *study;
    const struct grid *grid;
    bool with_runs;
    bool with_verdicts;
    bool with_starved; /* where no verdict says so */
    LIST(const struct metric_ref *) metrics;
    struct columns table;
    GPtrArray *headings;
    GPtrArray *cells; /* point after point, each with one for every heading */
};

static struct short_text show_replications(const struct study *study)
{
    size_t most = 0;
    for (size_t i = 0; i < study->points.count; i++)
        most = MAX(most, study->points.items[i].runs.count);
    if (study->is_paired)
        return show_counted(most, "paired replication");
    if (study->options.precision > 0)
        return show_format("replications to ±%s", show_share(study->options.precision).text);
    return show_format("%s%s", study->has_rounds && most > 1 ? "up to " : "",
                       show_counted(most, "replication").text);
}

void print_title(const struct study *study)
{
    const struct study_options *options = &study->options;
    const struct point *first = study->points.items;
    print_styled(stdout, STYLE_BOLD, "%s", sanitize(first->name).text);
    struct short_text count = show_replications(study);
    bool is_random = false;
    for (size_t i = 0; i < study->points.count; i++)
        is_random |= study->points.items[i].is_random;
    if (is_random)
        print_styled(stdout, STYLE_DIM, "  %s from seed %llu; intervals are %s\n", count.text,
                     (unsigned long long)first->seed, show_share(options->confidence).text);
    else
        print_styled(stdout, STYLE_DIM, "  %s; nothing is random%s\n", count.text,
                     first->runs.count > 1 ? ", so they agree" : "");
}

static bool is_judged(const struct study *study, const char *path)
{
    const struct expectations *all = &study->points.items->expectations;
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].metric.path, path) == 0)
            return true;
    return g_strcmp0(study->objective.path, path) == 0;
}

/* The usual metrics are left out if they are zero throughout, or would make the table too wide. So
 * is the worst entry of a *, if all are shown and nothing rests on it. */
static bool is_worth_showing(const struct layout *layout, size_t index)
{
    const struct study *study = layout->study;
    if (has_star(&study->shown.items[index]))
        return study->options.metric_count == 0 || is_judged(study, study->shown.items[index].path);
    bool is_worth = index < study->first_usual;
    bool has_room = !layout->with_verdicts || layout->grid->variations.count == 0 ||
                    layout->metrics.count < METRICS_BESIDE_VERDICTS;
    for (size_t i = 0; !is_worth && has_room && i < study->points.count; i++)
        is_worth =
            point_estimate(study, &study->points.items[i], study->shown.items[index].path).mean > 0;
    return is_worth;
}

static void add_cell(struct layout *layout, const char *heading, const char *text)
{
    g_ptr_array_add(layout->headings, duplicate_text(heading));
    g_ptr_array_add(layout->cells, duplicate_text(text));
}

static void append_miss(GString *text, const struct expectation *it,
                        const struct expectation_result *result)
{
    g_autofree char *entry = result->first_miss.group ? indexed_path(result->first_miss) : NULL;
    g_string_append(text, entry ? entry : it->metric.path);
    if (entry && !result->misses_alone)
        g_string_append(text, " most often");
}

/* Of several expectations, it names those that are not met; and always starvation, and the first
 * miss of a *. The caller frees it. */
static char *verdict_text(const struct study *study, const struct point *point)
{
    const struct expectations *all = &point->expectations;
    enum study_verdict worst = judge_point(study, point);
    bool has_several =
        (all->count > 1 && !all->items[1].is_implied) || has_star(&all->items->metric);
    bool starves = point_starves(point);
    if ((!has_several && !starves) || worst == VERDICT_MET || worst >= VERDICT_FAILED)
        return duplicate_text(verdict_names[worst]);
    GString *text = g_string_new("");
    for (enum study_verdict verdict = worst; verdict > VERDICT_MET; verdict--) {
        struct short_text joint =
            show_format("%s%s:", text->len > 0 ? "; " : "", verdict_names[verdict]);
        if (starves && verdict == VERDICT_MISSED) {
            g_string_append_printf(text, "%s %s", joint.text, show_starved(point).text);
            joint = show_format(",");
        }
        for (size_t i = 0; i < all->count; i++) {
            struct expectation_result result = judge_expectation(study, point, &all->items[i]);
            if (result.verdict != verdict)
                continue;
            g_string_append_printf(text, "%s ", joint.text);
            append_miss(text, &all->items[i], &result);
            joint = show_format(",");
        }
    }
    return g_string_free(text, false);
}

static void add_point(struct layout *layout, size_t index)
{
    const struct study *study = layout->study;
    const struct point *point = &study->points.items[index];
    size_t results = point_results(point);
    size_t failures = point_failures(point);
    for (size_t i = 0; i < layout->grid->variations.count; i++)
        add_cell(layout, layout->grid->variations.items[i].path,
                 sanitize(grid_value(layout->grid, index, i)).text);
    struct short_text failed = show_format(" and %zu failed", failures);
    if (layout->with_runs)
        add_cell(
            layout, "runs",
            show_format("%s%s", show_count((double)results).text, failures > 0 ? failed.text : "")
                .text);
    for (size_t i = 0; i < layout->metrics.count; i++) {
        const struct metric_ref *ref = layout->metrics.items[i];
        g_autofree char *text = mean_text(study, point, metric_named(&study->metrics, ref->path));
        add_cell(layout, ref->path, text);
    }
    if (layout->with_starved)
        add_cell(layout, "starved jobs", show_count((double)point_starved(point)).text);
    if (!layout->with_verdicts)
        return;
    bool has_limits = point->expectations.count > 0;
    add_cell(layout, "chance", has_limits ? show_chance(point_chance(study, point)).text : "-");
    g_autofree char *verdict = has_limits ? verdict_text(study, point) : duplicate_text("-");
    add_cell(layout, "verdict", verdict);
}

static void lay_across(struct layout *layout)
{
    size_t width = layout->headings->len;
    columns_add(&layout->table, STYLE_DIM, (const char *const *)layout->headings->pdata, width);
    for (size_t first = 0; first < layout->cells->len; first += width)
        columns_add(&layout->table, STYLE_PLAIN, (const char *const *)layout->cells->pdata + first,
                    width);
}

static void lay_down(struct layout *layout)
{
    size_t height = layout->headings->len;
    for (size_t row = 0; row < height; row++) {
        ROW(&layout->table, row < layout->grid->variations.count ? STYLE_DIM : STYLE_PLAIN,
            (const char *)layout->headings->pdata[row]);
        for (size_t at = row; at < layout->cells->len; at += height)
            columns_append(&layout->table, "%s", (const char *)layout->cells->pdata[at]);
    }
}

static void print_expectations(const struct expectations *expectations)
{
    struct columns table = {.indent = INDENT};
    for (size_t i = 0; i < expectations->count; i++) {
        struct expectation it = expectations->items[i];
        it.met = true;
        ROW(&table, STYLE_PLAIN, i == 0 ? "Expected" : "", it.metric.path,
            expectation_show(&it).requirement);
    }
    columns_print(&table, stdout);
}

/* The waits leave rejected jobs out, so a fleet that is too small could look quick. */
static bool has_rejections(const struct study *study)
{
    for (size_t i = 0; i < study->points.count; i++)
        if (point_estimate(study, &study->points.items[i], "jobs.rejected").mean > 0)
            return true;
    return false;
}

static void print_table(struct layout *layout)
{
    layout->headings = g_ptr_array_new_with_free_func(free);
    layout->cells = g_ptr_array_new_with_free_func(free);
    size_t points = layout->study->points.count;
    for (size_t i = 0; i < points; i++) {
        g_ptr_array_set_size(layout->headings, 0);
        add_point(layout, i);
    }
    /* A lone point, or a few with many metrics, read better with a row for each heading. */
    if (layout->grid->variations.count == 0 || layout->metrics.count > MAX(METRICS_ACROSS, points))
        lay_down(layout);
    else
        lay_across(layout);
    g_ptr_array_unref(layout->headings);
    g_ptr_array_unref(layout->cells);
    putchar('\n');
    columns_print(&layout->table, stdout);
    bool has_stars = false;
    for (size_t i = 0; i < layout->metrics.count; i++)
        has_stars |= has_star(layout->metrics.items[i]);
    if (has_stars)
        print_star_note();
}

void print_points(const struct study *study, const struct grid *grid)
{
    struct layout layout = {study, grid, .table.indent = INDENT,
                            .with_runs = study->has_rounds || study->failed > 0};
    for (size_t i = 0; i < study->points.count; i++) {
        const struct point *point = &study->points.items[i];
        layout.with_verdicts |= point->expectations.count > 0;
        layout.with_starved |= point->expectations.count == 0 && point_starves(point);
    }
    for (size_t i = 0; i < study->first_entry; i++)
        if (is_worth_showing(&layout, i))
            APPEND(layout.metrics, &study->shown.items[i]);

    print_title(study);
    print_expectations(&study->points.items[0].expectations);
    if (layout.metrics.count > 0 || layout.with_runs || layout.with_verdicts || layout.with_starved)
        print_table(&layout);
    print_entries(study, grid);
    if (has_rejections(study))
        puts("  Some jobs were rejected, and the waits leave them out; see jobs.rejected.");
    free((void *)layout.metrics.items);
}

static void print_answer(const struct study *study, const struct grid *grid, size_t first)
{
    size_t line = grid_line(grid);
    const struct point *answer = first_met(study, first, line);
    print_styled(stdout, STYLE_BOLD, "Answer: %s", answer ? sanitize(answer->label).text : "none");
    for (size_t i = 0; !answer && i + 1 < grid->variations.count; i++)
        printf("%s%s=%s", i == 0 ? " at " : " ", sanitize(grid->variations.items[i].path).text,
               sanitize(grid_value(grid, first, i)).text);
    const struct point *point = &study->points.items[first];
    const struct point *end = answer ? answer : point + line;
    while (point < end && judge_point(study, point) != VERDICT_UNSURE)
        point++;
    if (point < end)
        printf("; more replications may show that %s will do",
               sanitize(grid_value(grid, point - study->points.items, grid->variations.count - 1))
                   .text);
    putchar('\n');
}

void print_answers(const struct study *study, const struct grid *grid)
{
    putchar('\n');
    for (size_t first = 0; first < study->points.count; first += grid_line(grid))
        print_answer(study, grid, first);
}
