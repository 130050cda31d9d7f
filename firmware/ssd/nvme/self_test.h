/* Device Self-test (5.8 and 8.11), which reads the flash in the background. It needs no key, so it runs on a locked
 * drive too. */
#pragma once

#include "firmware/ssd/nvme/logs.h"

enum self_test_outcome {
    SELF_TEST_PASSED = 0,
    SELF_TEST_ABORTED_BY_HOST = 1,
    SELF_TEST_ABORTED_BY_RESET = 2,
    SELF_TEST_NAMESPACE_REMOVED = 3,
    SELF_TEST_ABORTED_BY_FORMAT = 4,
    SELF_TEST_SEGMENT_FAILED = 7,
    SELF_TEST_ABORTED_BY_SANITIZE = 9,
    SELF_TEST_NO_RESULT = 0xf,
};

enum nvme_status self_test_command(struct command* command);
extern const struct log_page self_test_log;

/* Ends the test that is under way, if there is one. It does not wait. */
void self_test_abort(enum self_test_outcome why);
/* A controller reset ends a short test, and not an extended one. */
void self_test_reset(void);
/* After mounting: a loss of power counts as a reset, and an extended test begins again. */
void self_test_start(void);

/* How long an extended test of a full drive may take. */
uint32_t self_test_minutes(void);
