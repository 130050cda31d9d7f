#include "firmware/ssd/nvme/features.h"

#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/nvme/timestamp.h"
#include "firmware/ssd/nvme/vendor.h"

/* The values' places, here and in `struct saved_features`. Drives store them, so new ones go at the end. */
enum place {
    ARBITRATION,
    POWER,
    WRITE_CACHE,
    QUEUES,
    COALESCING,
    ATOMICITY,
    EVENTS,
    OVER_TEMPERATURE,
    UNDER_TEMPERATURE,
    ERROR_RECOVERY,
    VECTORS = ERROR_RECOVERY + SSD_MAX_NAMESPACES,
    PLACES = VECTORS + SSD_QUEUE_PAIRS,
};
static_assert(PLACES <= sizeof record.features.values / sizeof(uint32_t), "the saved features");

/* A bit for each place. */
typedef uint64_t place_set;

static uint32_t values[PLACES];

/* What Get Features reports as the supported capabilities. */
enum { SAVEABLE = 1 << 0, PER_NAMESPACE = 1 << 1, CHANGEABLE = 1 << 2, ORDINARY = SAVEABLE | CHANGEABLE };

static const struct feature {
    uint8_t capabilities; /* none if there is no such feature */
    uint8_t first_place;
    uint32_t writable; /* the bits that the host may set; the others echo what the command selected */
} features[] = {
    [NVME_FEATURE_ARBITRATION] = {ORDINARY, ARBITRATION, 0xffffff07},
    [NVME_FEATURE_POWER] = {ORDINARY, POWER, 0xe0},
    [NVME_FEATURE_TEMPERATURE] = {ORDINARY, OVER_TEMPERATURE, 0xffff},
    [NVME_FEATURE_ERROR_RECOVERY] = {ORDINARY | PER_NAMESPACE, ERROR_RECOVERY, 0xffff},
    [NVME_FEATURE_WRITE_CACHE] = {ORDINARY, WRITE_CACHE, 1},
    [NVME_FEATURE_QUEUES] = {CHANGEABLE, QUEUES, 0},
    [NVME_FEATURE_COALESCING] = {ORDINARY, COALESCING, 0xffff},
    [NVME_FEATURE_VECTOR] = {ORDINARY, VECTORS, 1 << 16},
    [NVME_FEATURE_ATOMICITY] = {ORDINARY, ATOMICITY, 1},
    [NVME_FEATURE_EVENTS] = {ORDINARY, EVENTS, 0xff},
    [NVME_FEATURE_TIMESTAMP] = {.capabilities = CHANGEABLE}, /* Its value is moved as data. */
};

static uint32_t capabilities_of(uint8_t id) {
    const struct vendor_feature* vendor = vendor_find_feature(id);
    if (vendor)
        return vendor->set ? CHANGEABLE : 0;
    if (id >= sizeof features / sizeof *features || (id == NVME_FEATURE_WRITE_CACHE && !has_volatile_buffer()))
        return 0;
    return features[id].capabilities;
}

static bool exists(uint8_t id) {
    return capabilities_of(id) != 0 || vendor_find_feature(id);
}

static place_set only(uint32_t place) {
    return (place_set)1 << place;
}

static uint32_t default_at(uint32_t place) {
    enum { MOST_QUEUES = SSD_QUEUE_PAIRS - 2 }; /* without the admin pair, and counted from zero */
    static const uint32_t defaults[VECTORS] = {[WRITE_CACHE] = 1,
                                               [QUEUES] = MOST_QUEUES << 16 | MOST_QUEUES,
                                               [OVER_TEMPERATURE] = TEMPERATURE_WARNING,
                                               [UNDER_TEMPERATURE] = 1 << 20};
    return place < VECTORS ? defaults[place] : place - VECTORS;
}

static uint32_t saved_at(uint32_t place) {
    return record.features.saved & only(place) ? record.features.values[place] : default_at(place);
}

void features_restore(void) {
    for (uint32_t place = 0; place < PLACES; ++place)
        values[place] = saved_at(place);
}

void features_reset(void) {
    features_restore();
    timestamp_reset();
    vendor_reset_features();
}

void features_forget_deleted(void) {
    for (uint32_t nsid = 1, place = ERROR_RECOVERY; nsid <= last_nsid(); ++nsid, ++place) {
        if (namespace_of(nsid)->state == NAMESPACE_UNALLOCATED) {
            record.features.saved &= ~only(place);
            values[place] = default_at(place);
        }
    }
}

static enum nvme_status select_namespaces(const struct nvme_command* entry, place_set* places) {
    const bool all = entry->opcode == NVME_SET_FEATURES && entry->nsid == NVME_ALL_NAMESPACES;
    *places = 0;
    for (uint32_t nsid = 1; nsid <= last_nsid(); ++nsid)
        if ((all || nsid == entry->nsid) && namespace_of(nsid)->state == NAMESPACE_ATTACHED)
            *places |= only(ERROR_RECOVERY + nsid - 1);
    return all ? NVME_SUCCESS : namespace_check(entry->nsid, NAMESPACE_ATTACHED);
}

/* Checks a command for a feature of the table, and finds the places that it is about. A Get has exactly one. */
static enum nvme_status select_places(const struct nvme_command* entry, place_set* places) {
    enum { ALL_SENSORS = 0xf };
    const uint8_t id = entry->cdw10;
    const uint32_t low = entry->cdw11 & 0xffff, high = entry->cdw11 >> 16, sensor = high & 0xf;
    const bool gets = entry->opcode == NVME_GET_FEATURES;
    uint32_t index = 0;
    bool valid = true;
    if (id == NVME_FEATURE_ERROR_RECOVERY) {
        const enum nvme_status status = select_namespaces(entry, places);
        return status == NVME_SUCCESS && !gets && high != 0 ? NVME_INVALID_FIELD : status;
    }
    if (id == NVME_FEATURE_POWER) {
        valid = gets || (low & 0x1f) == 0;
    } else if (id == NVME_FEATURE_TEMPERATURE) {
        index = high >> 4 & 3;
        valid = (sensor == 0 || (sensor == ALL_SENSORS && !gets)) && OVER_TEMPERATURE + index <= UNDER_TEMPERATURE;
    } else if (id == NVME_FEATURE_QUEUES) {
        valid = gets || (low != 0xffff && high != 0xffff);
    } else if (id == NVME_FEATURE_VECTOR) {
        index = low;
        valid = index < SSD_QUEUE_PAIRS;
    }
    *places = valid ? only(features[id].first_place + index) : 0;
    return valid ? NVME_SUCCESS : NVME_INVALID_FIELD;
}

enum nvme_status features_get(struct command* command) {
    const uint8_t id = command->entry->cdw10;
    const enum nvme_feature_select select = command->entry->cdw10 >> NVME_SELECT_SHIFT & 7;
    if (!exists(id) || select > NVME_SELECT_CAPABILITIES)
        return NVME_INVALID_FIELD;
    if (select == NVME_SELECT_CAPABILITIES) {
        command->result = capabilities_of(id);
        return NVME_SUCCESS;
    }
    const struct vendor_feature* vendor = vendor_find_feature(id);
    if (vendor) /* It does not tell its default. */
        return select == NVME_SELECT_CURRENT ? vendor->get(command) : NVME_INVALID_FIELD;
    if (id == NVME_FEATURE_TIMESTAMP)
        return timestamp_get(command, select);

    place_set places;
    const enum nvme_status status = select_places(command->entry, &places);
    if (status == NVME_SUCCESS) {
        const uint32_t place = __builtin_ctzl(places);
        command->result = select == NVME_SELECT_CURRENT ? values[place]
                          : select == NVME_SELECT_SAVED ? saved_at(place)
                                                        : default_at(place);
    }
    return status;
}

static void assign(uint32_t* into, place_set places, const struct nvme_command* entry) {
    const uint32_t writable = features[entry->cdw10 & 0xff].writable;
    for (uint32_t place = 0; place < PLACES; ++place)
        if (places & only(place))
            into[place] = (default_at(place) & ~writable) | (entry->cdw11 & writable);
}

/* Makes the new value durable, or changes nothing. A damaged drive writes nothing. */
static enum nvme_status save(place_set places, const struct nvme_command* entry) {
    static struct mutex saving;
    mutex_lock(&saving);
    io_enter();
    const struct saved_features before = record.features;
    record.features.saved |= places;
    assign(record.features.values, places, entry);
    const bool saved = !damage_status() && record_save();
    if (!saved)
        record.features = before;
    io_leave();
    mutex_unlock(&saving);
    return saved ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

enum nvme_status features_set(struct command* command) {
    const struct nvme_command* entry = command->entry;
    const uint8_t id = entry->cdw10;
    const bool saves = entry->cdw10 >> NVME_SAVE_SHIFT;
    if (!exists(id))
        return NVME_INVALID_FIELD;
    const uint32_t capabilities = capabilities_of(id);
    if (saves && !(capabilities & SAVEABLE))
        return NVME_FEATURE_NOT_SAVEABLE;
    if (!(capabilities & PER_NAMESPACE) && entry->nsid != 0 && entry->nsid != NVME_ALL_NAMESPACES)
        return nsid_is_valid(entry->nsid) ? NVME_FEATURE_NOT_NAMESPACE_SPECIFIC : NVME_INVALID_NAMESPACE;
    if (!(capabilities & CHANGEABLE))
        return NVME_FEATURE_NOT_CHANGEABLE;
    if (id >= NVME_FIRST_VENDOR_ID)
        return vendor_find_feature(id)->set(command);
    if (id == NVME_FEATURE_TIMESTAMP)
        return timestamp_set(command);

    place_set places;
    enum nvme_status status = select_places(entry, &places);
    if (status == NVME_SUCCESS && id == NVME_FEATURE_QUEUES && queues_any_for_io())
        status = NVME_COMMAND_SEQUENCE_ERROR;
    if (status == NVME_SUCCESS && saves)
        status = save(places, entry);
    if (status != NVME_SUCCESS)
        return status;
    assign(values, places, entry);
    if (id == NVME_FEATURE_QUEUES)
        command->result = values[QUEUES];
    logs_review_health();
    return NVME_SUCCESS;
}

static enum nvme_status fill_features(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    uint32_t* effects = part;
    for (uint32_t id = 0; id <= UINT8_MAX; ++id)
        if (exists(id))
            effects[id] = NVME_EFFECT_SUPPORTED |
                          (capabilities_of(id) & PER_NAMESPACE ? NVME_SCOPE_NAMESPACE : NVME_SCOPE_CONTROLLER);
    return NVME_SUCCESS;
}

const struct log_page features_log = {NVME_LOG_FEATURES, size_of_id_list, fill_features};

bool features_write_cache_enabled(void) {
    return values[WRITE_CACHE];
}

bool features_temperature_is_critical(uint32_t kelvins) {
    return kelvins >= (values[OVER_TEMPERATURE] & 0xffff) || kelvins <= (values[UNDER_TEMPERATURE] & 0xffff);
}

uint8_t features_event_mask(void) {
    return values[EVENTS];
}
