#include "cli/topology/views.h"
#include "support/columns.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 6, CELL_WIDTH = 7 };

static const struct measure {
    const char *key;
    const char *title;
    double unit;
    double (*of)(const struct slice *slice, const struct journey *journey);
} measures[] = {
    {"bytes_per_s", "Bandwidth in GB/s", 1e9, journey_bytes_per_s},
    {"latency_s", "Latency in µs", 1e-6, journey_latency_s},
};

struct grid {
    const struct slice *slice;
    const struct measure *measure;
    struct podsim_router *router;
    int chips;
};

static double cell_at(const struct grid *grid, int from, int to)
{
    struct journey journey = journey_between(grid->slice, grid->router, from, to);
    return grid->measure->of(grid->slice, &journey);
}

static void for_each_grid(const struct slice *slice, void (*write)(const struct grid *, FILE *),
                          FILE *stream)
{
    struct podsim_router *router = checked(podsim_router_create(slice->topology, NULL));
    for (size_t i = 0; i < LENGTH(measures); i++)
        write(&(struct grid){slice, &measures[i], router, slice->site.spec.chips}, stream);
    podsim_router_destroy(router);
}

static void print_grid(const struct grid *grid, FILE *stream)
{
    print_styled(stream, STYLE_BOLD, "\n%s", grid->measure->title);
    fprintf(stream, ", from each row's chip to each column's\n%*s", LABEL_WIDTH, "");
    for (int to = 0; to < grid->chips; to++)
        print_styled(stream, STYLE_DIM, "%*d", CELL_WIDTH, to);
    fputc('\n', stream);
    for (int from = 0; from < grid->chips; from++) {
        print_styled(stream, STYLE_DIM, "%*d", LABEL_WIDTH, from);
        for (int to = 0; to < grid->chips; to++) {
            double value = cell_at(grid, from, to) / grid->measure->unit;
            fprintf(stream, " %*s", CELL_WIDTH - 1,
                    isnan(value) ? "-" : show_format("%.4g", value).text);
        }
        fputc('\n', stream);
    }
}

void matrix_print(const struct slice *slice, FILE *stream)
{
    for_each_grid(slice, print_grid, stream);
}

static void write_grid(const struct grid *grid, FILE *stream)
{
    fprintf(stream, "%s\n    \"%s\": [", grid->measure == measures ? "" : ",", grid->measure->key);
    for (int from = 0; from < grid->chips; from++) {
        fprintf(stream, "%s\n      [", from > 0 ? "," : "");
        for (int to = 0; to < grid->chips; to++) {
            double value = cell_at(grid, from, to);
            fprintf(stream, "%s%s", to > 0 ? ", " : "",
                    isnan(value) ? "null" : show_exact(value).text);
        }
        fputc(']', stream);
    }
    fputs("\n    ]", stream);
}

static void write_without_end(const json_t *object, FILE *stream)
{
    size_t size = 0;
    char *text = document_text(object, &size);
    fwrite(text, 1, size - strlen("\n}\n"), stream);
    free(text);
}

void matrix_write_json(const struct slice *slice, const json_t *document, FILE *stream)
{
    write_without_end(document, stream);
    fputs(",\n  \"matrix\": {", stream);
    for_each_grid(slice, write_grid, stream);
    fputs("\n  }\n}\n", stream);
}
