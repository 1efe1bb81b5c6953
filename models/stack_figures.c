#include "models/stack_figures.h"

#include <stdlib.h>

const char *const stack_names[] = {"vllm", "sglang", "jax", NULL};

// clang-format off
#define AT(member) KEY_AT(struct stack_figures, member)
#define DELAY KEY_QUANTITY, QUANTITY_TIME, .max = 3600
#define SHARE KEY_QUANTITY, QUANTITY_FRACTION, .min = 0.001, .max = 1

const struct key_table stack_figure_keys = {"stack_figures", KEY_ROWS(
    {"host_time", "What the host takes to prepare an iteration while the one before runs, and so "
     "the shortest iteration.", DELAY, AT(host_time_s)},
    {"iteration_overhead", "Paid once by each iteration.", DELAY, AT(iteration_overhead_s)},
    {"layer_overhead", "Paid by each layer.", DELAY, AT(layer_overhead_s)},
    {"expert_overhead", "Paid too by each layer with routed experts.", DELAY,
     AT(expert_overhead_s)},
    {"request_overhead", "Paid by each layer, for each request in the iteration.", DELAY,
     AT(request_overhead_s)},
    {"matmul_efficiency", "The share of flops reached in matmuls.", SHARE, AT(matmul_efficiency)},
    {"attention_efficiency", "The share of flops reached in attention.", SHARE,
     AT(attention_efficiency)},
    {"weight_efficiency", "The share of hbm_bandwidth at which weights are read. It may pass 1, "
     "since reading is faster than copying.", KEY_NUMBER, AT(weight_efficiency), .min = 0.001,
     .max = 2},
    {"cache_efficiency", "The share of hbm_bandwidth at which the cache is read.", SHARE,
     AT(cache_efficiency)},
    {"routing_efficiency", "The share of hbm_bandwidth at which tokens are sorted to their experts "
     "and back.", SHARE, AT(routing_efficiency)},
    {"collective_factor", "Multiplies the time of collectives: below 1 if they partly hide behind "
     "other work.", KEY_NUMBER, AT(collective_factor), .min = 0.001, .max = 100},
    {"smallest_bucket", "An iteration's tokens are padded to a power of two, and to at least so "
     "many; 0 for no padding.", KEY_COUNT, AT(smallest_bucket), .max = 1e6},
    {"hbm_share", "The share of memory for weights, keys and values, unless a service gives its "
     "own.", SHARE, AT(hbm_share)})};
// clang-format on

static bool is_time(int index)
{
    const struct key_spec *key = &stack_figure_keys.keys[index];
    return key->type == KEY_QUANTITY && key->unit == QUANTITY_TIME;
}

struct short_text stack_figure_json_key(int index)
{
    return show_format("%s%s", stack_figure_keys.keys[index].name, is_time(index) ? "_s" : "");
}

json_t *stack_figure_json(int index, double value)
{
    if (!is_time(index))
        return json_real(value);
    double microseconds = round_to_digits(value * 1e6, 12);
    return json_pack("s+", show_exact(microseconds).text, "us");
}

struct short_text stack_figure_show(int index, double value)
{
    return is_time(index) ? show_time(value) : show_exact(value);
}
