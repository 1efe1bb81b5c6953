/* What the parts of the parser share. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_PARSER_H
#define SIM_PROGRAM_HLO_INTERNAL_PARSER_H

#include "sim/program/hlo/internal/attributes.h"
#include "sim/program/hlo/internal/module.h"

/* Signs of which compiler wrote the module, and how far it had got. */
struct marks {
    bool of_jax;
    bool of_cpu;
    bool of_accelerator;
    bool has_collective;
    bool has_split_value;
    bool has_annotation; /* a custom call that is meant for the partitioner */
};

struct parser {
    struct scanner scanner;
    struct attributes attributes;
    struct hlo_module *module;
    struct hlo_computation computation; /* that is being read */
    /* Names, to their indices plus 1. */
    GHashTable *computations;
    GHashTable *instructions; /* of this computation */
    struct table spellings;   /* of groups, to their indices */
    size_t group_members;
    struct marks marks;
};

/* Fails at the instruction's own line, and names it. Returns false. */
bool instruction_fail(struct parser *parser, const struct hlo_instruction *it, const char *format,
                      ...) __attribute__((format(printf, 3, 4)));

/* The name lasts as long as the module. NULL after a failure. */
const char *read_name(struct parser *parser, const char *what);

/* The index that `names` has for the name, or NONE. */
int index_of_name(GHashTable *names, const char *name);

/* False if the name is taken. */
bool add_name(GHashTable *names, const char *name, int index);

#endif
