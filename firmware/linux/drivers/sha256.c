/* SHA-256 by the scalar instructions of Zknh, for the HMAC of dm-crypt over dm-integrity. */
#include <asm/cpufeature.h>
#include <crypto/internal/hash.h>
#include <crypto/sha256_base.h>
#include <linux/module.h>

enum { PRIORITY = 200, ROUNDS = 64, WINDOW = 16 };

/* FIPS 180-4, 4.2.2: the first 32 bits of the fractions of the cube roots of the first 64 primes. */
static const u32 constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#define APPLY(instruction, word)                                                                                       \
    ({                                                                                                                 \
        u32 result;                                                                                                    \
        asm(".option push\n.option arch, +zknh\n" instruction " %0, %1\n.option pop" : "=r"(result) : "r"(word));      \
        result;                                                                                                        \
    })

/* The names are those of FIPS 180-4, 6.2.2. Unrolled, the eight variables turn without a move. */
static void compress(u32 state[8], const u8* block) {
    u32 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    u32 w[WINDOW];
#pragma GCC unroll 64
    for (int t = 0; t < ROUNDS; ++t) {
        if (t < WINDOW)
            w[t] = get_unaligned_be32(block + t * sizeof(u32));
        else
            w[t % WINDOW] += APPLY("sha256sig1", w[(t - 2) % WINDOW]) + w[(t - 7) % WINDOW] +
                             APPLY("sha256sig0", w[(t - 15) % WINDOW]);
        const u32 t1 = h + APPLY("sha256sum1", e) + (g ^ (e & (f ^ g))) + constants[t] + w[t % WINDOW];
        const u32 t2 = APPLY("sha256sum0", a) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void compress_blocks(struct sha256_state* hash, const u8* data, int blocks) {
    for (; blocks > 0; --blocks, data += SHA256_BLOCK_SIZE)
        compress(hash->state, data);
}

static int update(struct shash_desc* hash, const u8* data, unsigned int size) {
    return sha256_base_do_update(hash, data, size, compress_blocks);
}

static int final(struct shash_desc* hash, u8* digest) {
    sha256_base_do_finalize(hash, compress_blocks);
    return sha256_base_finish(hash, digest);
}

static struct shash_alg algorithm = {
    .base = {.cra_name = "sha256",
             .cra_driver_name = "sha256-riscv64-zkn",
             .cra_priority = PRIORITY,
             .cra_blocksize = SHA256_BLOCK_SIZE},
    .digestsize = SHA256_DIGEST_SIZE,
    .descsize = sizeof(struct sha256_state),
    .init = sha256_base_init,
    .update = update,
    .final = final,
};

/* The manual gives this name, for initcall_blacklist. */
static int __init zkn_sha256_init(void) {
    return riscv_isa_extension_available(NULL, ZKNH) ? crypto_register_shash(&algorithm) : -ENODEV;
}
module_init(zkn_sha256_init);
