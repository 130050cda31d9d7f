#include "models/pcie/link.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

/// A link whose three paths each run from a requester to a memory that takes no time.
struct Wired {
    struct Ends {
        Ends(const std::string& name, kit::Context& context, pcie::Link::Path& path)
            : from((name + "_from").c_str(), context), to((name + "_to").c_str(), context) {
            from.port.bind(path.in);
            path.out.bind(to.port);
        }

        Requester from;
        Memory to;
    };

    Wired(const std::string& name, kit::Context& context)
        : link(name.c_str(), context), config(name + "_config", context, link.config),
          mmio(name + "_mmio", context, link.mmio), dma(name + "_dma", context, link.dma) {}

    pcie::Link link;
    Ends config, mmio, dma;
};

TEST_IN_BOTH_TIMINGS("a page crosses the link in the time that its packets take") {
    struct Shape {
        const char *generation, *lanes, *payload;
        double bytes_per_ns; ///< Transfers times coding efficiency times lanes, over eight
        int packets, completions;
    };
    const std::vector<Shape> shapes{{"1", "1", "128", 2.5 * 8 / 10 * 1 / 8, 32, 32},
                                    {"2", "8", "256", 5.0 * 8 / 10 * 8 / 8, 16, 16},
                                    {"3", "4", "256", 8.0 * 128 / 130 * 4 / 8, 16, 16},
                                    {"4", "2", "512", 16.0 * 128 / 130 * 2 / 8, 8, 8},
                                    {"5", "16", "4096", 32.0 * 128 / 130 * 16 / 8, 1, 8}};
    constexpr double overhead = 24, latency = 150, requests = 8;
    kit::Settings settings;
    for (const Shape& shape : shapes) {
        const std::string name = std::string("gen") + shape.generation;
        settings.insert({{name + ".generation", shape.generation},
                         {name + ".lanes", shape.lanes},
                         {name + ".max_payload", shape.payload}});
    }
    Simulation rig(timing, settings);
    std::deque<Wired> links;
    for (const Shape& shape : shapes)
        links.emplace_back(std::string("gen") + shape.generation, rig.context);
    rig.run([&] {
        for (std::size_t index = 0; index < shapes.size(); ++index) {
            const Shape& shape = shapes[index];
            CAPTURE(shape.generation);
            Requester& drive = links[index].dma.from;
            CHECK(to_ns(drive.finish(drive.start_write(0, noise(4096))).took) ==
                  Approx((4096 + shape.packets * overhead) / shape.bytes_per_ns + latency).margin(0.002));
            const auto& read = drive.finish(drive.start_read(0, 4096));
            CHECK(read.data == noise(4096));
            CHECK(to_ns(read.took) ==
                  Approx((4096 + (requests + shape.completions) * overhead) / shape.bytes_per_ns + 2 * latency)
                      .margin(0.002));
        }
    });
}

TEST_IN_BOTH_TIMINGS("packets queue for their own direction of the link only") {
    Simulation rig(timing, {{"link.generation", "1"}}); // With four lanes, a byte a nanosecond
    Wired wired("link", rig.context);
    rig.run([&] {
        const auto& aligned = wired.dma.from.start_write(0, noise(256));
        const auto& straddling = wired.dma.from.start_write(255, noise(2));
        const auto& posted = wired.mmio.from.start_write(0, noise(4));
        pass(1us);
        CHECK(aligned.took == 280ns + 150ns);
        CHECK(straddling.took == 280ns + 50ns + 150ns);
        CHECK(posted.took == 28ns);
        CHECK(wired.mmio.to.visits.at(0).time == 28ns + 150ns);
    });
}

TEST_CASE("a link that is down carries nothing") {
    Simulation rig;
    Wired wired("link", rig.context);
    const Wire lost(wired.link.lost, rig.context.power);
    rig.run([&] {
        wired.link.set_connected(false);
        CHECK(lost.high());
        CHECK(wired.dma.from.finish(wired.dma.from.start_read(0, 8)).status == tlm::TLM_GENERIC_ERROR_RESPONSE);
        CHECK(wired.dma.to.visits.empty());
    });
}

} // namespace
} // namespace coffer::test
