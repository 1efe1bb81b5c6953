#include "sim/program/base/program_format.h"

#include <stdlib.h>

static void release_texts(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void program_summary_release(struct program_summary *summary)
{
    release_texts(&summary->unknown_kernels);
    release_texts(&summary->corrections);
    release_texts(&summary->files);
    *summary = (struct program_summary){0};
}
