/* UTF-16, in which PowerShell and spreadsheets save text. */
#ifndef SUPPORT_UTF16_H
#define SUPPORT_UTF16_H

#include <stddef.h>
#include <stdint.h>

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT_CHARACTER = 0xfffd };

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };

/* By the byte-order mark, or else by the zero byte of a first character in ASCII. */
enum encoding encoding_of(const char *bytes, size_t length);

/* Stores the character that starts `bytes`, and returns its length. Half a surrogate pair is stored
 * as it is, and an odd last byte as 0. */
size_t utf16_decode(const char *bytes, size_t length, enum encoding encoding, uint32_t *code);

#endif
