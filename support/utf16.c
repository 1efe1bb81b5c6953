#include "support/utf16.h"

static uint32_t unit_at(const char *bytes, enum encoding encoding)
{
    uint32_t first = (unsigned char)bytes[0];
    uint32_t second = (unsigned char)bytes[1];
    return encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

enum encoding encoding_of(const char *bytes, size_t length)
{
    for (enum encoding encoding = UTF16_LITTLE; length >= 2 && encoding <= UTF16_BIG; encoding++) {
        uint32_t first = unit_at(bytes, encoding);
        if (first == BYTE_ORDER_MARK || (first > 0 && first < 0x80))
            return encoding;
    }
    return UTF8;
}

size_t utf16_decode(const char *bytes, size_t length, enum encoding encoding, uint32_t *code)
{
    *code = length >= 2 ? unit_at(bytes, encoding) : 0;
    uint32_t next = length >= 4 ? unit_at(bytes + 2, encoding) : 0;
    if ((*code & 0xfc00) != 0xd800 || (next & 0xfc00) != 0xdc00)
        return length >= 2 ? 2 : 1;
    *code = 0x10000 + ((*code & 0x3ff) << 10 | (next & 0x3ff));
    return 4;
}
