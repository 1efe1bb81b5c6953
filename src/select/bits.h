/* Sets of chips: bit c % 64 of word c / 64 stands for chip c. */
#ifndef PODSIM_SELECT_BITS_H
#define PODSIM_SELECT_BITS_H

#include <stdbool.h>
#include <stdint.h>

enum { WORD_BITS = 64 };

static inline int bits_words(int chips)
{
    return (chips + WORD_BITS - 1) / WORD_BITS;
}

static inline uint64_t bits_mask(int chip)
{
    return (uint64_t)1 << ((unsigned)chip % WORD_BITS);
}

static inline bool bits_has(const uint64_t *bits, int chip)
{
    return bits[(unsigned)chip / WORD_BITS] & bits_mask(chip);
}

static inline void bits_put(uint64_t *bits, int chip, bool value)
{
    if (value)
        bits[(unsigned)chip / WORD_BITS] |= bits_mask(chip);
    else
        bits[(unsigned)chip / WORD_BITS] &= ~bits_mask(chip);
}

/* The lowest `length` bits, from 1 to a word. */
static inline uint64_t bits_low(int length)
{
    return UINT64_MAX >> (WORD_BITS - length);
}

/* So many chips from `first` on, from 1 to a word of them, as the lowest bits. */
static inline uint64_t bits_get(const uint64_t *bits, int first, int length)
{
    /* The two words may be the same, which costs less than a branch that is hard to foresee. */
    uint64_t low = bits[(unsigned)first / WORD_BITS];
    uint64_t high = bits[(unsigned)(first + length - 1) / WORD_BITS];
    unsigned offset = (unsigned)first % WORD_BITS;
    return (low >> offset | high << -offset % WORD_BITS) & bits_low(length);
}

/* Whether `length` chips from `first` on are all members. */
static inline bool bits_all(const uint64_t *bits, int first, int length)
{
    while (length > 0) {
        int offset = (int)((unsigned)first % WORD_BITS);
        int here = length < WORD_BITS - offset ? length : WORD_BITS - offset;
        uint64_t mask = UINT64_MAX >> (WORD_BITS - here) << offset;
        if ((bits[(unsigned)first / WORD_BITS] & mask) != mask)
            return false;
        first += here;
        length -= here;
    }
    return true;
}

/* Without a processor flag, the compiler's own version is a library call. */
static inline int bits_in(uint64_t word)
{
    word -= (word >> 1) & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + ((word >> 2) & 0x3333333333333333U);
    return (int)((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}

/* How many of `length` chips from `first` on are members. */
static inline int bits_count(const uint64_t *bits, int first, int length)
{
    int count = 0;
    while (length > 0) {
        int offset = (int)((unsigned)first % WORD_BITS);
        int here = length < WORD_BITS - offset ? length : WORD_BITS - offset;
        count += bits_in(bits[(unsigned)first / WORD_BITS] >> offset << (WORD_BITS - here));
        first += here;
        length -= here;
    }
    return count;
}

/* The first member from `chip` on; `end` or more if there is none before that. */
static inline int bits_next(const uint64_t *bits, int chip, int end)
{
    if (chip >= end)
        return end;
    const uint64_t *word = bits + (unsigned)chip / WORD_BITS;
    uint64_t rest = *word >> (unsigned)chip % WORD_BITS;
    if (rest)
        return chip + __builtin_ctzll(rest);
    for (const uint64_t *last = bits + (unsigned)(end - 1) / WORD_BITS; word < last;)
        if (*++word)
            return (int)(word - bits) * WORD_BITS + __builtin_ctzll(*word);
    return end;
}

/* Strikes the lowest run of members from a word that has one. Stores its start, and returns its
 * length. */
static inline int bits_take_run(uint64_t *word, int *start)
{
    *start = __builtin_ctzll(*word);
    uint64_t carried = *word + bits_mask(*start); /* to just past the run */
    *word &= carried;
    return (carried ? __builtin_ctzll(carried) : WORD_BITS) - *start;
}

/* Lists the first members of `end` chips, up to `most`, and returns how many. */
int podsim_bits_list(const uint64_t *bits, int end, int most, int *chips);

#endif
