#include "analysis/gate/gate_files.h"

#include "analysis/results/number_text.h"
#include "support/columns.h"
#include "support/markup.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 7 };

static const char *const headings[CELLS] = {"verdict", "metric", "baseline", "now",
                                            "change",  "limit",  "note"};

struct cells {
    const char *texts[CELLS];
};

static struct cells cells_of(const struct ruling *it)
{
    return (struct cells){{it->met ? "met" : "MISSED", it->subject, it->before.text, it->value.text,
                           it->change.text, it->limit, it->reason ? it->reason : ""}};
}

/* Leaves out the columns that no ruling fills, and returns how many are left. */
static size_t pick_cells(const struct hearing *hearing, const char *const all[CELLS],
                         const char *picked[CELLS])
{
    size_t count = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        size_t row = 0;
        while (row < hearing->rulings.count && !*cells_of(&hearing->rulings.items[row]).texts[cell])
            row++;
        if (row < hearing->rulings.count)
            picked[count++] = all[cell];
    }
    return count;
}

static void write_particulars(const struct hearing *hearing, FILE *stream)
{
    fprintf(stream, "%s from seed %llu",
            show_counted(hearing->point->runs.count, "replication").text,
            (unsigned long long)hearing->point->seed);
    for (size_t i = 0; i < json_array_size(hearing->changes); i++)
        fprintf(stream, "%s%s", i == 0 ? "; changed since the baseline: " : ", ",
                json_string_value(json_array_get(hearing->changes, i)));
}

static struct short_text show_outcome(const struct gate *gate)
{
    if (gate->misses == 0)
        return show_format("Passed: %s met", show_counted(gate->rulings, "check").text);
    return show_format("Failed: %zu of %s missed", gate->misses,
                       show_counted(gate->rulings, "check").text);
}

void print_gate(const struct gate *gate, FILE *stream)
{
    for (size_t i = 0; i < gate->hearings.count; i++) {
        const struct hearing *hearing = &gate->hearings.items[i];
        print_styled(stream, STYLE_BOLD, "%s  ", sanitize(hearing->point->name).text);
        write_particulars(hearing, stream);
        fputc('\n', stream);
        struct columns table = {.indent = 2};
        const char *picked[CELLS];
        columns_add(&table, STYLE_DIM, picked, pick_cells(hearing, headings, picked));
        for (size_t j = 0; j < hearing->rulings.count; j++) {
            const struct ruling *it = &hearing->rulings.items[j];
            columns_add(&table, it->met ? STYLE_PLAIN : STYLE_BOLD, picked,
                        pick_cells(hearing, cells_of(it).texts, picked));
        }
        columns_print(&table, stream);
        fputc('\n', stream);
    }
    print_styled(stream, STYLE_BOLD, "%s\n", show_outcome(gate).text);
}

/* An underscore within a word is no emphasis, and the paths of metrics have many. */
static void write_markdown_text(const char *text, FILE *stream)
{
    bool has_loose_underscore = false;
    for (const char *at = strchr(text, '_'); at; at = strchr(at + 1, '_'))
        has_loose_underscore |= at == text || !isalnum((unsigned char)at[-1]);
    const char *marks = "_\\`*[]<>|&~#!@$";
    write_with_entities(text, marks + !has_loose_underscore, stream);
}

static void write_markdown_row(const struct hearing *hearing, const char *const all[CELLS],
                               bool is_bold, FILE *stream)
{
    const char *picked[CELLS];
    size_t count = pick_cells(hearing, all, picked);
    for (size_t i = 0; i < count; i++) {
        const char *emphasis = is_bold && i == 0 ? "**" : "";
        fprintf(stream, "| %s", emphasis);
        write_markdown_text(picked[i], stream);
        fprintf(stream, "%s ", emphasis);
    }
    fputs("|\n", stream);
}

void write_markdown(const struct gate *gate, FILE *stream)
{
    static const char *const rules[CELLS] = {"---", "---", "---", "---", "---", "---", "---"};
    fprintf(stream, "## podsim check\n\n**%s**\n", show_outcome(gate).text);
    for (size_t i = 0; i < gate->hearings.count; i++) {
        const struct hearing *hearing = &gate->hearings.items[i];
        fputs("\n### ", stream);
        write_markdown_text(hearing->point->name, stream);
        fputs("\n\n", stream);
        write_particulars(hearing, stream);
        fputs("\n\n", stream);
        write_markdown_row(hearing, headings, false, stream);
        write_markdown_row(hearing, rules, false, stream);
        for (size_t j = 0; j < hearing->rulings.count; j++) {
            const struct ruling *it = &hearing->rulings.items[j];
            write_markdown_row(hearing, cells_of(it).texts, !it->met, stream);
        }
    }
}

static void write_attribute(const char *name, const char *text, FILE *stream)
{
    fprintf(stream, " %s=\"", name);
    write_xml_text(text, stream);
    fputc('"', stream);
}

static void write_case(const struct hearing *hearing, const struct ruling *it, FILE *stream)
{
    char *name = format_text("%s: %s", rule_kind_names[it->kind], it->subject);
    fputs("    <testcase", stream);
    write_attribute("classname", hearing->point->name, stream);
    write_attribute("name", name, stream);
    free(name);
    if (it->met) {
        fputs("/>\n", stream);
        return;
    }
    const char *tag = it->kind == RULE_RUNS ? "error" : "failure";
    char *complaint = ruling_complaint(it);
    fprintf(stream, ">\n      <%s", tag);
    write_attribute("type", rule_kind_names[it->kind], stream);
    write_attribute("message", complaint, stream);
    fputc('>', stream);
    write_xml_text(complaint, stream);
    fprintf(stream, "</%s>\n    </testcase>\n", tag);
    free(complaint);
}

static size_t errors_in(const struct hearing *hearing)
{
    return hearing->rulings.count > 0 && hearing->rulings.items[0].kind == RULE_RUNS;
}

static void write_counts(size_t rulings, size_t misses, size_t errors, FILE *stream)
{
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", rulings, misses - errors,
            errors);
}

void write_junit(const struct gate *gate, FILE *stream)
{
    size_t errors = 0;
    for (size_t i = 0; i < gate->hearings.count; i++)
        errors += errors_in(&gate->hearings.items[i]);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"podsim check\"", stream);
    write_counts(gate->rulings, gate->misses, errors, stream);
    for (size_t i = 0; i < gate->hearings.count; i++) {
        const struct hearing *hearing = &gate->hearings.items[i];
        fputs("  <testsuite", stream);
        write_attribute("name", hearing->point->name, stream);
        write_counts(hearing->rulings.count, hearing->misses, errors_in(hearing), stream);
        for (size_t j = 0; j < hearing->rulings.count; j++)
            write_case(hearing, &hearing->rulings.items[j], stream);
        fputs("  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}
