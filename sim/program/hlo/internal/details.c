#include "sim/program/hlo/internal/details.h"

#include "sim/program/hlo/internal/cursor.h"
#include "sim/program/hlo/internal/products.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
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

static enum group_mode mode_of(const struct parser *parser, const struct hlo_instruction *it)
{
    const struct attributes *attributes = &parser->attributes;
    if (parser->module->replicas == 1 ||
        attribute_has(attributes, ATTRIBUTE_USE_GLOBAL_DEVICE_IDS, "true"))
        return BY_RANK;
    if (!attribute_text(attributes, ATTRIBUTE_CHANNEL_ID))
        return ACROSS_REPLICAS;
    enum podsim_operation operation = it->collective.operation;
    bool may_be_global = operation == PODSIM_ALL_REDUCE || operation == PODSIM_ALL_GATHER ||
                         operation == PODSIM_REDUCE_SCATTER;
    return may_be_global ? ACROSS_BOTH : ACROSS_PARTITIONS;
}

/* Equal groups share one index, however they are spelled. */
static int add_groups(struct hlo_module *module, struct hlo_groups *groups)
{
    for (size_t i = 0; i < module->groups.count; i++) {
        if (groups_equal(module->groups.items[i], groups)) {
            groups_destroy(groups);
            return (int)i;
        }
    }
    APPEND(module->groups, groups);
    return (int)module->groups.count - 1;
}

static bool parse_groups(struct parser *parser, struct hlo_instruction *it,
                         const struct groups_spelling *spelling)
{
    parser->group_members += (size_t)spelling->replicas * spelling->partitions;
    if (parser->spellings.count > HLO_MAX_GROUP_LISTS ||
        parser->group_members > HLO_MAX_GROUP_MEMBERS)
        return instruction_fail(parser, it,
                                "there are too many different groups; the limits are %d lists, "
                                "and %d devices in all of them",
                                HLO_MAX_GROUP_LISTS, HLO_MAX_GROUP_MEMBERS);
    struct podsim_error cause;
    struct hlo_groups *groups = groups_parse(spelling, &cause);
    if (!groups)
        return instruction_fail(parser, it, "%s: %s", sanitize(spelling->text).text, cause.message);
    it->collective.groups = add_groups(parser->module, groups);
    return true;
}

static bool read_groups(struct parser *parser, struct hlo_instruction *it, const char *text)
{
    struct groups_spelling spelling = {text, it->collective.operation == PODSIM_PERMUTE,
                                       mode_of(parser, it), parser->module->replicas,
                                       parser->module->partitions};
    /* With one replica, a group of just that one has all its partitions. */
    if (spelling.replicas == 1 && strcmp(text, "{{0}}") == 0 &&
        attribute_text(&parser->attributes, ATTRIBUTE_CHANNEL_ID))
        spelling.mode = ACROSS_BOTH;
    char *key = format_text("%d %d %s", spelling.mode, spelling.is_pairs, text);
    int **index = (int **)table_place(&parser->spellings, key, strlen(key));
    free(key);
    if (!*index && parse_groups(parser, it, &spelling))
        *index = duplicate(&it->collective.groups, 1, sizeof **index);
    if (*index)
        it->collective.groups = **index;
    return *index != NULL;
}

static int channel_of(const struct attributes *attributes)
{
    return (int)fmin(fmax(attribute_number(attributes, ATTRIBUTE_CHANNEL_ID, 0), 0), INT_MAX);
}

static void read_reduction(const struct parser *parser, struct hlo_collective *collective)
{
    const struct hlo_module *module = parser->module;
    const char *name = attribute_text(&parser->attributes, ATTRIBUTE_TO_APPLY);
    int index = name ? index_of_name(parser->computations, name + (*name == '%')) : NONE;
    if (index == NONE)
        return;
    int root = module->computations.items[index].root;
    collective->is_sum = module->instructions.items[root].opcode == HLO_ADD;
    collective->is_promoted = strstr(name, "_promoted") != NULL;
}

static bool read_collective(struct parser *parser, const struct opcode_info *info,
                            struct hlo_instruction *it)
{
    it->collective =
        (struct hlo_collective){info->operation, .channel = channel_of(&parser->attributes)};
    read_reduction(parser, &it->collective);
    parser->marks.has_collective = true;
    parser->marks.of_cpu |= it->collective.is_promoted;
    /* A TPU writes a reduce-scatter as an all-reduce and a slice, in a fusion of this name. */
    if (info->operation == PODSIM_ALL_REDUCE &&
        starts_with(parser->computation.name, "all-reduce-scatter"))
        it->collective.operation = PODSIM_REDUCE_SCATTER;
    if (starts_with(info->name, "ragged")) { /* its other operands say where the data go */
        parser->module->links.count = (size_t)it->first_link + 1;
        it->operand_count = 1;
    }
    bool is_permute = info->operation == PODSIM_PERMUTE;
    const char *text = attribute_text(
        &parser->attributes, is_permute ? ATTRIBUTE_SOURCE_TARGET_PAIRS : ATTRIBUTE_REPLICA_GROUPS);
    if (!text && is_permute)
        return instruction_fail(parser, it, "it lacks source_target_pairs=");
    return read_groups(parser, it, text ? text : "{}") &&
           (collective_bytes(parser->module, it) <= (double)MAX_COLLECTIVE_BYTES ||
            instruction_fail(parser, it, "it is too large; a collective's limit is %d TiB",
                             (int)(MAX_COLLECTIVE_BYTES >> 40)));
}

/* A send between devices is a permute, which the receive on its channel waits for. */
static bool read_transfer(struct parser *parser, struct hlo_instruction *it)
{
    const struct attributes *attributes = &parser->attributes;
    if (attribute_has(attributes, ATTRIBUTE_IS_HOST_TRANSFER, "true")) {
        it->opcode = HLO_KERNEL;
        it->kernel = (struct hlo_kernel){.target = "host_transfer"};
        return true;
    }
    it->collective = (struct hlo_collective){PODSIM_PERMUTE, .channel = channel_of(attributes)};
    it->phase = PHASE_START;
    if (it->opcode == HLO_RECEIVE)
        return true;
    const char *pairs = attribute_text(attributes, ATTRIBUTE_FRONTEND_ATTRIBUTES);
    pairs = pairs ? strstr(pairs, "_xla_send_recv_source_target_pairs") : NULL;
    pairs = pairs ? strchr(pairs, '{') : NULL;
    const char *end = pairs ? strstr(pairs, "}}") : NULL;
    if (!end)
        return instruction_fail(parser, it, "it lacks _xla_send_recv_source_target_pairs");
    char *text = g_strndup(pairs, (size_t)(end - pairs) + 2);
    bool ok = read_groups(parser, it, text);
    g_free(text);
    return ok;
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
    parser->marks.awaits_partitioning |= strcmp(target, "Sharding") == 0 ||
                                         starts_with(target, "SPMD") ||
                                         starts_with(target, "xla.sdy.");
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
        return read_collective(parser, info, it);
    case HLO_SEND:
    case HLO_RECEIVE:
        return read_transfer(parser, it);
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
