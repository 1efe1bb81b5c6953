#include "analysis/calibration/benchmark.h"

#include "support/document.h"
#include "support/names.h"
#include "support/path.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Those from FIRST_NUMBER on hold numbers. */
// clang-format off
static const char *const columns[] = {
    "device", "stack", "model", "slice", "parallel", "weights", "kv_cache", "kind", "lengths",
    "statistic", "fit",
    "chips", "data", "concurrency", "request_rate", "requests", "input_tokens", "output_tokens",
    "kv_tokens", "prefill_chunk", "max_running", "hbm_share", "output_tok_s", "ttft_ms", "tpot_ms",
    "itl_ms", "prefill_ms", "decode_step_ms", NULL};
enum { FIRST_NUMBER = 11 };

static const char *const synonyms[][2] = {
    {"topology", "slice"}, {"dtype", "weights"}, {"kv_dtype", "kv_cache"},
    {"max_tokens", "prefill_chunk"}, {"max_batch", "max_running"}, {NULL, NULL}};
// clang-format on

const struct table_format serving_table = {columns, FIRST_NUMBER, synonyms};

static bool is_json(const struct text_file *file)
{
    return g_regex_match_simple("^\\s*(\\[\\s*)?{", text_ahead(file), G_REGEX_RAW, 0);
}

bool is_benchmark(const struct text_file *file)
{
    g_autofree char *start = g_strndup(text_ahead(file), 4096);
    return is_json(file) ||
           g_regex_match_simple("^(?!.*(bytes|size)).*(input|kv)[ _-]?tokens", start,
                                G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
}

/* The results of the stacks' own benchmarks. */

static const char *text_at(json_t *result, const char *key)
{
    return json_string_value(json_object_get(result, key));
}

/* 0 if there is none. vLLM's --metadata stores numbers as text. */
static double number_at(json_t *result, const char *key)
{
    const char *text = text_at(result, key);
    return text ? g_ascii_strtod(text, NULL) : json_number_value(json_object_get(result, key));
}

static void set_number(json_t *cells, const char *column, double number)
{
    if (number > 0 && number < 1e300)
        set_cell(cells, column, show_exact(number).text);
}

/* SGLang draws each length from that share of the longest up to all of it. */
static void set_lengths(json_t *cells, json_t *result)
{
    double completed = number_at(result, "completed");
    set_number(cells, "requests", completed);
    set_number(cells, "input_tokens", number_at(result, "total_input_tokens") / completed);
    set_number(cells, "output_tokens", number_at(result, "total_output_tokens") / completed);
    const char *dataset = text_at(result, "dataset_name");
    double ratio = number_at(result, "random_range_ratio");
    if (dataset && starts_with(dataset, "random") && ratio < 1)
        set_cell(cells, "lengths",
                 show_format("uniform %g-%g%%", 200 * ratio / (1 + ratio), 200 / (1 + ratio)).text);
}

static json_t *cells_of_result(json_t *result)
{
    static const char *const numbers[][2] = {{"concurrency", "max_concurrency"},
                                             {"request_rate", "request_rate"},
                                             {"output_tok_s", "output_throughput"},
                                             {"ttft_ms", "mean_ttft_ms"},
                                             {"tpot_ms", "mean_tpot_ms"}};
    static const char *const settings[][2] = {{"prefill_chunk", "chunked_prefill_size"},
                                              {"max_running", "max_running_requests"},
                                              {"hbm_share", "mem_fraction_static"}};
    json_t *cells = checked(json_object());
    json_t *server = json_object_get(result, "server_info");
    for (size_t i = 0; i < LENGTH(numbers); i++)
        set_number(cells, numbers[i][0], number_at(result, numbers[i][1]));
    for (size_t i = 0; i < LENGTH(settings); i++)
        set_number(cells, settings[i][0], number_at(server, settings[i][1]));
    set_lengths(cells, result);
    const char *model = text_at(result, "model_id");
    model = model ? model : text_at(server, "model_path");
    set_cell(cells, "model", model ? path_file_name(model) : NULL);
    const char *backend = text_at(result, "backend");
    set_cell(cells, "stack", backend && starts_with(backend, "openai") ? "vllm" : backend);
    return cells;
}

static void add_result(struct text_file *file, struct benchmark_row row, json_t *result,
                       struct benchmark *out)
{
    if (!json_object_get(result, "output_throughput")) {
        text_fail(file, row.line,
                  "has no output_throughput, so it is no result of `vllm bench serve` or of "
                  "SGLang's bench_serving");
        return;
    }
    row.cells = cells_of_result(result);
    benchmark_add_row(file, row, out);
}

/* With Python's Infinity and NaN as null. */
static GString *all_text(struct text_file *file)
{
    GString *text = g_string_new("");
    for (size_t length; (length = MIN(text_ahead_length(file), (size_t)TEXT_MAX_LINE)) > 0;) {
        g_string_append_len(text, text_ahead(file), (gssize)length);
        text_skip(file, length);
        if (text->len > DOCUMENT_MAX_BYTES)
            text_fail(file, 0, "is over %d MiB; save the results without their details",
                      DOCUMENT_MAX_BYTES >> 20);
    }
    g_string_replace(text, "Infinity", "null", 0);
    g_string_replace(text, "NaN", "null", 0);
    return text;
}

/* One result, a list of them, or one after another. */
static void read_results(struct text_file *file, const char *path, struct benchmark *out)
{
    g_autoptr(GString) text = all_text(file);
    struct benchmark_row row = {path, .line = 1};
    const char *end = text->str;
    for (const char *at = end; *at && out->rows.count <= MAX_BENCHMARK_ROWS; at++) {
        row.line += *at == '\n';
        if (at < end || g_ascii_isspace(*at))
            continue;
        json_error_t why;
        json_auto_t *json = json_loads(at, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &why);
        if (!json) {
            text_fail(file, row.line + MAX(why.line, 1) - 1, "%s", sanitize(why.text).text);
            return;
        }
        end = at + why.position;
        if (!json_is_array(json))
            add_result(file, row, json, out);
        for (size_t i = 0; i < json_array_size(json); i++)
            add_result(file, row, json_array_get(json, i), out);
    }
}

void benchmark_read(struct text_file *file, const char *path, struct benchmark *out)
{
    (is_json(file) ? read_results : benchmark_read_table)(file, path, out);
}
