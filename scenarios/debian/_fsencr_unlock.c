/* unlock FOLDER: adds a fixed fscrypt key, and encrypts the folder with it if that is new. The fscrypt tool makes the
 * same two calls, but takes a fifth of a cut's time to start. */
#include <err.h>
#include <fcntl.h>
#include <linux/fscrypt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

int main(int count, char** words) {
    if (count != 2)
        errx(2, "usage: unlock FOLDER");
    const int is_new = mkdir(words[1], 0700) == 0, folder = open(words[1], O_RDONLY);
    struct fscrypt_add_key_arg* key = calloc(1, sizeof *key + FSCRYPT_MAX_KEY_SIZE);
    key->key_spec.type = FSCRYPT_KEY_SPEC_TYPE_IDENTIFIER;
    key->raw_size = FSCRYPT_MAX_KEY_SIZE;
    memset(key->raw, 'k', key->raw_size);
    if (ioctl(folder, FS_IOC_ADD_ENCRYPTION_KEY, key) != 0)
        err(1, "adding the key");
    struct fscrypt_policy_v2 policy = {.version = FSCRYPT_POLICY_V2,
                                       .contents_encryption_mode = FSCRYPT_MODE_AES_256_XTS,
                                       .filenames_encryption_mode = FSCRYPT_MODE_AES_256_CTS};
    memcpy(policy.master_key_identifier, key->key_spec.u.identifier, FSCRYPT_KEY_IDENTIFIER_SIZE);
    free(key);
    if (is_new && ioctl(folder, FS_IOC_SET_ENCRYPTION_POLICY, &policy) != 0)
        err(1, "setting the policy");
    return 0;
}
