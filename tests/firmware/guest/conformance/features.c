/* Get Features and Set Features (NVM Express 1.4, 5.21 and 7.8). */
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

#define SAVE (1U << NVME_SAVE_SHIFT)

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

TEST("a feature of the controller cannot be set for a namespace") {
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 1, NVME_FEATURE_EVENTS, 0), NVME_FEATURE_NOT_NAMESPACE_SPECIFIC);
    CHECK_EQUAL(try_to(NVME_SET_FEATURES, 1000, NVME_FEATURE_EVENTS, 0), NVME_INVALID_NAMESPACE);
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

static uint32_t selected(uint8_t feature, enum nvme_feature_select select) {
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 2, select << NVME_SELECT_SHIFT | feature, 0), NVME_SUCCESS);
    return last.result;
}

TEST("a saved value is what a reset restores, and Select tells it from the current one and the default") {
    static const uint8_t features[] = {NVME_FEATURE_COALESCING, NVME_FEATURE_ERROR_RECOVERY};
    for (uint32_t index = 0; index < COUNT(features); ++index) {
        const uint8_t feature = features[index];
        CHECK_EQUAL(try_to(NVME_SET_FEATURES, NVME_ALL_NAMESPACES, SAVE | feature, 5), NVME_SUCCESS);
        CHECK_EQUAL(selected(feature, NVME_SELECT_CURRENT), 5);
        CHECK_EQUAL(try_to(NVME_SET_FEATURES, NVME_ALL_NAMESPACES, feature, 6), NVME_SUCCESS);
        CHECK(selected(feature, NVME_SELECT_CURRENT) == 6 && selected(feature, NVME_SELECT_SAVED) == 5 &&
              selected(feature, NVME_SELECT_DEFAULT) == 0);
        disable();
        enable();
        CHECK_EQUAL(selected(feature, NVME_SELECT_CURRENT), 5);
        CHECK_EQUAL(try_to(NVME_SET_FEATURES, NVME_ALL_NAMESPACES, SAVE | feature, 0), NVME_SUCCESS);
    }
    CHECK_EQUAL(try_to(NVME_GET_FEATURES, 0, 4 << NVME_SELECT_SHIFT | NVME_FEATURE_EVENTS, 0), NVME_INVALID_FIELD);
}

TEST("the log of features and their capabilities say which exist, their scope, and which can be saved") {
    enum { SAVEABLE = 1, PER_NAMESPACE = 2, CHANGEABLE = 4 };
    static uint32_t log[256];
    memcpy(log, read_log(NVME_LOG_FEATURES, sizeof log), sizeof log);
    for (uint32_t id = 0; id < COUNT(log); ++id) {
        CHECK_EQUAL(try_to(NVME_GET_FEATURES, 1, id, 0), log[id] & 1 ? NVME_SUCCESS : NVME_INVALID_FIELD);
        if (log[id] == 0)
            continue;
        const bool saveable = id != NVME_FEATURE_QUEUES && id != NVME_FEATURE_TIMESTAMP;
        CHECK_EQUAL(selected(id, NVME_SELECT_CAPABILITIES),
                    CHANGEABLE | (saveable ? SAVEABLE : 0) | (log[id] & NVME_SCOPE_NAMESPACE ? PER_NAMESPACE : 0));
        if (!saveable)
            CHECK_EQUAL(try_to(NVME_SET_FEATURES, 0, SAVE | id, 0), NVME_FEATURE_NOT_SAVEABLE);
    }
}

TEST("the timestamp counts milliseconds from what the host has set, and from zero after a reset") {
    const uint64_t date = 1700000000000, set_by_host = 1UL << 49;
    uint64_t* timestamp = (uint64_t*)data;
    *timestamp = date;
    set_feature(NVME_FEATURE_TIMESTAMP, 0);
    sleep_ticks(50 * MILLISECOND);
    get_feature(NVME_FEATURE_TIMESTAMP, 0);
    CHECK(*timestamp - (set_by_host + date + 49) <= 2);
    disable();
    enable();
    get_feature(NVME_FEATURE_TIMESTAMP, 0);
    CHECK(*timestamp < 10);
}
