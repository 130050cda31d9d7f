/* What joins the kernel's own calls to glibc. */
#include "firmware/apps/user/call.h"

#include <stdio.h>
#include <stdlib.h>

void console_flush(void) {
    fflush(stdout);
}

/* So that a program which knows nothing of passphrases can use encrypted files, even in its own constructors. */
__attribute__((constructor(101))) static void present_passphrase(void) {
    const char* passphrase = getenv("COFFER_PASSPHRASE");
    const int error = passphrase ? sys_passphrase(passphrase) : 0;
    if (error) {
        fprintf(stderr, "COFFER_PASSPHRASE: %s\n", sys_error_text(error));
        exit(EXIT_FAILURE);
    }
}
