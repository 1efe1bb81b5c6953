#include "cli/topology/views.h"
#include "support/columns.h"
#include "support/document.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { LABEL_WIDTH = 6, CELL_WIDTH = 7 };

static const struct measure {
    const char *key;
    const char *title;
    double unit;
    double (*of)(const struct slice *slice, const struct chip_route *pair);
} measures[] = {
    {"bytes_per_s", "Bandwidth in GB/s", 1e9, route_bytes_per_s},
    {"latency_s", "Latency in µs", 1e-6, route_latency_s},
};

struct matrix {
    const struct slice *slice;
    const struct measure *measure;
    struct podsim_router *router;
    int chips;
};

static double cell_at(const struct matrix *matrix, int from, int to)
{
    struct chip_route pair = route_between(matrix->slice, matrix->router, from, to);
    return matrix->measure->of(matrix->slice, &pair);
}

static void for_each_matrix(const struct slice *slice, void (*write)(const struct matrix *, FILE *),
                            FILE *stream)
{
    struct podsim_router *router = checked(podsim_router_create(slice->topology, NULL));
    for (size_t i = 0; i < LENGTH(measures); i++)
        write(&(struct matrix){slice, &measures[i], router, slice->view.spec.chips}, stream);
    podsim_router_destroy(router);
}

static void print_matrix(const struct matrix *matrix, FILE *stream)
{
    print_styled(stream, STYLE_BOLD, "\n%s", matrix->measure->title);
    fprintf(stream, ", from each row's chip to each column's\n%*s", LABEL_WIDTH, "");
    for (int to = 0; to < matrix->chips; to++)
        print_styled(stream, STYLE_DIM, "%*d", CELL_WIDTH, to);
    fputc('\n', stream);
    for (int from = 0; from < matrix->chips; from++) {
        print_styled(stream, STYLE_DIM, "%*d", LABEL_WIDTH, from);
        for (int to = 0; to < matrix->chips; to++) {
            double value = cell_at(matrix, from, to) / matrix->measure->unit;
            fprintf(stream, " %*s", CELL_WIDTH - 1,
                    isnan(value) ? "-" : show_format("%.4g", value).text);
        }
        fputc('\n', stream);
    }
}

void matrix_print(const struct slice *slice, FILE *stream)
{
    for_each_matrix(slice, print_matrix, stream);
}

static void write_matrix(const struct matrix *matrix, FILE *stream)
{
    fprintf(stream, "%s\n    \"%s\": [", matrix->measure == measures ? "" : ",",
            matrix->measure->key);
    for (int from = 0; from < matrix->chips; from++) {
        fprintf(stream, "%s\n      [", from > 0 ? "," : "");
        for (int to = 0; to < matrix->chips; to++) {
            double value = cell_at(matrix, from, to);
            fprintf(stream, "%s%s", to > 0 ? ", " : "",
                    isnan(value) ? "null" : show_exact(value).text);
        }
        fputc(']', stream);
    }
    fputs("\n    ]", stream);
}

void matrix_write_json(const struct slice *slice, const json_t *document, FILE *stream)
{
    size_t size = 0;
    g_autofree char *text = document_text(document, &size);
    fwrite(text, 1, size - strlen("\n}\n"), stream);
    fputs(",\n  \"matrix\": {", stream);
    for_each_matrix(slice, write_matrix, stream);
    fputs("\n  }\n}\n", stream);
}
