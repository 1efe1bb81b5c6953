/* The attributes of instructions that communicate. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_COLLECTIVE_DETAILS_H
#define SIM_PROGRAM_HLO_INTERNAL_COLLECTIVE_DETAILS_H

#include "sim/program/hlo/internal/parser.h"

bool collective_details_read(struct parser *parser, const struct opcode_info *info,
                             struct hlo_instruction *it);

/* A send between devices is a permute, which the receive on its channel waits for. */
bool transfer_details_read(struct parser *parser, struct hlo_instruction *it);

#endif
