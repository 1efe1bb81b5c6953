#include "sim/workload/training/remat.h"

#include "support/document.h"
#include "support/memory.h"

#include <glib.h>

#define BIT(tensor) (1U << (tensor))

const struct remat named_remats[NAMED_REMATS] = {
    [REMAT_NONE] = {0},
    [REMAT_MINIMAL] = {true, .kept = (BIT(TENSORS) - 1) & ~BIT(TENSOR_CONTEXT)},
    [REMAT_FULL] = {true, .kept = BIT(TENSOR_INPUT)},
    [REMAT_OFFLOAD] = {true, .offloaded = BIT(TENSOR_INPUT)},
};

static const char *const remat_names[] = {"none", "minimal", "full", "offload", NULL};
static const char *const tensor_names[] = {"decoder_layer_input",
                                           "query_proj",
                                           "key_proj",
                                           "value_proj",
                                           "context",
                                           "out_proj",
                                           "mlpwi",
                                           "mlpwo",
                                           NULL};

// clang-format off
static const struct key_spec name_key = {"remat_name", .type = KEY_CHOICE, .what = "kind of remat",
    .names = remat_names, .meanings = NAMES("Keeps everything.",
        "Keeps each layer's input, and what its matmuls make.", "Keeps each layer's input.",
        "Keeps each layer's input, on the host.")};

static const struct key_spec tensor_key = {"remat_tensor", .type = KEY_CHOICE, .what = "tensor",
    .names = tensor_names, .meanings = NAMES("A layer's input, which is kept unless it is offloaded.",
        "Attention's queries, or all that a recurrent layer takes in.", "Attention's keys.",
        "Attention's values.", "What attention makes.", "The output of attention's last matmul.",
        "The outputs of the MLP's first matmuls.", "The output of the MLP.")};

static const struct key_table list_keys = {"remat_lists", KEY_ROWS(
    {"keep", "The tensors of each layer that stay on the chip.", KEY_LIST, .like = &tensor_key,
     .max = TENSORS},
    {"offload", "The tensors of each layer that wait on the host.", KEY_LIST, .like = &tensor_key,
     .max = TENSORS})};
// clang-format on

static bool read_tensors(struct field list, unsigned *out)
{
    if (list.json && !json_is_array(list.json))
        return field_mistyped(list, "a list of tensors, such as [\"query_proj\", \"context\"]");
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        int tensor = 0;
        struct field item = field_item(&list, i);
        if (!field_require(item) || !key_read(item, &tensor_key, &tensor))
            return false;
        *out |= BIT(tensor);
    }
    return true;
}

static bool read_remat(struct field field, void *remat)
{
    struct remat *out = remat;
    bool is_list = json_is_array(field.json);
    if (!is_list && !json_is_object(field.json)) {
        int named = REMAT_FULL;
        bool read = key_read(field, &name_key, &named);
        *out = named_remats[named];
        return read;
    }
    *out = (struct remat){.recomputes = true};
    if (is_list ? !read_tensors(field, &out->kept)
                : !keys_check(field, &list_keys, ANY_PLACE) ||
                      !read_tensors(field_key(&field, "keep"), &out->kept) ||
                      !read_tensors(field_key(&field, "offload"), &out->offloaded))
        return false;
    unsigned both = out->kept & out->offloaded;
    out->kept |= BIT(TENSOR_INPUT) & ~out->offloaded;
    return !both || field_fail(field, "both keeps and offloads %s; choose one",
                               tensor_names[__builtin_ctz(both)]);
}

// clang-format off
const struct key_spec remat_key = {.read = read_remat, .table = &list_keys, .like = &name_key,
    .names = remat_names, .schema = SCHEMA({"if": {"type": "object"}, "then": "@remat_lists",
        "else": {"if": {"type": "array"}, "then": {"items": "@remat_tensor"},
                 "else": "@remat_name"}})};
// clang-format on

const char *remat_name(const struct remat *remat)
{
    for (int i = 0; i < NAMED_REMATS; i++)
        if (remat->recomputes == named_remats[i].recomputes &&
            remat->kept == named_remats[i].kept && remat->offloaded == named_remats[i].offloaded)
            return remat_names[i];
    return NULL;
}

static json_t *tensors_json(unsigned tensors)
{
    json_t *list = checked(json_array());
    for (int tensor = 0; tensor < TENSORS; tensor++)
        if (tensors & BIT(tensor))
            json_array_append_new(list, json_string(tensor_names[tensor]));
    return list;
}

json_t *remat_json(const struct remat *remat)
{
    const char *name = remat_name(remat);
    return checked(name ? json_string(name)
                        : json_pack("{s:o, s:o}", "keep", tensors_json(remat->kept), "offload",
                                    tensors_json(remat->offloaded)));
}

static void append_tensors(GString *text, const char *verb, unsigned tensors)
{
    if (tensors)
        g_string_append_printf(text, "%s%s", text->len > 0 ? " and " : "", verb);
    for (int tensor = 0; tensor < TENSORS; tensor++)
        if (tensors & BIT(tensor))
            g_string_append_printf(text, "%s %s", tensors & (BIT(tensor) - 1) ? "," : "",
                                   tensor_names[tensor]);
}

char *remat_text(const struct remat *remat)
{
    if (remat_name(remat))
        return duplicate_text(remat_name(remat));
    g_autoptr(GString) text = g_string_new("");
    append_tensors(text, "keeping", remat->kept);
    append_tensors(text, "offloading", remat->offloaded);
    return duplicate_text(text->str);
}

double output_share(unsigned tensors, enum matrix_output output)
{
    static const unsigned made[] = {[OUTPUT_QUERIES] = BIT(TENSOR_QUERIES),
                                    [OUTPUT_KEYS_AND_VALUES] =
                                        BIT(TENSOR_KEYS) | BIT(TENSOR_VALUES),
                                    [OUTPUT_OF_MIXER] = BIT(TENSOR_MIXER_OUTPUT),
                                    [OUTPUT_INSIDE_MLP] = BIT(TENSOR_MLP_INSIDE),
                                    [OUTPUT_OF_MLP] = BIT(TENSOR_MLP_OUTPUT)};
    return (double)__builtin_popcount(tensors & made[output]) / __builtin_popcount(made[output]);
}

double recomputed_share(const struct remat *remat, enum matrix_output output)
{
    return remat->recomputes ? 1 - output_share(remat->kept | remat->offloaded, output) : 0;
}
