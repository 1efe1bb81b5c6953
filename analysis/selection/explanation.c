#include "analysis/selection/explanation.h"

#include "analysis/results/number_text.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/names.h"

enum { MAX_ROWS_A_VERDICT = 16 };

static const struct {
    const char *key;
    const char *words;
} verdicts[VERDICTS] = {
    [CHOSEN] = {"chosen", "chosen"},
    [MORE_LOAD] = {"more_load", "passed over: more load"},
    [MORE_POWER] = {"more_power", "passed over: draws more power"},
    [MORE_HOPS] = {"more_hops", "passed over: more hops away"},
    [HIGHER_ID] = {"higher_id", "passed over: lower ids come first"},
    [PASSED_OVER] = {"passed_over", "passed over"},
    [TOO_FEW] = {"too_few", "usable, but too few"},
    [BAD_STATUS] = {"bad_status", "not usable: its status"},
    [UNHEALTHY] = {"unhealthy", "not usable: health below 50%"},
};

static json_t *failure_document(const struct choice *choice)
{
    if (choice->failure.status == PODSIM_NO_USABLE_DEVICE)
        return checked(json_pack("{s:s}", "error", "no_usable_device"));
    uint64_t bytes = choice->selection.covered_bytes;
    return checked(json_pack("{s:s, s:i, s:o}", "error", "insufficient_memory", "usable",
                             choice->selection.usable, "covered_bytes",
                             bytes <= INT64_MAX ? json_integer((json_int_t)bytes)
                                                : json_finite((double)bytes)));
}

static json_t *chips_document(const struct choice *choice)
{
    json_t *chips = checked(json_array());
    for (int i = 0; i < choice->selection.count; i++)
        json_array_append_new(chips, json_integer(choice->candidates.items[i].chip));
    return checked(json_pack("{s:o}", "chips", chips));
}

static json_t *candidate_document(const struct candidate *it)
{
    return checked(json_pack("{s:i, s:s, s:f, s:f, s:f, s:o, s:s}", "chip", it->chip, "status",
                             status_names[it->state.status], "health", it->state.health, "load",
                             it->state.load, "power_w", it->state.power_w, "hops",
                             it->hops < 0 ? json_null() : json_integer(it->hops), "verdict",
                             verdicts[it->verdict].key));
}

json_t *choice_document(const struct choice *choice, bool explain)
{
    json_t *document =
        choice->failure.status == PODSIM_OK ? chips_document(choice) : failure_document(choice);
    if (!explain)
        return document;
    json_t *candidates = checked(json_array());
    for (size_t i = 0; i < choice->candidates.count; i++)
        json_array_append_new(candidates, candidate_document(&choice->candidates.items[i]));
    put(document, "candidates", candidates);
    return document;
}

static struct short_text show_range(int first, int last)
{
    return first == last ? show_format("%d", first) : show_format("%d-%d", first, last);
}

static void print_chosen(const struct scenario *scenario, const struct choice *choice, FILE *stream)
{
    const struct candidate *chosen = choice->candidates.items;
    int count = choice->selection.count;
    double bytes = (double)choice->pod.kind->model->hbm * count;
    fprintf(stream, "%s chooses %s with %s", scenario->scheduling.selection->name,
            show_counted(count, "chip").text, show_quantity(bytes, QUANTITY_SIZE).text);
    if (scenario->pods.total[UNIT_POD] > 1)
        fprintf(stream, " in pod %d", choice->pod.pod);
    fputc(':', stream);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && chosen[end].chip == chosen[end - 1].chip + 1)
            end++;
        print_styled(stream, STYLE_BOLD, " %s",
                     show_range(chosen[first].chip, chosen[end - 1].chip).text);
    }
    fputc('\n', stream);
}

static bool share_a_row(const struct candidate *a, const struct candidate *b, bool with_hops)
{
    return b->chip == a->chip + 1 && a->verdict == b->verdict &&
           a->state.status == b->state.status && a->state.health == b->state.health &&
           a->state.load == b->state.load && a->state.power_w == b->state.power_w &&
           (!with_hops || a->hops == b->hops);
}

static void add_row(struct columns *table, const struct candidate *it, int last, bool with_hops)
{
    ROW(table, STYLE_PLAIN, show_range(it->chip, last).text, status_names[it->state.status],
        show_quantity(it->state.health, QUANTITY_FRACTION).text,
        show_quantity(it->state.load, QUANTITY_FRACTION).text,
        with_hops ? show_format("%d", it->hops).text
                  : show_quantity(it->state.power_w, QUANTITY_POWER).text,
        verdicts[it->verdict].words);
}

/* Neighbours that are alike share a row. */
static void print_candidates(const struct choice *choice, bool with_hops, FILE *stream)
{
    const struct candidate *all = choice->candidates.items;
    struct columns table = {.alignment = "llrrr", .indent = 2};
    ROW(&table, STYLE_DIM, "chips", "status", "health", "load", with_hops ? "hops" : "power", "");
    int rows[VERDICTS] = {0};
    size_t left_out = 0;
    for (size_t first = 0, end = 1; first < choice->candidates.count; first = end++) {
        while (end < choice->candidates.count && share_a_row(&all[end - 1], &all[end], with_hops))
            end++;
        if (rows[all[first].verdict]++ < MAX_ROWS_A_VERDICT)
            add_row(&table, &all[first], all[end - 1].chip, with_hops);
        else
            left_out += end - first;
    }
    columns_print(&table, stream);
    if (left_out > 0)
        print_styled(stream, STYLE_DIM, "  and %s, which --json lists\n",
                     show_counted(left_out, "more chip").text);
}

void print_choice(const struct scenario *scenario, const struct choice *choice, bool explain,
                  FILE *stream)
{
    const struct podsim_strategy *strategy = scenario->scheduling.selection;
    bool chose = choice->failure.status == PODSIM_OK;
    if (chose)
        print_chosen(scenario, choice, stream);
    if (!explain)
        return;
    if (chose)
        fprintf(stream, "It takes %s.\n\n", strategy->summary);
    print_candidates(choice, chose && same_name(strategy->name, "locality_aware"), stream);
}
