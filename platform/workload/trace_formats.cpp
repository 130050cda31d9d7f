#include "platform/workload/trace_formats.hpp"

#include "models/kit/error.hpp"

namespace coffer::workload {
namespace {

using kit::InputError;

std::uint64_t in_bytes(std::string_view field, std::uint64_t unit_bytes, std::string_view what) {
    std::uint64_t bytes = 0;
    if (__builtin_mul_overflow(whole_number(field, what), unit_bytes, &bytes))
        throw InputError("the {} {} does not fit 64 bits as bytes", what, shown(field));
    return bytes;
}

/// For a clock that counts ticks, where a fraction or an exponent betrays another unit or lost digits.
Timestamp ticks(std::string_view field, Time tick) {
    return Timestamp{whole_number(field, "time")} * tick.count();
}

/// The same number always gives the same name.
std::string_view device_number(std::string_view field) {
    whole_number(field, "device");
    return field.substr(std::min(field.find_first_not_of('0'), field.size() - 1));
}

bool is_direction(std::string_view field) {
    return is_one_of(field, "r w read write");
}

Operation direction(std::string_view field) {
    if (!is_direction(field))
        throw InputError("the operation {} is neither read nor write", shown(field));
    return begins_with(field, "r") ? Operation::read : Operation::write;
}

// MSR Cambridge and SPC. Both have the operation fourth. MSR, tried first, has a host's name where SPC has a sector.

bool is_spc(const Fields& fields) {
    return fields.size() >= 5 && looks_numeric(fields[0]) && is_direction(fields[3]);
}

bool is_msr(const Fields& fields) {
    return fields.size() > 5 && is_spc(fields) &&
           (!looks_numeric(fields[1]) || (fields.size() == 7 && fields[3].size() > 1));
}

std::optional<Record> parse_msr(const Fields& fields, ParseState& state) {
    // The response time is not used, but without it the size could be the stump of a truncated line.
    expect_fields(fields, 7, 7);
    state.device.assign(lowered(fields[1])).append(",").append(device_number(fields[2]));
    return Record{.time = ticks(fields[0], 100ns),
                  .device = state.device,
                  .operation = direction(fields[3]),
                  .offset = whole_number(fields[4], "offset"),
                  .bytes = whole_number(fields[5], "size")};
}

std::optional<Record> parse_spc(const Fields& fields, ParseState& /*state*/) {
    // The specification allows further fields after these.
    expect_fields(fields, 5);
    return Record{.time = timestamp(fields[4], 1s),
                  .device = device_number(fields[0]),
                  .operation = direction(fields[3]),
                  .offset = in_bytes(fields[1], block_bytes, "sector"),
                  .bytes = whole_number(fields[2], "size")};
}

// DiskSim and MQSim

Record five_columns(const Fields& fields, const ParseState& state, Timestamp (*clock)(std::string_view, Time),
                    Time unit) {
    expect_fields(fields, 5, 5);
    const std::string_view flag = fields[4];
    if (flag != "0" && flag != "1")
        throw InputError("the flag {} is neither 1 (read) nor 0 (write)", shown(flag));
    return {.time = clock(fields[0], unit),
            .device = device_number(fields[1]),
            .operation = flag == "1" ? Operation::read : Operation::write,
            .offset = in_bytes(fields[2], state.unit_bytes, "offset"),
            .bytes = in_bytes(fields[3], state.unit_bytes, "size")};
}

std::optional<Record> parse_disksim(const Fields& fields, ParseState& state) {
    return five_columns(fields, state, timestamp, 1ms);
}

std::optional<Record> parse_mqsim(const Fields& fields, ParseState& state) {
    return five_columns(fields, state, ticks, 1ns);
}

// blkparse's default output

bool is_major_minor(std::string_view field) {
    return !field.empty() && is_digit(field.front()) && is_digit(field.back()) &&
           std::count(field.begin(), field.end(), ',') == 1 && field.find_first_not_of("0123456789,") == field.npos;
}

bool is_blkparse(const Fields& fields) {
    return fields.size() >= 7 && is_major_minor(fields[0]) && !looks_numeric(fields[5]);
}

bool is_blkparse_summary(const Fields& fields) {
    const bool names_process = fields.back().starts_with('(') && fields.back().ends_with(')');
    return !looks_numeric(fields[0]) &&
           (names_process || begins_with(fields[0], "cpu") ||
            is_one_of(fields[0], "input total reads read writes write pc io allocation dispatch completion "
                                 "throughput events skips:"));
}

/// RWBS is an optional F for a preceding flush, the operation, and then modifiers, among which F is FUA.
void apply_rwbs(std::string_view field, Record& record) {
    const std::string letters = lowered(field);
    std::string_view rest = letters;
    record.flush_first = rest.starts_with('f');
    rest.remove_prefix(record.flush_first ? 1 : 0);
    if (rest.empty() ? !record.flush_first : rest.find_first_not_of("rwdnfeabsmu") != rest.npos)
        throw InputError("{} is not an RWBS field such as R, WS, FWFS or D", shown(field));
    if (rest.starts_with('r'))
        record.operation = Operation::read;
    else if (rest.starts_with('w'))
        record.operation = Operation::write;
    else if (rest.starts_with('d'))
        record.operation = Operation::trim;
    record.fua = record.operation == Operation::write && rest.find('f') != rest.npos;
}

std::optional<Record> parse_blkparse(const Fields& fields, ParseState& /*state*/) {
    if (!is_major_minor(fields[0])) {
        if (is_blkparse_summary(fields))
            return std::nullopt;
        throw InputError("{} starts neither an event nor a line of the summary", shown(fields[0]));
    }
    expect_fields(fields, 7);
    Record record{.time = timestamp(fields[3], 1s), .device = fields[0]};
    if (!matches(fields[5], "d")) {
        if (is_one_of(fields[5], "q g i c a m u p f s r x b t ut z"))
            return std::nullopt;
        throw InputError("{} is not one of blkparse's actions", shown(fields[5]));
    }
    apply_rwbs(fields[6], record);

    // Without "sector + count" there is "[process]", or a pass-through command's "bytes (command) [process]".
    expect_fields(fields, 8);
    const auto opens_bracket = [&](std::size_t at) {
        return at < fields.size() && (fields[at].starts_with('[') || fields[at].starts_with('('));
    };
    if (!opens_bracket(7) && !opens_bracket(8)) {
        expect_fields(fields, 10);
        if (fields[8] != "+")
            throw InputError("{} stands where '+' should", shown(fields[8]));
        record.bytes = in_bytes(fields[9], block_bytes, "size");
        // A flush has no address, and some kernels log it as sector -1.
        record.offset = record.bytes == 0 ? 0 : in_bytes(fields[7], block_bytes, "sector");
    }
    if (record.bytes != 0 && record.operation != Operation::flush)
        return record;
    if (record.flush_first)
        return Record{.time = record.time, .device = record.device, .operation = Operation::flush};
    return std::nullopt;
}

// fio's iolog

bool is_iolog(const Fields& fields) {
    return fields.size() == 4 && matches(fields[0], "fio") && matches(fields[1], "version") &&
           matches(fields[3], "iolog");
}

void start_iolog(const Fields& fields, ParseState& state) {
    if (!is_iolog(fields) || !is_one_of(fields[2], "2 3"))
        throw InputError("the first line is neither 'fio version 2 iolog' nor 'fio version 3 iolog'");
    state.iolog_version = fields[2] == "2" ? 2 : 3;
    state.timed = state.iolog_version == 3;
}

std::optional<Record> parse_iolog(const Fields& fields, ParseState& state) {
    if (state.iolog_version == 0) {
        start_iolog(fields, state);
        return std::nullopt;
    }
    if (is_iolog(fields))
        throw InputError("a second log starts here, as fio appends to an existing file, and needs a file of its own");

    const std::size_t file = state.timed ? 1 : 0;
    expect_fields(fields, file + 2);
    if (state.timed)
        state.iolog_clock = ticks(fields[0], 1us);
    const std::string_view action = fields[file + 1];
    if (is_one_of(action, "add open close"))
        return std::nullopt;

    Record record{.time = state.iolog_clock, .device = fields[file]};
    if (is_one_of(action, "sync datasync sync_file_range"))
        return record;
    if (!state.timed && matches(action, "wait")) {
        expect_fields(fields, 3, 4);
        // fio discards shorter waits.
        if (const Timestamp wait = ticks(fields[2], 1us); wait >= Time{100us}.count())
            state.iolog_clock += wait;
        return std::nullopt;
    }
    if (!is_one_of(action, "read write trim"))
        throw InputError("{} is not an action of a version {} iolog", shown(action), state.iolog_version);
    expect_fields(fields, file + 4, file + 4);
    record.operation = matches(action, "trim") ? Operation::trim : direction(action);
    record.offset = whole_number(fields[file + 2], "offset");
    record.bytes = whole_number(fields[file + 3], "size");
    return record;
}

} // namespace

const std::vector<TraceFormat>& trace_formats() {
    constexpr std::string_view time = "time arriv sec ts";
    constexpr std::string_view device = "dev disk unit asu lun vol";
    constexpr std::string_view operation = "type op flag rw r/w read write dir";
    constexpr std::string_view offset = "offset lba lbn lsn sector block blk addr start";
    constexpr std::string_view size = "size len bytes count sectors blocks";
    static const std::vector<TraceFormat> formats{
        {{"iolog", "[microseconds] file action [offset bytes]", {}, split_words, is_iolog}, parse_iolog},
        {{"blkparse",
          "major,minor cpu sequence seconds pid action RWBS sector + sectors [process]",
          {"dev maj", "cpu", "seq", time},
          split_words,
          is_blkparse,
          ", and only action D counts"},
         parse_blkparse},
        {{"msr",
          "100 ns ticks,host,disk,Read|Write,byte offset,bytes,response time",
          {time, "host", device, operation, offset, size},
          split_row,
          is_msr},
         parse_msr},
        {{"spc", "unit,sector,bytes,r|w,seconds", {device, offset, size, operation, time}, split_row, is_spc},
         parse_spc},
        {{"disksim",
          "milliseconds device offset size 1|0",
          {time, device, offset, size, operation},
          split_row,
          nullptr},
         parse_disksim},
        {{"mqsim", "nanoseconds device offset size 1|0", {time, device, offset, size, operation}, split_row, nullptr},
         parse_mqsim},
    };
    return formats;
}

bool is_five_columns(std::string_view line) {
    Fields fields;
    split_row(line, fields);
    return fields.size() == 5 && std::all_of(fields.begin(), fields.end(), looks_numeric);
}

} // namespace coffer::workload
