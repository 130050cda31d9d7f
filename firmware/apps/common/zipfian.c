/* As in YCSB, a rank is drawn among 10^10 with theta = 0.99 by Gray's approximation, and hashed to a key. Its exponent,
 * 1 / (1 - theta), is then a whole number, so fractions of 2^64 are all the arithmetic that it needs. */
#include "firmware/apps/common/zipfian.h"

#include "firmware/apps/common/random.h"

#define RANKS 10000000000
#define ZETA_OF_RANKS 26.46902820178302      /* the sum of i^-theta */
#define ZETA_OF_TWO 1.5034777750283594       /* its first two terms */
#define ROOT_OF_TWO_RANKS 0.7998532245223713 /* (2 / RANKS)^(1 - theta) */
#define FRACTION(real) ((uint64_t)(0x1p64 * (real)))

enum { EXPONENT = 100 };

static const uint64_t first_share = FRACTION(1 / ZETA_OF_RANKS);
static const uint64_t first_two_shares = FRACTION(ZETA_OF_TWO / ZETA_OF_RANKS);
static const uint64_t eta = FRACTION((1 - ROOT_OF_TWO_RANKS) / (1 - ZETA_OF_TWO / ZETA_OF_RANKS));

/* The complement of a fraction is one minus it, to the last place. */
static uint64_t rank(uint64_t uniform) {
    if (uniform < first_two_shares)
        return uniform >= first_share;
    uint64_t base = ~multiply_high(eta, ~uniform), power = UINT64_MAX;
    for (unsigned exponent = EXPONENT; exponent > 0; exponent /= 2) {
        if (exponent % 2)
            power = multiply_high(power, base);
        base = multiply_high(base, base);
    }
    return multiply_high(power, RANKS);
}

uint64_t scrambled_zipfian(uint64_t random, uint64_t count) {
    return multiply_high(hash_word(rank(random)), count);
}
