#include "sim/program/hlo/internal/collective_details.h"

#include "sim/program/hlo/internal/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool collective_details_read(struct parser *parser, const struct opcode_info *info,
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

bool transfer_details_read(struct parser *parser, struct hlo_instruction *it)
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
