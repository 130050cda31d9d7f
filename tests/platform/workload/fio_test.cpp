#include "models/kit/error.hpp"
#include "platform/workload/fio_plan.hpp"
#include "tests/platform/workload/replay.hpp"

#include <catch2/catch.hpp>

#include <map>
#include <numeric>

namespace coffer::workload::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;

/// A job file from its lines, with spaces between them.
std::string file_of(std::string lines) {
    std::replace(lines.begin(), lines.end(), ' ', '\n');
    return lines;
}

Workload job(const std::string& settings, const Options& options = as()) {
    return open_text(file_of("[job] " + settings), options);
}

/// The share of the requests that pass `test`.
template <typename Test>
double share(const Requests& requests, Test test) {
    return static_cast<double>(std::count_if(requests.begin(), requests.end(), test)) /
           static_cast<double>(requests.size());
}

/// The share of 20,000 draws among 1,000 blocks that the `hottest` blocks take.
double share_of_hottest(const std::string& distribution, std::size_t hottest) {
    std::vector<double> hits(1000);
    for (const Request& request :
         drain(job("rw=randread size=4000k io_size=80000k random_distribution=" + distribution)))
        ++hits.at(request.lba / 8);
    std::sort(hits.rbegin(), hits.rend());
    hits.resize(hottest);
    return std::accumulate(hits.begin(), hits.end(), 0.0) / 20'000;
}

TEST_CASE("sequential jobs issue what fio does") {
    const auto [settings, expected] = GENERATE(table<std::string, std::string>({
        {"size=10k", "R0+8 R8+8"},
        {"readwrite=write blocksize=0x400 size=2K offset=1m", "W2048+2 W2050+2"},
        {"rw=trim size=8k io_size=10k", "T0+8 T8+8 T0+8"},
        {"size=16k io_size=50%", "R0+8 R8+8"},
        {"size=8k loops=2", "R0+8 R8+8 R0+8 R8+8"},
        {"size=8k number_ios=5", "R0+8 R8+8"},
        {"size=1m number_ios=1 loops=2", "R0+8 R8+8"},
        {"offset=50% number_ios=1", "R1048576+8"},
        {"size=16k offset=4k filesize=12k", "R8+8 R16+8"},
        {"size=4k numjobs=3 offset_increment=8k", "R0+8 R16+8 R32+8"},
        {"rw=write:4k size=16k", "W0+8 W16+8 W0+8 W16+8"},
        {"rw=read:-8k size=16k", "R0+8 R16+8 R8+8 R0+8"},
        {"rw=trimwrite size=8k", "T0+8 W0+8 T8+8 W8+8"},
        {"rw=write size=16k fsync=2", "W0+8 W8+8 F W16+8 W24+8"},
        {"rw=write size=8k fdatasync=1 end_fsync=1", "W0+8 F W8+8 F"},
        {"rw=read size=8k fsync=1 end_fsync=1", "R0+8 R8+8"},
        {"rw=write size=4k sync=dsync", "W0+8!"},
        {"rw=rw rwmixwrite=100 bs=4k,8k size=8k", "W0+16"},
        {"size=8Ki", "R0+8"},
        {"size=8KiB bs=4KiB kb_base=1000", "R0+8 R8+8"},
    }));
    CAPTURE(settings);
    const Workload workload = job(settings);
    const Requests requests = drain(workload);
    CHECK(brief(requests) == expected);
    CHECK(workload.requests == requests.size());
}

TEST_CASE("global sections apply to the jobs below them, and stonewall starts a phase") {
    const Workload workload = open_text("[global]\nsize = 4k ; small\nRW=Write\n[a]\n[b]\nrw=read # here\n"
                                        "[ Global ]\nsize=\"8k\"\n[c]\nstonewall\nnumjobs=2\nstartdelay=2ms\n");
    REQUIRE(workload.phases.size() == 2);
    CHECK(workload.phases[1].size() == 2);
    CHECK(workload.phases[1][0]->start_delay == 2ms);
    CHECK(brief(drain(workload)) == "W0+8 R0+8 W0+8 W8+8 W0+8 W8+8");
    CHECK_THAT(workload.notes.at(0), Contains("overlap"));
}

TEST_CASE("the random map visits each block once in a pass") {
    const std::uint64_t blocks = GENERATE(1, 2, 37, 1024);
    const Requests requests = drain(job(fmt::format("rw=randwrite offset=4k size={}k io_size=200%", 4 * blocks)));
    REQUIRE(requests.size() == 2 * blocks);
    std::map<std::uint64_t, std::uint64_t> visits;
    for (std::size_t index = 0; index < requests.size(); ++index)
        REQUIRE(visits[requests[index].lba]++ == index / blocks);
    CHECK(visits.begin()->first == 8);
    CHECK(visits.rbegin()->first == 8 * blocks);
}

TEST_CASE("without the random map a pass misses a third of the blocks") {
    CHECK(job("rw=randwrite size=16m norandommap").footprint_blocks == Approx(32768 * 0.632).epsilon(0.03));
}

TEST_CASE("the seeds alone decide a random sequence") {
    const std::string settings = "rw=randrw size=256k";
    Options reseeded = as();
    reseeded.seed = 2;
    const Requests first = drain(job(settings));
    CHECK(drain(job(settings), 1ms) == first);
    CHECK(drain(job(settings, reseeded)) != first);
    CHECK(drain(job(settings + " randseed=7")) != first);
    const Requests clones = drain(job(settings + " numjobs=2"));
    CHECK(Requests(clones.begin() + 64, clones.end()) != first);
}

TEST_CASE("mixes of operations and sizes come out in their proportions, within the region") {
    const Requests requests = drain(job("rw=randrw rwmixread=70 bssplit=4k/60:16k/:64k/ size=1m io_size=100m"));
    CHECK(share(requests, [](auto& r) { return r.operation == Operation::read; }) == Approx(0.7).margin(0.03));
    CHECK(share(requests, [](auto& r) { return r.blocks == 8; }) == Approx(0.6).margin(0.03));
    CHECK(share(requests, [](auto& r) { return r.blocks == 32; }) == Approx(0.2).margin(0.03));
    CHECK(share(requests, [](auto& r) { return r.lba % 8 == 0 && r.lba + r.blocks <= 2048; }) == 1);
    CHECK(share(drain(job("bsrange=4k-16k size=32m")), [](auto& r) { return r.blocks == 24; }) ==
          Approx(0.25).margin(0.03));
}

TEST_CASE("skewed distributions have their theoretical weights") {
    double harmonic = 0;
    for (int rank = 1; rank <= 1000; ++rank)
        harmonic += std::pow(rank, -1.2);
    CHECK(share_of_hottest("zipf:1.2", 1) == Approx(1 / harmonic).margin(0.01));
    CHECK(share_of_hottest("pareto:0.2", 200) == Approx(0.8).margin(0.02));
    CHECK(share_of_hottest("normal:1", 167) == Approx(0.683).margin(0.02));
    CHECK(share_of_hottest("zoned:90/10:10/", 100) == Approx(0.9).margin(0.02));
}

TEST_CASE("runtime follows the ramp, and time_based repeats the region until then") {
    const Workload timed = job("size=8k time_based runtime=3ms ramp_time=1000us");
    CHECK(timed.phases[0][0]->ramp == 1ms);
    CHECK_FALSE(timed.requests);
    CHECK(brief(drain(timed, 1ms)) == "R0+8 R8+8 R0+8 R8+8");
    CHECK(brief(drain(job("size=8k runtime=1"), 1ms)) == "R0+8 R8+8");
    CHECK(brief(drain(job("rw=write size=1m runtime=1ms end_fsync=1"), 1ms)) == "W0+8 F");
}

TEST_CASE("a rate spaces requests out, for each direction") {
    CHECK(drain(job("size=12k rate_iops=1000")).back().due == 2ms);
    CHECK(drain(job("size=12k rate=8k")).back().due == 1s);
    const Requests mixed = drain(job("rw=randrw size=1m rate_iops=300,100 time_based runtime=1"));
    CHECK(mixed.size() == 400);
    CHECK(share(mixed, [](auto& r) { return r.operation == Operation::read; }) == 0.75);
    CHECK(std::is_sorted(mixed.begin(), mixed.end(), [](auto& a, auto& b) { return a.due < b.due; }));
    CHECK(drain(job("rate_iops=4000 rate_process=poisson runtime=1")).size() == Approx(4000).epsilon(0.05));
}

TEST_CASE("a synchronous engine keeps one request in flight") {
    CHECK(job("size=4k iodepth=16 ioengine=libaio").phases[0][0]->depth == 16);
    const Workload capped = job("size=4k iodepth=16 ioengine=psync");
    CHECK(capped.phases[0][0]->depth == 1);
    CHECK_THAT(capped.notes.at(0), Contains("synchronous"));
}

TEST_CASE("prefill leaves out only what is sure to have been written") {
    const auto prefill = [](const std::string& writer, const std::string& reader) {
        return open_text(file_of("[w] rw=write size=8k" + writer + " [r] size=16k" + reader)).prefill;
    };
    CHECK(prefill("", " stonewall") == Extents{{16, 16}});
    CHECK(prefill("", "") == Extents{{0, 32}});
    CHECK(prefill(" runtime=1", " stonewall") == Extents{{0, 32}});
    CHECK(job("rw=randrw offset=4k size=1m time_based runtime=1").prefill == Extents{{8, 2048}});
    CHECK(job("rw=randwrite time_based runtime=1").prefill.empty());
    CHECK(job("rw=randread number_ios=3").prefill.size() == 3);
    CHECK(job("rw=randread time_based runtime=1 rate_iops=5").prefill.size() == 5);
}

TEST_CASE("options about the host change nothing") {
    CHECK(drain(job("size=8k direct=1 filename=${DISK} group_reporting cpus_allowed=0 log_avg_msec=9 nrfiles=1")) ==
          drain(job("size=8k")));
}

TEST_CASE("a note says that jobs share the drive, unless they name one file") {
    CHECK(job("size=4k filename=a\\:b [next] size=4k filename=a\\:b").notes.empty());
    CHECK_THAT(job("size=4k filename=a [next] size=4k filename=b").notes.at(0), Contains("overlap"));
}

TEST_CASE("a note says that there is no page cache, to a job that asks for it") {
    CHECK_THAT(job(GENERATE("size=4k direct=0", "size=4k buffered=1")).notes.at(0), Contains("page cache"));
    CHECK(job("size=4k direct=0 buffered=0").notes.empty());
}

TEST_CASE("a job may have 256 options, and no more") {
    std::string settings = "size=4k";
    for (int count = 1; count < 256; ++count)
        settings += " thread";
    CHECK(job(settings).requests == 1);
    CHECK_THAT(refusal(file_of("[job] " + settings + " thread")), StartsWith("input:258: a job has over 256 options"));
}

TEST_CASE("each of fio's own examples is planned, or refused with the option at fault") {
    const Options large{.drive_blocks = (128_GiB).count / block_bytes};
    unsigned planned = 0, refused = 0;
    for (const auto& file : std::filesystem::directory_iterator("/usr/share/doc/fio/examples")) {
        if (file.path().extension() != ".fio")
            continue;
        const std::string message = refusal_by([&] { fio::plan(fio::read_job_file(file), large, 0); });
        ++(message.empty() ? planned : refused);
        if (!message.empty())
            CHECK_THAT(message, Catch::Matches(R"(.*\.fio:\d+: '\w+(=.*)?': .*)"));
    }
    CHECK(planned == 24);
    CHECK(refused == 62);
}

TEST_CASE("an option that cannot be honoured is refused by name") {
    const std::string setting =
        GENERATE("verify=md5", "thinktime=5", "nrfiles=2", "iodpeth=4", "ioengine=cpuio", "ioengine=pysnc",
                 "ioengine=pmemblk", "filename=a:b", "rw=sideways", "rw=randread:8", "bs=0", "bs=4KiB", "bs=4q",
                 "size=1.5g", "size=${SIZE}", "size=99999p", "offset=100", "iodepth=0", "iodepth=65536", "numjobs=4097",
                 "rwmixread=101", "runtime=1y", "runtime=101d", "bssplit=4k/60:8k/60", "random_distribution=zipf:1",
                 "random_distribution=zoned:50/100", "size=");
    CHECK_THAT(refusal(file_of("[job] size=1m " + setting)), StartsWith("input:3: '" + setting + "'"));
}

TEST_CASE("a job that cannot run is refused at its heading") {
    const auto [settings, cause] = GENERATE(table<std::string, std::string>({
        {"size=2g", "--set ssd.capacity="},
        {"offset=1g", "--set ssd.capacity="},
        {"size=1m numjobs=3 offset_increment=512m", "--set ssd.capacity="},
        {"size=1k", "no request"},
        {"bs=512m", "256MiB"},
        {"time_based", "runtime"},
        {"rate=1m rate_iops=5", "exclude"},
        {"rw=rw rate_iops=,5", "one direction"},
        {"rate=1", "100 days"},
    }));
    CHECK_THAT(refusal(file_of("[job] " + settings)), StartsWith("input:1: ") && Contains(cause));
}

TEST_CASE("a script's job takes the script's units and needs no engine for its depth") {
    const Workload workload = fio_job({{"rw", "write"}, {"bs", "4KiB"}, {"size", "8k"}, {"iodepth", "4"}}, as());
    CHECK(workload.phases.at(0).at(0)->depth == 4);
    CHECK(workload.notes.empty());
    CHECK(brief(drain(workload)) == "W0+8 W8+8");
    CHECK_THROWS_WITH(fio_job({{"flow", "1"}}, as()), StartsWith("fio job: 'flow=1'"));
}

} // namespace
} // namespace coffer::workload::test
