/* Writes a row as a job's `serve`, and has that read as a scenario's would be. */
#include "analysis/calibration/benchmark_run.h"

#include "analysis/calibration/row_cells.h"
#include "sim/workload/serving/serve_read.h"
#include "support/document.h"
#include "support/limits.h"
#include "support/names.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum kind { KIND_CLOSED_LOOP, KIND_OPEN_LOOP, KIND_PREFILL, KIND_DECODE_STEP };

struct reader {
    struct row_reader row;
    struct device_model *device;
    int kind;
    json_t *serve;
};

static bool read_stack(const struct reader *reader)
{
    /* SGLang-JAX is not the bare loop. */
    static const char *const marks[][2] = {{"sgl", "sglang"}, {"vllm", "vllm"}, {"jax", "jax"}};
    g_autofree char *text = g_ascii_strdown(row_text(&reader->row, "stack"), -1);
    for (size_t i = 0; i < LENGTH(marks); i++) {
        if (strstr(text, marks[i][0])) {
            put(reader->serve, "stack", json_string(marks[i][1]));
            return true;
        }
    }
    return row_gives(&reader->row, "stack") &&
           field_choice(row_field(&reader->row, "stack"), stack_names, "stack", &(int){0});
}

static bool read_parallel(const struct reader *reader)
{
    json_t *degrees = checked(json_object());
    put(reader->serve, "parallel", degrees);
    json_object_set(degrees, "data", row_field(&reader->row, "data").json);
    return row_read_degrees(&reader->row, degrees);
}

static void copy_settings(const struct reader *reader)
{
    static const char *const keys[][2] = {
        {"model", "model"},           {"dtype", "weights"},
        {"kv_dtype", "kv_cache"},     {"max_tokens", "prefill_chunk"},
        {"max_batch", "max_running"}, {"hbm_share", "hbm_share"}};
    for (size_t i = 0; i < LENGTH(keys); i++)
        json_object_set(reader->serve, keys[i][0], row_field(&reader->row, keys[i][1]).json);
}

static bool read_length(const struct reader *reader, const char *column, struct random_time *out)
{
    double tokens = 0;
    if (!row_gives(&reader->row, column) ||
        !field_number(row_field(&reader->row, column), 1, MAX_REQUEST_TOKENS, &tokens))
        return false;
    const char *lengths = row_text(&reader->row, "lengths");
    *out = (struct random_time){FIXED, .scale_s = round(tokens)};
    if (!*lengths || same_name(lengths, "fixed"))
        return true;
    g_auto(GStrv) parts = g_regex_split_simple("^uniform ([0-9.]+)-([0-9.]+)%", lengths,
                                               G_REGEX_RAW | G_REGEX_CASELESS, 0);
    double low;
    double high;
    if (g_strv_length(parts) < 3 || !parse_number(parts[1], &low, NULL) ||
        !parse_number(parts[2], &high, NULL) || low > high || high > 200)
        return field_fail(row_field(&reader->row, "lengths"),
                          "must be fixed, or as in \"uniform 80-100%%\", up to 200%%");
    *out = (struct random_time){UNIFORM, tokens * low / 100, tokens * high / 100};
    return true;
}

/* The model alone takes one whole batch in an iteration. */
static bool read_batch(const struct reader *reader, struct serving *serving)
{
    struct request_spec *requests = &serving->requests;
    bool decodes = reader->kind == KIND_DECODE_STEP;
    if (!row_gives(&reader->row, "concurrency") ||
        !field_int(row_field(&reader->row, "concurrency"), 1, MAX_BENCHMARK_REQUESTS,
                   &requests->concurrency) ||
        !read_length(reader, decodes ? "kv_tokens" : "input_tokens", &requests->input))
        return false;
    requests->output = (struct random_time){FIXED, .scale_s = decodes ? 2 : 1};
    requests->count = serving->max_batch = requests->concurrency;
    double tokens = requests->count * (decodes ? 1 : random_time_mean(&requests->input));
    serving->max_tokens = (int)CLAMP(tokens, serving->max_tokens, MAX_REQUEST_TOKENS);
    return true;
}

static bool read_load(const struct reader *reader, struct request_spec *requests)
{
    int count = 0;
    int clients = 0;
    double rate = 0;
    struct field rate_cell = row_field(&reader->row, "request_rate");
    if (!row_gives(&reader->row, "requests") ||
        !field_int(row_field(&reader->row, "requests"), 1, MAX_BENCHMARK_REQUESTS, &count) ||
        !field_int(row_field(&reader->row, "concurrency"), 1, INT_MAX, &clients) ||
        !(field_is(rate_cell, "inf") || field_number(rate_cell, 1e-6, 1e9, &rate)))
        return false;
    if (rate > 0 && clients > 0 && clients < count)
        return field_fail(rate_cell, "cannot be played under a limit on concurrency; give one");
    requests->count = count;
    requests->concurrency = rate > 0 ? 0 : clients > 0 ? MIN(clients, count) : count;
    if (rate > 0)
        requests->gap = (struct random_time){EXPONENTIAL, .scale_s = 1 / rate};
    return read_length(reader, "input_tokens", &requests->input) &&
           read_length(reader, "output_tokens", &requests->output);
}

static bool read_measures(const struct reader *reader, struct benchmark_run *out)
{
    static const char *const served[MEASURES] = {"output_tok_s", "ttft_ms", "tpot_ms", "itl_ms"};
    static const char *const prefill[MEASURES] = {[MEASURE_TTFT] = "prefill_ms"};
    static const char *const decode_step[MEASURES] = {[MEASURE_ITL] = "decode_step_ms"};
    const char *const *columns = reader->kind == KIND_PREFILL       ? prefill
                                 : reader->kind == KIND_DECODE_STEP ? decode_step
                                                                    : served;
    bool has_any = false;
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        double *value = &out->measured[measure];
        *value = NAN;
        if (columns[measure] &&
            !field_number(row_field(&reader->row, columns[measure]), 1e-6, 1e9, value))
            return false;
        *value /= measure == MEASURE_THROUGHPUT ? 1 : 1000;
        has_any |= !isnan(*value);
    }
    return has_any || podsim_fail(reader->row.cells.err, PODSIM_INVALID, "gives no %s",
                                  columns == served    ? "output_tok_s, ttft_ms, tpot_ms or itl_ms"
                                  : columns == prefill ? "prefill_ms"
                                                       : "decode_step_ms");
}

static bool read_use(struct reader *reader, struct benchmark_run *out)
{
    if (!row_read_use(&reader->row, &out->is_in_fit) ||
        !field_choice(row_field(&reader->row, "kind"),
                      NAMES("closed_loop", "open_loop", "prefill", "decode_step"), "kind",
                      &reader->kind))
        return false;
    out->is_one_batch = reader->kind >= KIND_PREFILL;
    struct field statistic = row_field(&reader->row, "statistic");
    out->is_median = field_is(statistic, "median");
    return !statistic.json || out->is_one_batch || out->is_median || field_is(statistic, "mean") ||
           field_fail(statistic, "must be mean or median; a gap between tokens goes in itl_ms");
}

/* Its requests are put in afterwards. */
static bool read_serving(struct reader *reader, struct benchmark_run *out)
{
    put(reader->serve, "requests",
        json_pack("{s:i, s:i, s:i, s:i}", "concurrency", 1, "count", 1, "input", 1, "output", 1));
    json_auto_t *json = checked(json_pack("{s:O}", "serve", reader->serve));
    const struct field job = field_root(json, NULL, reader->row.cells.err);
    const struct workload_input input = {
        &job,
        &(struct podsim_request){PODSIM_NEED_SLICE, .shape = out->shape, .slices = 1},
        .until_s = INFINITY,
        .pods = &(struct pods){&(struct pod_kind){.model = reader->device}, .kind_count = 1},
        .context = &reader->row,
        .read_model = row_read_model};
    bool read = serving_read(&input, &out->serving, &(struct workload_traits){0});
    out->serving.timeout_s = INFINITY; /* a benchmark waits */
    return read;
}

bool benchmark_run_read(const struct benchmark_row *row, const struct benchmark_setup *setup,
                        struct benchmark_run *out, struct podsim_error *err)
{
    json_auto_t *serve = checked(json_object());
    struct reader reader = {{row, setup->device, setup->models, field_root(row->cells, NULL, err)},
                            setup->device,
                            .serve = serve};
    out->row = row;
    out->model = row_text(&reader.row, "model");
    copy_settings(&reader);
    return read_use(&reader, out) && read_measures(&reader, out) && read_stack(&reader) &&
           row_gives(&reader.row, "model") && row_read_shape(&reader.row, &out->shape) &&
           read_parallel(&reader) && read_serving(&reader, out) &&
           (out->is_one_batch ? read_batch(&reader, &out->serving)
                              : read_load(&reader, &out->serving.requests));
}
