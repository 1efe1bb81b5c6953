#include "sim/program/base/program_format.h"

#include <stdlib.h>

void text_list_release(struct text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void program_summary_release(struct program_summary *summary)
{
    text_list_release(&summary->unknown_kernels);
    text_list_release(&summary->corrections);
    text_list_release(&summary->files);
    *summary = (struct program_summary){0};
}
