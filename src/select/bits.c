#include "select/bits.h"

int podsim_bits_list(const uint64_t *bits, int end, int most, int *chips)
{
    int count = 0;
    for (int first = 0; first < end && count < most; first += WORD_BITS) {
        for (uint64_t rest = *bits++; rest && count < most;) {
            int start;
            int length = bits_take_run(&rest, &start);
            length = length < most - count ? length : most - count;
            for (int i = 0; i < length; i++)
                chips[count + i] = first + start + i;
            count += length;
        }
    }
    return count;
}
