#include "analysis/report/page/phrases.h"

#include "support/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BYTES = 1024,
    MAX_DIGITS = 9,
    LEAST_BYTES = sizeof "[\"…\",\"\"],",
};

/* Stands where the number was. UTF-8 never has this byte. */
static const char slot = '\xff';

/* Mends bad UTF-8 as the log does, so that a run and its log give one page. */
static size_t copy_valid(char out[MAX_BYTES], const char *text)
{
    size_t length = 0;
    while (*text && length + UTF8_MAX_BYTES < MAX_BYTES) {
        uint32_t code = (unsigned char)*text;
        size_t bytes = code < 0x80 ? 1 : utf8_decode(text, &code);
        length += utf8_encode(bytes > 0 ? code : 0xfffd, out + length);
        text += bytes > 0 ? bytes : 1;
    }
    out[length] = '\0';
    return length;
}

struct phrase phrase_of(struct pool *wordings, const char *text)
{
    if (!text || !*text)
        return (struct phrase){0};
    char own[MAX_BYTES];
    size_t length = copy_valid(own, text);
    size_t end = length;
    while (end > 0 && !isdigit((unsigned char)own[end - 1]))
        end--;
    if (end == 0)
        return (struct phrase){pool_add(wordings, own, length), -1};

    size_t start = end - 1;
    while (start > 0 && end - start < MAX_DIGITS && isdigit((unsigned char)own[start - 1]))
        start--;
    while (own[start] == '0' && start + 1 < end)
        start++;
    int number = (int)strtol(own + start, NULL, 10);
    own[start] = slot;
    memmove(own + start + 1, own + end, length - end);
    return (struct phrase){pool_add(wordings, own, start + 1 + length - end), number};
}

char *phrase_text(const struct pool *wordings, struct phrase phrase)
{
    const char *text = phrase.wording > 0 ? pool_entry(wordings, phrase.wording)->text : "";
    const char *at = strchr(text, slot);
    return at ? format_text("%.*s%d%s", (int)(at - text), text, phrase.number, at + 1)
              : duplicate_text(text);
}

void pack_phrase(struct packed *packed, const struct pool *wordings, struct phrase phrase)
{
    pack_whole(packed, pool_number(wordings, phrase.wording));
    if (phrase.wording > 0 && phrase.number >= 0)
        pack_whole(packed, phrase.number);
}

size_t phrase_use(const struct pool *wordings, struct phrase phrase)
{
    return phrase.wording > 0 && pool_entry(wordings, phrase.wording)->uses++ == 0 ? LEAST_BYTES
                                                                                   : 0;
}

/* As the page's JSON spells it. */
static size_t width_of(char byte)
{
    if (byte == '<' || (unsigned char)byte < ' ')
        return sizeof "\\u003c" - 1;
    return byte == '"' || byte == '\\' ? 2 : byte != slot;
}

static size_t bytes_of(const struct pooled *wording)
{
    size_t bytes = 0;
    for (size_t i = 0; i < wording->length; i++)
        bytes += width_of(wording->text[i]);
    return bytes;
}

size_t wordings_extra_bytes(const struct pool *wordings)
{
    size_t bytes = 0;
    for (size_t i = 0; i < wordings->entries.count; i++)
        if (wordings->entries.items[i]->uses > 0)
            bytes += bytes_of(wordings->entries.items[i]);
    return bytes;
}

/* The most bytes that a wording may have for each of its uses. */
static size_t find_allowance(const struct pool *wordings, size_t most_bytes)
{
    size_t count = wordings->entries.count;
    size_t *bytes = allocate(count, sizeof *bytes);
    for (size_t i = 0; i < count; i++)
        bytes[i] = wordings->entries.items[i]->uses > 0 ? bytes_of(wordings->entries.items[i]) : 0;
    size_t allowance = 0;
    for (size_t step = (size_t)4 * MAX_BYTES; step > 0; step /= 2) {
        size_t total = 0;
        for (size_t i = 0; i < count; i++) {
            size_t most = (allowance + step) * wordings->entries.items[i]->uses;
            total += (bytes[i] < most ? bytes[i] : most) + (most > 0 ? LEAST_BYTES : 0);
        }
        allowance += total <= most_bytes ? step : 0;
    }
    free(bytes);
    return allowance;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Keeps both ends, since names tend to differ at one of them. Returns the new length. */
static size_t shorten(char *text, size_t length, size_t bytes)
{
    size_t head = 0;
    for (size_t left = bytes / 2; width_of(text[head]) <= left; head++)
        left -= width_of(text[head]);
    size_t tail = length;
    for (size_t left = bytes - bytes / 2; tail > head && width_of(text[tail - 1]) <= left; tail--)
        left -= width_of(text[tail - 1]);
    while (continues_character(text[head]))
        head--;
    while (continues_character(text[tail]))
        tail++;

    const char *gap = memchr(text + head, slot, tail - head) ? "…\xff" : "…";
    char *end = duplicate_text(text + tail);
    length = stpcpy(stpcpy(text + head, gap), end) - text;
    free(end);
    return length;
}

/* A text, or the texts before and after the number. */
static json_t *wording_json(const char *text, size_t length)
{
    const char *at = memchr(text, slot, length);
    if (!at)
        return checked(json_stringn(text, length));
    size_t before = at - text;
    return checked(json_pack("[s%, s%]", text, before, at + 1, length - before - 1));
}

json_t *wordings_json(const struct pool *wordings, size_t most_bytes, size_t *shortened)
{
    size_t allowance = find_allowance(wordings, most_bytes);
    json_t *list = checked(json_array());
    for (size_t i = 0; i < wordings->entries.count; i++) {
        const struct pooled *wording = wordings->entries.items[i];
        if (wording->uses == 0)
            continue;
        char text[MAX_BYTES + sizeof "…"];
        size_t length = wording->length;
        memcpy(text, wording->text, length + 1);
        if (bytes_of(wording) > allowance * wording->uses) {
            length = shorten(text, length, allowance * wording->uses);
            ++*shortened;
        }
        json_array_append_new(list, wording_json(text, length));
    }
    return list;
}
