#include "sim/program/hlo/internal/module_read.h"

#include "sim/program/hlo/internal/cursor.h"
#include "sim/program/hlo/internal/details.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECIPE                                                                                     \
    "compile it with XLA_FLAGS=\"--xla_dump_to=DIR --xla_dump_hlo_as_text "                        \
    "--xla_dump_hlo_pass_re=spmd-partitioning\", and take the file named after_spmd-partitioning"

static const char *read_name(struct parser *parser, const char *what)
{
    const char *word = scan_word(&parser->scanner, what);
    return word ? g_string_chunk_insert(parser->module->names, word) : NULL;
}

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

static bool read_instruction(struct parser *parser)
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

/* (a: f32[], b: f32[]) -> f32[], which the instructions repeat. */
static bool skip_signature(struct scanner *scanner)
{
    return scan_peek(scanner) != '(' || (scan_brackets(scanner) && scan_expect(scanner, '-') &&
                                         scan_expect(scanner, '>') && scan_shape(scanner));
}

static bool read_computation(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct hlo_module *module = parser->module;
    struct hlo_computation *it = &parser->computation;
    int index = (int)module->computations.count;
    if (scan_keyword(scanner, "ENTRY")) {
        if (module->entry != NONE)
            return scan_fail(scanner, "there is a second ENTRY; a file holds one module");
        module->entry = index;
        scanner->ending = "the file is cut short, in its ENTRY computation";
    }
    *it = (struct hlo_computation){read_name(parser, "a computation"),
                                   (int)module->instructions.count, .root = NONE, .caller = NONE,
                                   .parent = NONE};
    if (it->name && strcmp(it->name, "HloModule") == 0)
        return scan_fail(scanner, "a second module starts here; a file holds one");
    if (!it->name || !skip_signature(scanner) || !scan_expect(scanner, '{'))
        return false;
    if (starts_with(it->name, "async_collective_fusion"))
        it->part = PART_MIDDLE;
    g_hash_table_remove_all(parser->instructions);
    do {
        if (!read_instruction(parser))
            return false;
    } while (!scan_accept(scanner, '}'));
    it->end = (int)module->instructions.count;
    it->root = it->root == NONE ? it->end - 1 : it->root;
    APPEND(module->computations, *it);
    if (!add_name(parser->computations, it->name, index))
        return text_fail(scanner->file, module->instructions.items[it->first].line,
                         "two computations are called %%%s", sanitize(it->name).text);
    if (module->entry != NONE)
        scanner->ending = "the file is cut short, after its ENTRY computation";
    return attributes_read(&parser->attributes, scanner);
}

/* The tables of source locations: each row is a number and a value. */
static bool skip_tables(struct scanner *scanner)
{
    static const char *const titles[] = {"FileNames", "FunctionNames", "FileLocations",
                                         "StackFrames"};
    for (size_t i = 0; i < LENGTH(titles); i++) {
        bool is_there = scan_keyword(scanner, titles[i]);
        while (is_there && g_ascii_isdigit(scan_peek(scanner)))
            if (!scan_word(scanner, "a number") || !scan_value(scanner))
                return false;
    }
    return true;
}

static bool is_at_stablehlo(struct scanner *scanner)
{
    return scan_peek(scanner) &&
           (starts_with(scanner->next, "module @") || starts_with(scanner->next, "#loc"));
}

static bool read_header(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct hlo_module *module = parser->module;
    if (!scan_peek(scanner))
        return text_fail(scanner->file, 0, "is empty");
    if (is_at_stablehlo(scanner))
        return scan_fail(scanner, "this is StableHLO, which is not yet partitioned; " RECIPE);
    if (!scan_keyword(scanner, "HloModule"))
        return scan_fail(scanner, "this is not HLO text, which starts with \"HloModule\"");
    scanner->ending = "the file is cut short: it ends before its ENTRY computation";
    const char *name = scan_word(scanner, "the module's name");
    if (!name)
        return false;
    parser->marks.of_jax = starts_with(name, "jit_") || starts_with(name, "pmap_");
    long line = scanner->line;
    if (!attributes_read(&parser->attributes, scanner))
        return false;
    double partitions = attribute_number(&parser->attributes, ATTRIBUTE_NUM_PARTITIONS, 1);
    double replicas = attribute_number(&parser->attributes, ATTRIBUTE_REPLICA_COUNT, 1);
    if (!(partitions >= 1 && replicas >= 1 && partitions * replicas <= MAX_FLEET_CHIPS))
        return text_fail(scanner->file, line,
                         "num_partitions times replica_count must be from 1 to %s",
                         show_count(MAX_FLEET_CHIPS).text);
    module->partitions = (int)partitions;
    module->replicas = (int)replicas;
    module->is_scheduled = attribute_has(&parser->attributes, ATTRIBUTE_IS_SCHEDULED, "true");
    return skip_tables(scanner);
}

/* Before partitioning, shapes are those of the whole mesh, and collectives are missing. */
static bool check_marks(struct parser *parser)
{
    struct hlo_module *module = parser->module;
    const struct marks *marks = &parser->marks;
    module->is_for_cpu =
        module->is_scheduled && !marks->of_accelerator && (marks->of_cpu || marks->of_jax);
    bool is_partitioned = module->is_scheduled || marks->has_collective ||
                          strstr(module->computations.items[module->entry].name, "_spmd");
    if (marks->awaits_partitioning || (marks->has_split_value && !is_partitioned))
        return text_fail(parser->scanner.file, 0, "this module is not yet partitioned; " RECIPE);
    return true;
}

static void mark_reached(struct hlo_module *module)
{
    struct hlo_computation *all = module->computations.items;
    all[module->entry].is_reached = all[module->entry].is_body = true;
    for (int index = module->entry; index >= 0; index--) {
        for (int i = all[index].first; all[index].is_reached && i < all[index].end; i++) {
            const struct hlo_instruction *it = &module->instructions.items[i];
            for (int callee = 0; callee < it->callee_count; callee++) {
                all[callee_of(module, it, callee)].is_reached = true;
                all[callee_of(module, it, callee)].is_body |= is_control(it->opcode);
            }
        }
    }
}

static bool read_all(struct parser *parser)
{
    if (!read_header(parser))
        return false;
    while (scan_peek(&parser->scanner) || parser->module->entry == NONE)
        if (!read_computation(parser))
            return false;
    mark_reached(parser->module);
    return check_marks(parser);
}

bool module_read(const char *path, struct hlo_module *module, struct podsim_error *err)
{
    *module = (struct hlo_module){.entry = NONE, .names = g_string_chunk_new(1 << 16)};
    module->path = g_string_chunk_insert(module->names, path);
    struct parser parser = {.module = module};
    if (!scanner_open(&parser.scanner, path, err))
        return false;
    parser.computations = g_hash_table_new(g_str_hash, g_str_equal);
    parser.instructions = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = read_all(&parser);
    g_hash_table_destroy(parser.computations);
    g_hash_table_destroy(parser.instructions);
    table_release(&parser.spellings, free);
    attributes_release(&parser.attributes);
    return scanner_close(&parser.scanner) && ok;
}

bool starts_as_module(const char *path)
{
    struct podsim_error ignored;
    struct scanner scanner;
    if (!scanner_open(&scanner, path, &ignored))
        return false;
    bool starts = is_at_stablehlo(&scanner) || scan_keyword(&scanner, "HloModule");
    scanner_close(&scanner);
    return starts;
}
