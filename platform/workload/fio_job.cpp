#include "platform/workload/fio_job.hpp"

#include "models/kit/error.hpp"

namespace coffer::workload::fio {
namespace {

using kit::InputError;
using Text = std::string_view;

constexpr Text synchronous_engines = "sync psync vsync pvsync pvsync2 mmap splice sg libzbc";
constexpr Text asynchronous_engines = "libaio io_uring io_uring_cmd posixaio solarisaio windowsaio xnvme null";

/// Options about the host, its files, the data or the report. None changes which requests reach a drive opened for
/// direct I/O. A name that ends in '*' is a prefix.
constexpr Text host_options =
    "name description directory filename_format unique_filename lockfile atomic invalidate "
    "fallocate fadvise_hint overwrite create_serialize create_fsync create_on_open allow_* unlink* openfiles "
    "file_service_type thread nice prio prioclass cmdprio* cpumask cpus_allowed* numa_* cgroup* uid gid mem iomem* "
    "mem_align lockmem hugepage-size ioscheduler clocksource gtod_* exec_prerun exec_postrun iodepth_batch* "
    "io_submit_mode hipri* fixedbufs registerfiles sqthread_poll* nonvectored force_async userspace_reap nowait "
    "cmd_type random_generator softrandommap allrandrepeat zero_buffers refill_buffers scramble_buffers buffer_* "
    "dedupe_* do_verify verify_fatal verify_dump verify_pattern verify_interval verify_offset verify_async* "
    "verify_state_* continue_on_error ignore_error error_dump exitall_on_error group_reporting new_group stats "
    "unified_rw_reporting per_job_logs write_bw_log write_lat_log write_iops_log write_hist_log write_iolog log_* "
    "bwavgtime iopsavgtime percentile_list clat_percentiles lat_percentiles slat_percentiles significant_figures "
    "block_error_percentiles disable_* disk_util unit_base";

/// Options that Coffer does not model, at values with which they do nothing.
constexpr Text neutral_settings = "nrfiles=1 nr_files=1 thinktime=0 verify=0 verify=none zonemode=none "
                                  "rw_sequencer=sequential bs_unaligned=0 fill_device=0 file_append=0 "
                                  "serialize_overlap=0 pre_read=0";

bool is_harmless(const Setting& setting) {
    const Text name = setting.name;
    const auto covers = [&](Text word) {
        return word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word;
    };
    return any_word(host_options, covers) || is_one_of(setting.name + "=" + setting.value, neutral_settings);
}

std::uint64_t whole_blocks(std::uint64_t bytes, const Job& job) {
    if (bytes % block_bytes != 0)
        throw InputError("{} bytes is not a multiple of the drive's 512-byte block; use one, such as {}", bytes,
                         job.suffixes.ki == 1000 ? "4k (to fio, 4KiB is 4000)" : "4KiB");
    return bytes / block_bytes;
}

std::uint64_t request_blocks(std::uint64_t bytes, const Job& job) {
    if (bytes == 0)
        throw InputError("a size of zero; use 512 or more");
    return whole_blocks(bytes, job);
}

std::uint64_t request_blocks(Text text, const Job& job) {
    return request_blocks(integer(text, job.suffixes), job);
}

Amount position(Text text, const Job& job) {
    const Amount result = amount(text, job.suffixes);
    if (!result.percent)
        whole_blocks(result.value, job);
    return result;
}

void set_mode(Job& job, Text text) {
    constexpr std::pair<Text, Mode> modes[]{{"read", Mode::read},
                                            {"write", Mode::write},
                                            {"trim", Mode::trim},
                                            {"rw readwrite", Mode::mixed},
                                            {"trimwrite", Mode::trim_then_write}};
    const Fields parts = split(':', text);
    job.random = begins_with(parts[0], "rand");
    const auto* mode = std::find_if(std::begin(modes), std::end(modes), [&](const auto& each) {
        return is_one_of(parts[0].substr(job.random ? 4 : 0), each.first);
    });
    if (mode == std::end(modes) || parts.size() > 2)
        throw InputError("not a pattern; use read, write, trim, rw or trimwrite, with rand before it for random");
    job.mode = mode->second;
    job.skip_blocks = 0;
    if (parts.size() == 1)
        return;
    if (job.random)
        throw InputError("runs after each random offset are not supported; use percentage_random");
    const bool backwards = parts[1].starts_with('-');
    const auto skip =
        static_cast<std::int64_t>(whole_blocks(integer(parts[1].substr(backwards ? 1 : 0), job.suffixes), job));
    job.skip_blocks = backwards ? -skip : skip;
}

void set_size_range(Direction& direction, Text text, const Job& job) {
    const Fields ends = split(text.find(':') != Text::npos ? ':' : '-', text);
    if (ends.size() != 2)
        throw InputError("not a range; write one such as 4k-64k");
    std::tie(direction.smallest, direction.largest) =
        std::minmax({request_blocks(ends[0], job), request_blocks(ends[1], job)});
}

void set_size_split(Direction& direction, Text text, const Job& job) {
    direction.split = weighted_list(text, job.suffixes);
    for (Weighted& entry : direction.split)
        entry.value = request_blocks(entry.value, job);
}

void set_distribution(Job& job, Text text) {
    using Kind = Distribution::Kind;
    const Text name = trimmed(text.substr(0, text.find(':')));
    const Text rest = name.size() == text.size() ? "" : text.substr(text.find(':') + 1);
    const auto parameter = [&](double otherwise, double least, double most) {
        if (rest.find(':') != Text::npos)
            throw InputError("a centre is not supported; remove the last number");
        const double value = rest.empty() ? otherwise : kit::parse<double>(rest);
        if (value <= least || value >= most)
            throw InputError("out of range; use a number between {} and {}", least, most);
        return value;
    };
    if (matches(name, "random")) {
        job.distribution = {};
    } else if (matches(name, "zipf")) {
        job.distribution = {Kind::zipf, parameter(1.1, 0, 100)};
        if (job.distribution.parameter == 1)
            throw InputError("fio has no zipf with a theta of 1; use 0.99 or 1.01");
    } else if (matches(name, "pareto")) {
        job.distribution = {Kind::pareto, parameter(0.2, 0, 1)};
    } else if (matches(name, "normal")) {
        job.distribution = {Kind::normal, rest == "0" ? 0 : parameter(1.1, 0, 100)};
    } else if (matches(name, "zoned") && rest.find(',') == Text::npos) {
        job.distribution = {.kind = Kind::zoned, .zones = weighted_list(rest, {})};
        std::uint64_t accesses = 0;
        for (const Weighted& zone : job.distribution.zones)
            accesses += std::min<std::uint64_t>(zone.value, 101);
        if (accesses != 100)
            throw InputError("the percentages of accesses do not come to 100; make them");
    } else {
        throw InputError("not supported; use random, zipf:THETA, pareto:POWER, normal:PERCENT or one zoned:LIST");
    }
}

void set_engine(Job& job, Text text) {
    if (!is_one_of(text, synchronous_engines) && !is_one_of(text, asynchronous_engines))
        throw InputError("this engine is unknown, or does not read and write a local drive; use libaio, io_uring or "
                         "psync");
    job.engine = lowered(text);
}

void set_file(Job& job, Text text) {
    for (std::size_t at = 1; at < text.size(); ++at)
        if (text[at] == ':' && text[at - 1] != '\\')
            throw InputError("to fio a colon separates files, and a job here has only the drive; name one");
    job.file = text;
}

void set_rate_process(Job& job, Text text) {
    if (!is_one_of(text, "linear poisson"))
        throw InputError("not a process; use linear or poisson");
    job.poisson = matches(text, "poisson");
}

void set_kb_base(Job& job, Text text) {
    if (!is_one_of(text, "1000 1024"))
        throw InputError("not a base; use 1000 or 1024");
    job.suffixes = text == "1000" ? Suffixes{1000, 1024} : Suffixes{};
}

template <auto member>
void set_flag(Job& job, Text text) {
    job.*member = flag(text);
}

template <auto member>
void set_integer(Job& job, Text text) {
    job.*member = integer(text, job.suffixes);
}

template <auto member>
void set_duration(Job& job, Text text) {
    job.*member = duration(text);
}

struct Option {
    Text names;
    void (*set)(Job&, Text);
};

constexpr Option known_options[]{
    {"kb_base", set_kb_base},
    {"rw readwrite", set_mode},
    {"rwmixread", [](Job& job, Text text) { job.percent_reads = integer_within(text, 0, 100); }},
    {"rwmixwrite", [](Job& job, Text text) { job.percent_reads = 100 - integer_within(text, 0, 100); }},
    {"random_distribution", set_distribution},
    {"norandommap", [](Job& job, Text text) { job.random_map = !flag(text); }},
    {"randrepeat", set_flag<&Job::repeatable>},
    {"randseed", set_integer<&Job::seed>},
    {"offset fileoffset", [](Job& job, Text text) { job.offset = position(text, job); }},
    {"offset_increment", [](Job& job, Text text) { job.offset_increment = position(text, job); }},
    {"size", [](Job& job, Text text) { job.size = amount(text, job.suffixes); }},
    {"io_size io_limit", [](Job& job, Text text) { job.io_size = amount(text, job.suffixes); }},
    {"filesize", set_integer<&Job::file_bytes>},
    {"number_ios", set_integer<&Job::number_ios>},
    {"loops", [](Job& job, Text text) { job.loops = std::max<std::uint64_t>(integer(text), 1); }},
    {"runtime timeout", set_duration<&Job::runtime>},
    {"time_based", set_flag<&Job::time_based>},
    {"ramp_time", set_duration<&Job::ramp>},
    {"startdelay", set_duration<&Job::start_delay>},
    {"rate_process", set_rate_process},
    {"fsync", set_integer<&Job::fsync>},
    {"fdatasync", set_integer<&Job::fdatasync>},
    {"end_fsync", set_flag<&Job::end_fsync>},
    {"fsync_on_close", set_flag<&Job::fsync_on_close>},
    {"sync",
     [](Job& job, Text text) { job.fua = is_one_of(text, "sync dsync") || (!matches(text, "none") && flag(text)); }},
    {"iodepth", [](Job& job, Text text) { job.iodepth = integer_within(text, 1, max_iodepth); }},
    {"numjobs", [](Job& job, Text text) { job.clones = integer_within(text, 1, max_jobs); }},
    {"stonewall wait_for_previous", set_flag<&Job::stonewall>},
    {"ioengine", set_engine},
    {"direct", [](Job& job, Text text) { job.asks_for_page_cache = !flag(text); }},
    {"buffered", set_flag<&Job::asks_for_page_cache>},
    {"filename", set_file},
};

/// Options that take "read,write,trim".
struct DirectionOption {
    Text names;
    void (*set)(Direction&, Text, const Job&);
};

constexpr DirectionOption direction_options[]{
    {"bs blocksize",
     [](Direction& each, Text text, const Job& job) { each.smallest = each.largest = request_blocks(text, job); }},
    {"bsrange blocksize_range", set_size_range},
    {"bssplit", set_size_split},
    {"ba blockalign", [](Direction& each, Text text, const Job& job) { each.alignment = request_blocks(text, job); }},
    {"percentage_random",
     [](Direction& each, Text text, const Job&) { each.percent_random = integer_within(text, 0, 100); }},
    {"rate_iops", [](Direction& each, Text text, const Job& job) { each.iops = integer(text, job.suffixes); }},
    {"rate", [](Direction& each, Text text, const Job& job) { each.bytes_per_second = integer(text, job.suffixes); }},
};

void apply_setting(const Setting& setting, Job& job) {
    for (const Option& option : known_options)
        if (is_one_of(setting.name, option.names))
            return option.set(job, setting.value);
    for (const DirectionOption& option : direction_options) {
        if (!is_one_of(setting.name, option.names))
            continue;
        const PerDirection<Text> parts = per_direction(setting.value);
        for (std::size_t index = 0; index < parts.size(); ++index)
            if (!parts[index].empty())
                option.set(job.directions[index], parts[index], job);
        return;
    }
    if (!is_harmless(setting))
        throw InputError("this option is unknown, or changes the workload in a way that Coffer does not model; "
                         "remove it (docs/workloads.md lists the options)");
}

/// Settles what depends on several options.
void reconcile(Job& job) {
    if (job.mode == Mode::mixed && job.percent_reads % 100 == 0)
        job.mode = job.percent_reads == 0 ? Mode::write : Mode::read;
    for (Direction& direction : job.directions) {
        if (direction.split.empty())
            continue;
        const auto [least, most] = std::minmax_element(direction.split.begin(), direction.split.end(),
                                                       [](Weighted a, Weighted b) { return a.value < b.value; });
        direction.smallest = least->value;
        direction.largest = most->value;
    }
    // Each write covers what was just trimmed, so it has the trim's size.
    if (job.mode == Mode::trim_then_write)
        job.direction(Operation::write) = job.direction(Operation::trim);

    for (const Direction& direction : job.active()) {
        if (job.mode != Mode::trim && direction.largest > max_transfer.count / block_bytes)
            throw InputError("{}: bs is {}, over the limit of {}; use a smaller one", job.place,
                             shown_blocks(direction.largest), kit::to_text(max_transfer));
        if (direction.iops != 0 && direction.bytes_per_second != 0)
            throw InputError("{}: rate and rate_iops exclude each other; remove one", job.place);
        if ((direction.blocks_per_second() != 0) != job.rated())
            throw InputError("{}: rate or rate_iops limits only one direction of a mixed job; limit both, "
                             "or use a job for each",
                             job.place);
        job.random_map = job.random_map && direction.step() == direction.smallest;
    }
    if (job.time_based && job.runtime == Time{})
        throw InputError("{}: time_based needs a runtime; give one, or remove time_based", job.place);
    if (max_duration - job.runtime - job.ramp < job.start_delay)
        throw InputError("{}: startdelay, ramp_time and runtime come to over {} days; shorten them", job.place,
                         max_duration / 24h);
}

} // namespace

double Direction::blocks_per_second() const {
    return iops != 0 ? static_cast<double>(iops) * static_cast<double>(smallest)
                     : static_cast<double>(bytes_per_second) / block_bytes;
}

Operation Job::leading_operation() const {
    if (mode == Mode::read || mode == Mode::mixed)
        return Operation::read;
    return mode == Mode::write ? Operation::write : Operation::trim;
}

bool Job::issues(Operation operation) const {
    return operation == leading_operation() ||
           (operation == Operation::write && (mode == Mode::mixed || mode == Mode::trim_then_write));
}

std::vector<Direction> Job::active() const {
    std::vector<Direction> result;
    for (const Operation operation : {Operation::read, Operation::write, Operation::trim})
        if (issues(operation))
            result.push_back(direction(operation));
    return result;
}

std::uint64_t Job::smallest_size() const {
    const std::vector<Direction> used = active();
    return std::min(used.front().smallest, used.back().smallest);
}

std::uint64_t Job::smallest_step() const {
    const std::vector<Direction> used = active();
    return std::min(used.front().step(), used.back().step());
}

bool Job::synchronous() const {
    return is_one_of(engine, synchronous_engines);
}

Job job_of(const Section& section) {
    Job job{.place = section.place, .suffixes = section.scripted ? Suffixes{1024, 1024} : Suffixes{}};
    // kb_base governs every size of its job, wherever it stands.
    std::vector<Setting> settings = section.settings;
    std::stable_partition(settings.begin(), settings.end(), [](const Setting& each) { return each.name == "kb_base"; });
    for (const Setting& setting : settings) {
        try {
            apply_setting(setting, job);
        } catch (const InputError& error) {
            throw InputError("{}: {}: {}", setting.place,
                             shown(setting.value.empty() ? setting.name : setting.name + "=" + setting.value),
                             error.what());
        }
    }
    reconcile(job);
    return job;
}

} // namespace coffer::workload::fio
