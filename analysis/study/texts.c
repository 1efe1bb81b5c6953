#include "analysis/study/texts.h"

#include "support/memory.h"

#include <stdlib.h>

char *texts_joined(const struct texts *texts)
{
    char *joined = duplicate_text("");
    for (size_t i = 0; i < texts->count; i++) {
        char *longer = format_text("%s%s%s", joined, i > 0 ? " " : "", texts->items[i]);
        free(joined);
        joined = longer;
    }
    return joined;
}

void texts_release(struct texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free((void *)texts->items);
    *texts = (struct texts){0};
}
