#include "sim/program/import.h"

#include "sim/graph/step.h"
#include "sim/program/chakra/chakra.h"
#include "sim/program/hlo/hlo_format.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

static const struct program_format *const formats[] = {&chakra_format, &hlo_format, NULL};

static const struct program_format *format_of(const char *path)
{
    const struct program_format *const *format = formats;
    while (*format && !(*format)->recognises(path))
        format++;
    return *format;
}

bool is_program_path(const char *path)
{
    return format_of(path);
}

static const char *why_no_program(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return "is a folder; name the HLO module in it, or the PREFIX of its files PREFIX.RANK.et";
    return access(path, R_OK) == 0
               ? "is neither an XLA HLO module in text, which begins with HloModule, nor a Chakra "
                 "trace, whose files are named PREFIX.RANK.et"
               : "there is no such file to read, and no Chakra trace has that prefix";
}

struct imported_program *program_import(const struct program_source *source,
                                        struct podsim_error *err)
{
    struct imported_program *program = allocate(1, sizeof *program);
    program->format = format_of(source->path);
    if (!program->format)
        podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(source->path).text,
                    why_no_program(source->path));
    else if (program->format->read(source, &program->summary, &program->content, err))
        return program;
    imported_program_destroy(program);
    return NULL;
}

void imported_program_destroy(struct imported_program *program)
{
    if (!program)
        return;
    table_release(&program->steps, step_destroy);
    if (program->content)
        program->format->destroy(program->content);
    program_summary_release(&program->summary);
    free(program);
}
