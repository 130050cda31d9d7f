/* Compares the kernel's drivers for the scalar instructions with its generic code, through AF_ALG. */
#include <err.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BLOCK = 16, DIGEST = 32, LONGEST = 9000 };

static unsigned char key[64], iv[BLOCK], data[LONGEST];

static long must(long result, const char* what) {
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static void randomise(unsigned char* bytes, size_t size) {
    while (size > 0)
        bytes[--size] = (unsigned char)random();
}

static int start(const char* type, const char* driver, socklen_t key_size) {
    struct sockaddr_alg address = {.salg_family = AF_ALG};
    snprintf((char*)address.salg_type, sizeof address.salg_type, "%s", type);
    snprintf((char*)address.salg_name, sizeof address.salg_name, "%s", driver);
    const int algorithm = (int)must(socket(AF_ALG, SOCK_SEQPACKET, 0), "socket");
    must(bind(algorithm, (struct sockaddr*)&address, sizeof address), driver);
    if (key_size > 0)
        must(setsockopt(algorithm, SOL_ALG, ALG_SET_KEY, key, key_size), "the key");
    const int operation = (int)must(accept(algorithm, NULL, NULL), "accept");
    close(algorithm);
    return operation;
}

static void cipher(const char* driver, socklen_t key_size, unsigned direction, size_t size, unsigned char* result) {
    const int operation = start("skcipher", driver, key_size);
    struct {
        struct cmsghdr direction_head;
        _Alignas(struct cmsghdr) unsigned direction;
        struct cmsghdr iv_head;
        unsigned iv_size;
        unsigned char iv[BLOCK];
    } control = {{CMSG_LEN(sizeof direction), SOL_ALG, ALG_SET_OP},
                 direction,
                 {CMSG_LEN(sizeof(unsigned) + BLOCK), SOL_ALG, ALG_SET_IV},
                 BLOCK,
                 {0}};
    memcpy(control.iv, iv, BLOCK);
    const struct msghdr message = {.msg_iov = &(struct iovec){data, size},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    must(sendmsg(operation, &message, 0), driver);
    if ((size_t)must(read(operation, result, size), driver) != size)
        errx(1, "%s gave too little", driver);
    close(operation);
}

static int compare_ciphers(const char* ours, const char* generic, socklen_t key_size, size_t size) {
    static unsigned char found[LONGEST + 1], expected[LONGEST];
    randomise(key, sizeof key);
    randomise(iv, sizeof iv);
    for (unsigned direction = ALG_OP_DECRYPT; direction <= ALG_OP_ENCRYPT; ++direction) {
        cipher(ours, key_size, direction, size, found + 1);
        cipher(generic, key_size, direction, size, expected);
        if (memcmp(found + 1, expected, size) != 0 || memcmp(data, expected, size) == 0)
            errx(1, "%s is wrong for %zu bytes, a key of %u and direction %u", ours, size, key_size, direction);
    }
    return 2;
}

static void hash(const char* driver, size_t size, unsigned char* digest) {
    const int operation = start("hash", driver, 0);
    must(send(operation, data + 1, size / 3, MSG_MORE), driver);
    must(send(operation, data + 1 + size / 3, size - size / 3, 0), driver);
    must(read(operation, digest, DIGEST), driver);
    close(operation);
}

int main(void) {
    static const size_t sizes[] = {16, 17, 31, 32, 47, 55, 56, 64, 512, 4096, 4097, 4111, LONGEST - 1};
    int compared = 0;
    randomise(data, sizeof data);
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; ++index, ++compared) {
        const size_t size = sizes[index];
        for (socklen_t key_size = 16; key_size <= 32; key_size += 8) {
            compared += compare_ciphers("xts-aes-riscv64-zkn", "xts(ecb(aes-generic))", 2 * key_size, size);
            compared += compare_ciphers("cbc(aes-riscv64-zkn)", "cbc(aes-generic)", key_size, size - size % BLOCK);
        }
        unsigned char found[DIGEST], expected[DIGEST];
        hash("sha256-riscv64-zkn", size, found);
        hash("sha256-generic", size, expected);
        if (memcmp(found, expected, DIGEST) != 0)
            errx(1, "SHA-256 is wrong for %zu bytes", size);
    }
    printf("%d results agree\n", compared);
    return 0;
}
