#include "analysis/report/page/text_ref.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BYTES = 1024,
    MAX_DIGITS = 9,
    LEAST_BYTES = sizeof "[\"…\",\"\"],",
};

/* Stands where the number was. UTF-8 never has this byte. */
static const char slot = '\xff';

/* In whole words, which is several times as quick as GLib's check. */
static size_t ascii_length(const char *text, size_t length)
{
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    return done;
}

/* Replaces bad UTF-8 as the log does, so that a run and its log give one page. */
static size_t copy_valid(char out[MAX_BYTES], const char *text)
{
    size_t length = strlen(text);
    if (length < MAX_BYTES / 2 && g_utf8_validate(text + ascii_length(text, length), -1, NULL)) {
        memcpy(out, text, length + 1);
        return length;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    length = 0;
    while (valid[length] && length + sizeof(gunichar) < MAX_BYTES)
        length = g_utf8_next_char(valid + length) - valid;
    g_strlcpy(out, valid, length + 1);
    return length;
}

struct text_ref text_ref_of(struct string_table *templates, const char *text)
{
    if (!text || !*text)
        return (struct text_ref){0};
    char own[MAX_BYTES];
    size_t length = copy_valid(own, text);
    size_t end = length;
    while (end > 0 && !g_ascii_isdigit(own[end - 1]))
        end--;
    if (end == 0)
        return (struct text_ref){string_table_add(templates, own, length), -1};

    size_t start = end - 1;
    while (start > 0 && end - start < MAX_DIGITS && g_ascii_isdigit(own[start - 1]))
        start--;
    while (own[start] == '0' && start + 1 < end)
        start++;
    int number = 0;
    for (size_t i = start; i < end; i++)
        number = 10 * number + (own[i] - '0');
    own[start] = slot;
    memmove(own + start + 1, own + end, length - end);
    return (struct text_ref){string_table_add(templates, own, start + 1 + length - end), number};
}

char *text_ref_expand(const struct string_table *templates, struct text_ref ref)
{
    const char *text =
        ref.template_id > 0 ? string_table_entry(templates, ref.template_id)->text : "";
    const char *at = strchr(text, slot);
    return at ? format_text("%.*s%d%s", (int)(at - text), text, ref.number, at + 1)
              : duplicate_text(text);
}

void pack_text_ref(struct packed *packed, const struct string_table *templates, struct text_ref ref)
{
    pack_whole(packed, string_table_number(templates, ref.template_id));
    if (ref.template_id > 0 && ref.number >= 0)
        pack_whole(packed, ref.number);
}

size_t text_ref_use(const struct string_table *templates, struct text_ref ref)
{
    return ref.template_id > 0 && string_table_entry(templates, ref.template_id)->uses++ == 0
               ? LEAST_BYTES
               : 0;
}

/* As the page's JSON spells it. */
static size_t width_of(char byte)
{
    if (byte == '<' || (unsigned char)byte < ' ')
        return sizeof "\\u003c" - 1;
    return byte == '"' || byte == '\\' ? 2 : byte != slot;
}

/* On the page, which has none of a template that is not used. */
static size_t bytes_of(const struct string_entry *entry)
{
    size_t bytes = 0;
    for (size_t i = 0; entry->uses > 0 && i < entry->length; i++)
        bytes += width_of(entry->text[i]);
    return bytes;
}

size_t templates_extra_bytes(const struct string_table *templates)
{
    size_t bytes = 0;
    for (size_t i = 0; i < templates->entries.count; i++)
        bytes += bytes_of(templates->entries.items[i]);
    return bytes;
}

/* The most bytes that a template may have for each of its uses. */
static size_t find_allowance(const struct string_table *templates, size_t most_bytes)
{
    size_t count = templates->entries.count;
    g_autofree size_t *bytes = allocate(count, sizeof *bytes);
    for (size_t i = 0; i < count; i++)
        bytes[i] = bytes_of(templates->entries.items[i]);
    size_t allowance = 0;
    for (size_t step = (size_t)4 * MAX_BYTES; step > 0; step /= 2) {
        size_t total = 0;
        for (size_t i = 0; i < count; i++) {
            size_t most = (allowance + step) * templates->entries.items[i]->uses;
            total += MIN(bytes[i], most) + (most > 0 ? LEAST_BYTES : 0);
        }
        allowance += total <= most_bytes ? step : 0;
    }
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
    g_autofree char *end = duplicate_text(text + tail);
    return stpcpy(stpcpy(text + head, gap), end) - text;
}

/* A text, or the texts before and after the number. */
static json_t *template_json(const char *text, size_t length)
{
    const char *at = memchr(text, slot, length);
    if (!at)
        return checked(json_stringn(text, length));
    size_t before = at - text;
    return checked(json_pack("[s%, s%]", text, before, at + 1, length - before - 1));
}

json_t *templates_json(const struct string_table *templates, size_t most_bytes, size_t *shortened)
{
    size_t allowance = find_allowance(templates, most_bytes);
    json_t *list = checked(json_array());
    for (size_t i = 0; i < templates->entries.count; i++) {
        const struct string_entry *entry = templates->entries.items[i];
        if (entry->uses == 0)
            continue;
        char text[MAX_BYTES + sizeof "…"];
        size_t length = entry->length;
        memcpy(text, entry->text, length + 1);
        if (bytes_of(entry) > allowance * entry->uses) {
            length = shorten(text, length, allowance * entry->uses);
            ++*shortened;
        }
        json_array_append_new(list, template_json(text, length));
    }
    return list;
}
