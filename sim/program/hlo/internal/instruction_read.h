/* Reads `[ROOT] %name = shape opcode(operands), key=value, ...`. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_INSTRUCTION_READ_H
#define SIM_PROGRAM_HLO_INTERNAL_INSTRUCTION_READ_H

#include "sim/program/hlo/internal/parser.h"

/* Adds it to the module. */
bool instruction_read(struct parser *parser);

#endif
