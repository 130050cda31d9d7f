/* The objects of the two SPs, the methods that they have, and who may call those. */
#pragma once

#include "firmware/ssd/security/opal/password.h"

struct session {
    uint32_t number, host_number; /* both zero while there is none */
    uint64_t sp, authority;
    bool may_write;
    bool is_over;            /* a method has reverted its SP */
    struct wrapping_key key; /* of the authority's password */
};

struct call {
    uint64_t object, method;
    struct reader arguments;
};

/* Nothing is changed unless all the arguments are sound, and there are results only on success. */
enum opal_status method_invoke(struct session* session, struct call* call, struct writer* results);
