/* AES and XTS-AES by the scalar instructions of Zkne and Zknd. Linux 6.12 itself uses only the vector ones. */
#include <asm/cpufeature.h>
#include <crypto/aes.h>
#include <crypto/internal/skcipher.h>
#include <crypto/scatterwalk.h>
#include <crypto/xts.h>
#include <linux/module.h>

/* Above the generic code and the modes that are made of these ciphers, and below the vector drivers. */
enum { CIPHER_PRIORITY = 200, XTS_PRIORITY = 250 };

/* The kernel's unaligned accesses are as fast as others here, and the compiler would split a packed one into bytes. */
struct block {
    u64 low, high;
} __attribute__((may_alias));

struct xts_keys {
    struct crypto_aes_ctx data __aligned(8), tweak __aligned(8);
};

/* One half of the state after a round, but for its key. */
#define HALF(instruction, own, other)                                                                                  \
    ({                                                                                                                 \
        u64 half;                                                                                                      \
        asm(".option push\n.option arch, +zkne, +zknd\n" instruction " %0, %1, %2\n.option pop"                        \
            : "=r"(half)                                                                                               \
            : "r"(own), "r"(other));                                                                                   \
        half;                                                                                                          \
    })
#define ROUND(instruction, state)                                                                                      \
    ((struct block){HALF(instruction, (state).low, (state).high), HALF(instruction, (state).high, (state).low)})

static __always_inline struct block add(struct block one, struct block other) {
    return (struct block){one.low ^ other.low, one.high ^ other.high};
}

/* aes_expandkey gives the keys of FIPS 197's equivalent inverse cipher, which is what aes64dsm needs. */
static __always_inline struct block transform(const struct crypto_aes_ctx* keys, bool encrypts, struct block state) {
    const struct block* key = (const struct block*)(encrypts ? keys->key_enc : keys->key_dec);
    const struct block* last = key + 6 + keys->key_length / 4;
    state = add(state, *key++);
#pragma GCC unroll 9
    for (int round = 0; round < 9; ++round)
        state = add(encrypts ? ROUND("aes64esm", state) : ROUND("aes64dsm", state), *key++);
    while (key < last)
        state = add(encrypts ? ROUND("aes64esm", state) : ROUND("aes64dsm", state), *key++);
    return add(encrypts ? ROUND("aes64es", state) : ROUND("aes64ds", state), *key);
}

static int set_cipher_key(struct crypto_tfm* cipher, const u8* key, unsigned int size) {
    return aes_expandkey(crypto_tfm_ctx(cipher), key, size);
}

static void encrypt_block(struct crypto_tfm* cipher, u8* to, const u8* from) {
    *(struct block*)to = transform(crypto_tfm_ctx(cipher), true, *(const struct block*)from);
}

static void decrypt_block(struct crypto_tfm* cipher, u8* to, const u8* from) {
    *(struct block*)to = transform(crypto_tfm_ctx(cipher), false, *(const struct block*)from);
}

static int set_xts_key(struct crypto_skcipher* cipher, const u8* key, unsigned int size) {
    struct xts_keys* keys = crypto_skcipher_ctx(cipher);
    return xts_verify_key(cipher, key, size)
               ?: aes_expandkey(&keys->data, key, size / 2) ?: aes_expandkey(&keys->tweak, key + size / 2, size / 2);
}

/* Multiplies by x, modulo x^128 + x^7 + x^2 + x + 1. */
static __always_inline struct block next_tweak(struct block tweak) {
    return (struct block){tweak.low << 1 ^ ((s64)tweak.high >> 63 & 0x87), tweak.high << 1 | tweak.low >> 63};
}

static __always_inline struct block xts_block(const struct xts_keys* keys, bool encrypts, struct block tweak,
                                              struct block data) {
    return add(transform(&keys->data, encrypts, add(data, tweak)), tweak);
}

/* Ciphertext stealing (IEEE 1619, 5.3.2 and 5.4.2), for the last whole block and the `tail` bytes after it. */
static void steal(struct skcipher_request* request, bool encrypts, struct block tweak, unsigned int tail) {
    const struct xts_keys* keys = crypto_skcipher_ctx(crypto_skcipher_reqtfm(request));
    const unsigned int size = AES_BLOCK_SIZE + tail, offset = request->cryptlen - size;
    struct block data[2];
    u8* bytes = (u8*)data;
    scatterwalk_map_and_copy(data, request->src, offset, size, false);
    data[0] = xts_block(keys, encrypts, encrypts ? tweak : next_tweak(tweak), data[0]);
    for (unsigned int index = 0; index < tail; ++index)
        swap(bytes[index], bytes[AES_BLOCK_SIZE + index]);
    data[0] = xts_block(keys, encrypts, encrypts ? next_tweak(tweak) : tweak, data[0]);
    scatterwalk_map_and_copy(data, request->dst, offset, size, true);
    memzero_explicit(data, sizeof data);
}

static __always_inline int xts(struct skcipher_request* request, bool encrypts) {
    const struct xts_keys* keys = crypto_skcipher_ctx(crypto_skcipher_reqtfm(request));
    const unsigned int size = request->cryptlen, tail = size % AES_BLOCK_SIZE;
    if (size < AES_BLOCK_SIZE)
        return -EINVAL;
    struct block tweak = transform(&keys->tweak, true, *(const struct block*)request->iv);
    struct skcipher_walk walk;
    request->cryptlen -= tail ? AES_BLOCK_SIZE + tail : 0;
    int error = skcipher_walk_virt(&walk, request, false);
    while (walk.nbytes > 0) {
        const struct block* from = walk.src.virt.addr;
        struct block* to = walk.dst.virt.addr;
        for (const struct block* end = from + walk.nbytes / AES_BLOCK_SIZE; from < end; tweak = next_tweak(tweak))
            *to++ = xts_block(keys, encrypts, tweak, *from++);
        error = skcipher_walk_done(&walk, walk.nbytes % AES_BLOCK_SIZE);
    }
    request->cryptlen = size;
    if (tail && !error)
        steal(request, encrypts, tweak, tail);
    return error;
}

static int encrypt_xts(struct skcipher_request* request) {
    return xts(request, true);
}

static int decrypt_xts(struct skcipher_request* request) {
    return xts(request, false);
}

static struct crypto_alg cipher = {
    .cra_name = "aes",
    .cra_driver_name = "aes-riscv64-zkn",
    .cra_priority = CIPHER_PRIORITY,
    .cra_flags = CRYPTO_ALG_TYPE_CIPHER,
    .cra_blocksize = AES_BLOCK_SIZE,
    .cra_ctxsize = sizeof(struct crypto_aes_ctx),
    .cra_cipher = {.cia_min_keysize = AES_MIN_KEY_SIZE,
                   .cia_max_keysize = AES_MAX_KEY_SIZE,
                   .cia_setkey = set_cipher_key,
                   .cia_encrypt = encrypt_block,
                   .cia_decrypt = decrypt_block},
};

static struct skcipher_alg xts_mode = {
    .base = {.cra_name = "xts(aes)",
             .cra_driver_name = "xts-aes-riscv64-zkn",
             .cra_priority = XTS_PRIORITY,
             .cra_blocksize = AES_BLOCK_SIZE,
             .cra_ctxsize = sizeof(struct xts_keys)},
    .min_keysize = 2 * AES_MIN_KEY_SIZE,
    .max_keysize = 2 * AES_MAX_KEY_SIZE,
    .ivsize = AES_BLOCK_SIZE,
    .setkey = set_xts_key,
    .encrypt = encrypt_xts,
    .decrypt = decrypt_xts,
};

/* The manual gives this name, for initcall_blacklist. */
static int __init zkn_aes_init(void) {
    if (!riscv_isa_extension_available(NULL, ZKNE) || !riscv_isa_extension_available(NULL, ZKND))
        return -ENODEV;
    return crypto_register_alg(&cipher) ?: crypto_register_skcipher(&xts_mode);
}
module_init(zkn_aes_init);
