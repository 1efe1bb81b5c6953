/* A user's benchmarks of a server. docs/serving-validation.md lists their columns. */
#ifndef ANALYSIS_CALIBRATION_BENCHMARK_H
#define ANALYSIS_CALIBRATION_BENCHMARK_H

#include "analysis/calibration/row_table.h"

extern const struct table_format serving_table;

/* Whether what is ahead is a benchmark of a server, and not of collectives. */
bool is_benchmark(const struct text_file *file);

/* Adds the rows of a table, or the results that `vllm bench serve` or SGLang's bench_serving wrote.
 * A failure is left in the file. */
void benchmark_read(struct text_file *file, const char *path, struct benchmark *out);

#endif
