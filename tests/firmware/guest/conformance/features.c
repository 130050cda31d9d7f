/* Get Features and Set Features (NVM Express 1.4, 5.21 and 7.8). */
#include "tests/firmware/guest/bare_host.h"

static enum nvme_status try_to(uint8_t opcode, uint32_t nsid, uint32_t cdw10, uint32_t cdw11) {
    return run(ADMIN, COMMAND(opcode, .nsid = nsid, .cdw10 = cdw10, .cdw11 = cdw11));
}

TEST("each feature keeps what it was set to, until a reset") {
    static const struct {
        uint8_t feature;
        uint32_t selector, value;
    } settings[] = {
        {NVME_FEATURE_TEMPERATURE, 0, 350}, {NVME_FEATURE_TEMPERATURE, 1 << 20, 250},
        {NVME_FEATURE_EVENTS, 0, 0x0b},     {NVME_FEATURE_ARBITRATION, 0, 0x03020105},
        {NVME_FEATURE_POWER, 0, 1 << 5},    {NVME_FEATURE_COALESCING, 0, 0x0a04},
        {NVME_FEATURE_VECTOR, 3, 1 << 16},  {NVME_FEATURE_ATOMICITY, 0, 1},
    };
    uint32_t defaults[COUNT(settings)];
    for (uint32_t index = 0; index < COUNT(settings); ++index) {
        defaults[index] = get_feature(settings[index].feature, settings[index].selector);
        set_feature(settings[index].feature, settings[index].selector | settings[index].value);
    }
    for (uint32_t index = 0; index < COUNT(settings); ++index)
        CHECK_EQUAL(get_feature(settings[index].feature, settings[index].selector) & ~settings[index].selector,
                    settings[index].value);
    disable();
    enable();
    for (uint32_t index = 0; index < COUNT(settings); ++index)
        CHECK_EQUAL(get_feature(settings[index].feature, settings[index].selector), defaults[index]);
}

TEST("the number of queues is set only before any exists") {
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_QUEUES, 0), NVME_COMMAND_SEQUENCE_ERROR);
    disable();
    configure(ENABLED);
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_READY);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_QUEUES, 0xffff), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_QUEUES, 0xffff0000), NVME_INVALID_FIELD);
    set_feature(NVME_FEATURE_QUEUES, 0x00030003);
    const uint32_t granted = last.result;
    CHECK((granted & 0xffff) >= 3 && granted >> 16 >= 3);
    CHECK_EQUAL(get_feature(NVME_FEATURE_QUEUES, 0), granted);
}

TEST("error recovery is set for one namespace or all, and read for one") {
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, NVME_ALL_NAMESPACES, NVME_FEATURE_ERROR_RECOVERY, 7), NVME_SUCCESS);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 2, NVME_FEATURE_ERROR_RECOVERY, 9), NVME_SUCCESS);
    for (uint32_t nsid = 1; nsid <= 3; ++nsid) {
        CHECK_EQUAL(try_to(NVME_GET_FEATURES, nsid, NVME_FEATURE_ERROR_RECOVERY, 0), NVME_SUCCESS);
        CHECK_EQUAL(last.result, nsid == 2 ? 9 : 7);
    }
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 0, NVME_FEATURE_ERROR_RECOVERY, 0), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, NVME_ALL_NAMESPACES, NVME_FEATURE_ERROR_RECOVERY, 0), NVME_INVALID_NAMESPACE);
}

TEST("a feature of the controller cannot be set for a namespace, or saved") {
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 1, NVME_FEATURE_EVENTS, 0), NVME_FEATURE_NOT_NAMESPACE_SPECIFIC);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 1000, NVME_FEATURE_EVENTS, 0), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, 1U << 31 | NVME_FEATURE_EVENTS, 0), NVME_FEATURE_NOT_SAVEABLE);
}

TEST("a feature, vector, threshold, sensor or power state that does not exist is an invalid field") {
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 0, 0x7f, 0), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, 0x7f, 0), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 0, NVME_FEATURE_VECTOR, 1000), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_TEMPERATURE, 2 << 20), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_TEMPERATURE, 1 << 16), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 0, NVME_FEATURE_TEMPERATURE, 0xf << 16), NVME_INVALID_FIELD);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, NVME_FEATURE_POWER, 1), NVME_INVALID_FIELD);
}
