/* What an instruction's attributes say about its cost. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_DETAILS_H
#define SIM_PROGRAM_HLO_INTERNAL_DETAILS_H

#include "sim/program/hlo/internal/parser.h"

/* Completes an instruction whose operands are the last of the module's links. */
bool details_read(struct parser *parser, const struct opcode_info *info,
                  struct hlo_instruction *it);

#endif
