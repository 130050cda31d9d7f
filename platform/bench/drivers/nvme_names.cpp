#include "platform/bench/drivers/nvme_names.hpp"

#include "firmware/abi/mailbox.h"
#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"

#include <map>

namespace coffer::bench {

std::string describe_status(std::uint16_t status) {
    static const std::map<std::uint16_t, std::string_view> names{
        {NVME_SUCCESS, "Successful Completion"},
        {NVME_INVALID_OPCODE, "Invalid Command Opcode"},
        {NVME_INVALID_FIELD, "Invalid Field in Command"},
        {NVME_DATA_TRANSFER_ERROR, "Data Transfer Error"},
        {NVME_INTERNAL_ERROR, "Internal Error"},
        {NVME_ABORT_REQUESTED, "Command Abort Requested"},
        {NVME_ABORTED_BY_SQ_DELETION, "Command Aborted due to SQ Deletion"},
        {NVME_INVALID_NAMESPACE, "Invalid Namespace or Format"},
        {NVME_COMMAND_SEQUENCE_ERROR, "Command Sequence Error"},
        {NVME_INVALID_PRP_OFFSET, "PRP Offset Invalid"},
        {NVME_SANITIZE_FAILED, "Sanitize Failed"},
        {NVME_SANITIZE_IN_PROGRESS, "Sanitize In Progress"},
        {NVME_LBA_OUT_OF_RANGE, "LBA Out of Range"},
        {NVME_NAMESPACE_NOT_READY, "Namespace Not Ready"},
        {NVME_INVALID_FORMAT, "Invalid Format"},
        {NVME_INVALID_FIRMWARE_SLOT, "Invalid Firmware Slot"},
        {NVME_INVALID_FIRMWARE_IMAGE, "Invalid Firmware Image"},
        {NVME_NEEDS_CONVENTIONAL_RESET, "Firmware Activation Requires Conventional Reset"},
        {NVME_COMPARE_FAILURE, "Compare Failure"},
        {NVME_WRITE_FAULT, "Write Fault"},
        {NVME_UNRECOVERED_READ_ERROR, "Unrecovered Read Error"},
        {NVME_ACCESS_DENIED, "Access Denied"},
        {NVME_ABORTED_BY_HOST, "Command Aborted By Host"},
    };
    if (status == REQUEST_BUS_ERROR)
        return "a bus error as the data were loaded";
    if (status == timed_out)
        return "it timed out, and stays with the driver until host.reset";
    const auto found = names.find(status);
    return fmt::format("{} ({:#05x})", found == names.end() ? "Command Specific Status" : found->second, status);
}

Opcode opcode_named(std::string_view name) {
    static const std::map<std::string, Opcode, std::less<>> opcodes{
        {"flush", {NVME_FLUSH, false}},
        {"write", {NVME_WRITE, false}},
        {"read", {NVME_READ, false}},
        {"write_zeroes", {NVME_WRITE_ZEROES, false}},
        {"dataset_management", {NVME_DATASET_MANAGEMENT, false}},
        {"write_uncorrectable", {NVME_WRITE_UNCORRECTABLE, false}},
        {"compare", {NVME_COMPARE, false}},
        {"verify", {NVME_VERIFY, false}},
        {"copy", {NVME_COPY, false}},
        {"firmware_commit", {NVME_FIRMWARE_COMMIT, true}},
        {"firmware_download", {NVME_FIRMWARE_DOWNLOAD, true}},
        {"self_test", {NVME_SELF_TEST, true}},
        {"sanitize", {NVME_SANITIZE, true}},
        {"delete_sq", {NVME_DELETE_SQ, true}},
        {"create_sq", {NVME_CREATE_SQ, true}},
        {"get_log_page", {NVME_GET_LOG_PAGE, true}},
        {"delete_cq", {NVME_DELETE_CQ, true}},
        {"create_cq", {NVME_CREATE_CQ, true}},
        {"identify", {NVME_IDENTIFY, true}},
        {"abort", {NVME_ABORT, true}},
        {"set_features", {NVME_SET_FEATURES, true}},
        {"get_features", {NVME_GET_FEATURES, true}},
        {"async_event", {NVME_ASYNC_EVENT, true}},
        {"format", {NVME_FORMAT, true}},
        {"security_send", {NVME_SECURITY_SEND, true}},
        {"security_receive", {NVME_SECURITY_RECEIVE, true}},
    };
    if (const auto found = opcodes.find(name); found != opcodes.end())
        return found->second;
    throw kit::InputError("there is no command '{}'; did you mean '{}'?", name, kit::nearest_key(name, opcodes));
}

} // namespace coffer::bench
