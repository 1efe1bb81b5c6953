#include "sim/program/hlo/internal/details.h"

#include "sim/program/hlo/internal/collective_details.h"
#include "sim/program/hlo/internal/cursor.h"
#include "sim/program/hlo/internal/products.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <string.h>

static bool add_callee(struct parser *parser, struct hlo_instruction *it, const char *name)
{
    struct hlo_module *module = parser->module;
    int index = index_of_name(parser->computations, name + (*name == '%'));
    if (index == NONE)
        return instruction_fail(parser, it, "no computation %s comes before it",
                                sanitize(name).text);
    struct hlo_computation *callee = &module->computations.items[index];
    bool is_only = callee->callers++ == 0;
    callee->caller = is_only ? (int)module->instructions.count : NONE;
    callee->parent = is_only ? (int)module->computations.count : NONE;
    parser->computation.depth = MAX(parser->computation.depth, callee->depth + 1);
    APPEND(module->links, index);
    it->callee_count++;
    return callee->depth < HLO_MAX_NESTING ||
           instruction_fail(parser, it, "computations nest too deeply; the limit is %d",
                            HLO_MAX_NESTING);
}

static bool read_callee(struct parser *parser, struct hlo_instruction *it, enum attribute key)
{
    const char *name = attribute_text(&parser->attributes, key);
    return name ? add_callee(parser, it, name)
                : instruction_fail(parser, it, "it lacks %s=", attribute_name(key));
}

static bool read_branches(struct parser *parser, struct hlo_instruction *it)
{
    const char *list = attribute_text(&parser->attributes, ATTRIBUTE_BRANCH_COMPUTATIONS);
    if (!list)
        return read_callee(parser, it, ATTRIBUTE_TRUE_COMPUTATION) &&
               read_callee(parser, it, ATTRIBUTE_FALSE_COMPUTATION);
    char **names = g_strsplit_set(list, "{}, \t\n", 0);
    bool ok = true;
    for (char **name = names; ok && *name; name++)
        ok = !**name || add_callee(parser, it, *name);
    g_strfreev(names);
    return ok && (it->callee_count > 0 || instruction_fail(parser, it, "it has no branches"));
}

/* 0 if the JSON lacks the key. */
static double json_count(const char *json, const char *key)
{
    const char *at = find_json_value(json, key);
    double count;
    return at && take_integer(&at, &count) ? fmax(count, 0) : 0;
}

static bool read_loop(struct parser *parser, struct hlo_instruction *it)
{
    const char *known = find_json_value(
        attribute_text(&parser->attributes, ATTRIBUTE_BACKEND_CONFIG), "known_trip_count");
    it->trips = NAN;
    if (known && *known == '{')
        it->trips = known[1] == '}' ? 0 : json_count(known, "\"n");
    return read_callee(parser, it, ATTRIBUTE_CONDITION) && read_callee(parser, it, ATTRIBUTE_BODY);
}

static bool read_product(struct parser *parser, struct hlo_instruction *it)
{
    return product_read(parser->module, &parser->attributes, it) ||
           instruction_fail(parser, it, "its dimensions do not fit its operands");
}

/* From op_name="jit(step)/splash_mha_fwd/pallas_call". */
static const char *pallas_name(const struct parser *parser)
{
    const char *metadata = attribute_text(&parser->attributes, ATTRIBUTE_METADATA);
    const char *end = metadata ? strstr(metadata, "/pallas_call") : NULL;
    if (!end)
        return NULL;
    const char *start = end;
    while (start > metadata && !strchr("/\"", start[-1]))
        start--;
    return start < end ? g_string_chunk_insert_len(parser->module->names, start, end - start)
                       : NULL;
}

static bool read_kernel(struct parser *parser, struct hlo_instruction *it)
{
    const struct attributes *attributes = &parser->attributes;
    const char *quoted = attribute_text(attributes, ATTRIBUTE_CUSTOM_CALL_TARGET);
    it->kernel = (struct hlo_kernel){0};
    if (!quoted)
        return true;
    quoted += *quoted == '"';
    const char *target = g_string_chunk_insert_len(
        parser->module->names, quoted, (gssize)MIN(strcspn(quoted, "\""), HLO_MAX_NAME));
    const char *config = attribute_text(attributes, ATTRIBUTE_BACKEND_CONFIG);
    if (starts_with(target, "__cublas") && it->operand_count >= 2 &&
        find_json_value(config, "lhs_contracting_dimensions")) {
        it->opcode = HLO_DOT;
        return read_product(parser, it);
    }
    if (strcmp(target, "Sharding") == 0 || starts_with(target, "SPMD") ||
        starts_with(target, "xla.sdy.")) {
        parser->marks.has_annotation = true;
        it->opcode = it->operand_count == 1 ? HLO_IDENTITY : HLO_TUPLE;
        return true;
    }
    if (starts_with(target, "AsyncCollective"))
        parser->computation.part = g_str_has_suffix(target, "Start") ? PART_START : PART_END;
    const char *estimate = find_json_value(config, "cost_estimate"); /* of a Pallas kernel */
    it->kernel = (struct hlo_kernel){target, pallas_name(parser), json_count(estimate, "flops"),
                                     .bytes = json_count(estimate, "bytes_accessed")};
    it->opcode = it->operand_count > 0 || strcmp(target, "AllocateBuffer") == 0
                     ? opcode_of_target(target)
                     : HLO_KERNEL;
    return true;
}

static bool read_direction(struct parser *parser, struct hlo_instruction *it)
{
    static const char *const directions[] = {"LT", "LE", "GT", "GE", "EQ", "NE", NULL};
    const char *text = attribute_text(&parser->attributes, ATTRIBUTE_DIRECTION);
    int direction = text ? find_name(directions, text) : NONE;
    it->direction = (enum direction)direction;
    return direction != NONE || instruction_fail(parser, it, "it lacks a direction=, such as LT");
}

static bool read_index(struct parser *parser, struct hlo_instruction *it)
{
    double index = attribute_number(&parser->attributes, ATTRIBUTE_INDEX, NAN);
    if (!(index >= 0 && index <= HLO_MAX_OPERANDS))
        return instruction_fail(parser, it, "it lacks an index=");
    it->index = (int)index;
    return true;
}

bool details_read(struct parser *parser, const struct opcode_info *info, struct hlo_instruction *it)
{
    if (!does_work(it))
        return true;
    switch (it->opcode) {
    case HLO_TUPLE_ELEMENT:
        return read_index(parser, it);
    case HLO_COMPARE:
        return read_direction(parser, it);
    case HLO_DOT:
    case HLO_CONVOLUTION:
        return read_product(parser, it);
    case HLO_KERNEL:
        return read_kernel(parser, it);
    case HLO_COLLECTIVE:
        return collective_details_read(parser, info, it);
    case HLO_SEND:
    case HLO_RECEIVE:
        return transfer_details_read(parser, it);
    case HLO_FUSION:
        return read_callee(parser, it, ATTRIBUTE_CALLS);
    case HLO_CALL:
        return read_callee(parser, it,
                           attribute_text(&parser->attributes, ATTRIBUTE_CALLS)
                               ? ATTRIBUTE_CALLS
                               : ATTRIBUTE_TO_APPLY);
    case HLO_WHILE:
        return read_loop(parser, it);
    case HLO_CONDITIONAL:
        return read_branches(parser, it);
    default:
        return true;
    }
}
