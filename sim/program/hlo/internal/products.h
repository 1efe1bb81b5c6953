/* Dots and convolutions as the matrix products that they amount to. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_PRODUCTS_H
#define SIM_PROGRAM_HLO_INTERNAL_PRODUCTS_H

#include "sim/program/hlo/internal/attributes.h"
#include "sim/program/hlo/internal/module.h"

/* Fills the instruction's `product`. False if its attributes do not fit its operands. */
bool product_read(const struct hlo_module *module, const struct attributes *attributes,
                  struct hlo_instruction *it);

/* What operands of these types multiply as. */
enum dtype product_dtype(struct element_type left, struct element_type right);

#endif
