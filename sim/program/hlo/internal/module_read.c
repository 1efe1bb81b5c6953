#include "sim/program/hlo/internal/module_read.h"

#include "sim/program/hlo/internal/instruction_read.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>
#include <string.h>

#define RECIPE                                                                                     \
    "compile it with XLA_FLAGS=\"--xla_dump_to=DIR --xla_dump_hlo_as_text "                        \
    "--xla_dump_hlo_pass_re=spmd-partitioning\", and take the file named after_spmd-partitioning"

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
        if (!instruction_read(parser))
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

/* Before partitioning, shapes are those of the whole mesh, and collectives are missing. A
 * program of one device needs no partitioning. */
static bool check_marks(struct parser *parser)
{
    struct hlo_module *module = parser->module;
    const struct marks *marks = &parser->marks;
    module->is_for_cpu =
        module->is_scheduled && !marks->of_accelerator && (marks->of_cpu || marks->of_jax);
    bool is_partitioned = module->is_scheduled || marks->has_collective ||
                          strstr(module->computations.items[module->entry].name, "_spmd");
    if (marks->has_annotation ? marks->has_split_value || module->partitions > 1
                              : marks->has_split_value && !is_partitioned)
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
