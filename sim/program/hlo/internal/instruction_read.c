#include "sim/program/hlo/internal/instruction_read.h"

#include "sim/program/hlo/internal/cursor.h"
#include "sim/program/hlo/internal/details.h"
#include "support/sanitize.h"

#include <math.h>
#include <string.h>

static const struct hlo_shape *read_shape(struct parser *parser)
{
    const char *text = scan_shape(&parser->scanner);
    if (!text)
        return NULL;
    void **shape = table_place(&parser->module->shapes, text, strlen(text));
    if (!*shape) {
        *shape = shape_parse(text);
        parser->marks.of_accelerator |= strstr(text, ":T(") != NULL;
    }
    if (!*shape)
        scan_fail(&parser->scanner,
                  "%s is no shape, or has more than %d dimensions, %g elements or %d levels of "
                  "tuples",
                  sanitize(text).text, HLO_MAX_RANK, HLO_MAX_ELEMENTS, HLO_MAX_NESTING);
    return *shape;
}

/* A parameter's number or a constant's value. */
static bool read_literal(struct parser *parser, struct hlo_instruction *it)
{
    const char *text = scan_brackets(&parser->scanner);
    if (!text)
        return false;
    double value;
    if (!(take_text(&text, "(") && take_integer(&text, &value) && take_text(&text, ")")))
        value = NAN;
    if (it->opcode == HLO_CONSTANT)
        it->value = value;
    else if (value >= 0 && value <= HLO_MAX_INSTRUCTIONS)
        it->index = (int)value;
    else
        return instruction_fail(parser, it, "a parameter needs its number");
    return true;
}

static bool read_operands(struct parser *parser, struct hlo_instruction *it)
{
    struct scanner *scanner = &parser->scanner;
    if (!scan_expect(scanner, '('))
        return false;
    while (!scan_accept(scanner, ')')) {
        if ((it->operand_count > 0 && !scan_expect(scanner, ',')) ||
            (scan_is_at_shape(scanner) && !scan_shape(scanner)))
            return false;
        const char *name = scan_word(scanner, "an operand");
        if (!name)
            return false;
        int operand = index_of_name(parser->instructions, name);
        if (operand == NONE)
            return instruction_fail(parser, it, "no instruction %%%s comes before it",
                                    sanitize(name).text);
        if (parser->module->links.count >= HLO_MAX_OPERANDS)
            return scan_fail(scanner, "there are too many operands; the limit is %s",
                             show_count(HLO_MAX_OPERANDS).text);
        APPEND(parser->module->links, operand);
        it->operand_count++;
    }
    return true;
}

static void note_marks(struct parser *parser, const struct hlo_instruction *it)
{
    const struct attributes *attributes = &parser->attributes;
    struct marks *marks = &parser->marks;
    marks->of_cpu |=
        attribute_has(attributes, ATTRIBUTE_BACKEND_CONFIG, "outer_dimension_partitions");
    marks->of_accelerator |=
        it->phase == PHASE_START ||
        attribute_has(attributes, ATTRIBUTE_BACKEND_CONFIG, "operation_queue_id") ||
        attribute_has(attributes, ATTRIBUTE_CUSTOM_CALL_TARGET, "__cu");
    marks->has_split_value |= attribute_has(attributes, ATTRIBUTE_SHARDING, "devices=");
}

/* X-start gives a tuple, of which one part is what X would give. */
static void find_async_result(struct hlo_instruction *it, const struct opcode_info *info)
{
    if (it->phase == PHASE_START && strcmp(info->name, "all-reduce") != 0)
        it->shape = shape_part(it->shape, it->opcode == HLO_COPY ? 0 : 1);
}

static bool read_operation(struct parser *parser, struct hlo_instruction *it)
{
    const char *word = scan_word(&parser->scanner, "an operation");
    if (!word)
        return false;
    const struct opcode_info *info = opcode_named(word, &it->phase);
    it->opcode = info->opcode;
    find_async_result(it, info);
    bool has_literal = it->opcode == HLO_PARAMETER || it->opcode == HLO_CONSTANT;
    if (!(has_literal ? read_literal : read_operands)(parser, it) ||
        !attributes_read(&parser->attributes, &parser->scanner))
        return false;
    if (it->operand_count < (does_work(it) ? info->least_operands : 1))
        return instruction_fail(parser, it, "it has too few operands");
    note_marks(parser, it);
    return details_read(parser, info, it);
}

bool instruction_read(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct hlo_module *module = parser->module;
    int index = (int)module->instructions.count;
    if (index == HLO_MAX_INSTRUCTIONS)
        return scan_fail(scanner, "there are too many instructions; the limit is %s",
                         show_count(HLO_MAX_INSTRUCTIONS).text);
    if (scan_keyword(scanner, "ROOT"))
        parser->computation.root = index;
    struct hlo_instruction it = {read_name(parser, "an instruction"),
                                 .first_link = (int)module->links.count};
    it.line = (int)MIN(scanner->line, INT_MAX);
    if (!it.name || !scan_expect(scanner, '='))
        return false;
    it.shape = read_shape(parser);
    if (!it.shape || !read_operation(parser, &it))
        return false;
    APPEND(module->instructions, it);
    return add_name(parser->instructions, it.name, index) ||
           instruction_fail(parser, &it, "two instructions have this name");
}
