// FESSD's three kinds of drive, built as a 2 TB drive for PCIe 4 is today. docs/tlc.md gives the reason for each value.
#include "platform/machines/catalog.hpp"

namespace coffer::machines {
namespace {

kit::Settings tlc_drive(const char* encryption, const char* buffer) {
    return {
        {"pcie.link.generation", "4"},
        {"pcie.link.max_payload", "512B"},

        {"ssd.capacity", "2TiB"},
        {"ssd.nand.cell", "tlc"},
        {"ssd.nand.page_size", "16KiB"},
        {"ssd.nand.pages_per_block", "1536"},
        {"ssd.nand.channels", "8"},
        {"ssd.nand.dies", "4"},
        {"ssd.nand.planes", "4"},
        {"ssd.nand.plane_rule", "same-page"},
        {"ssd.nand.independent_reads", "true"},
        {"ssd.nand.suspensions", "16"},
        {"ssd.nand.rate", "1600MHz"},
        {"ssd.nand.erase_time", "5ms"},
        {"ssd.nand.endurance", "3000"},
        {"ssd.nand.ecc_bits", "320"},

        {"ssd.ftl.spare", "0.07"},
        {"ssd.ftl.keep_free", "0"},
        {"ssd.ftl.slc_cache", "0.01"},
        {"ssd.ftl.streams", "2"},
        {"ssd.ftl.reads_first", "true"},

        {"ssd.cores", "4"},
        {"ssd.clock", "1500MHz"},
        {"ssd.nvme.slots", "256"},
        {"ssd.dram.rate", "3200MHz"},

        {"ssd.aes.latency", "100ns"},
        {"ssd.aes.interval", "32ns"},
        {"ssd.aes.units", "8"},
        {"ssd.encryption", encryption},
        {"ssd.own_key", "true"},

        {"ssd.buffer.kind", buffer},
        {"ssd.buffer.size", "16MiB"},
        {"ssd.buffer.read_latency", "16ns"},
        {"ssd.buffer.write_latency", "32ns"},
        {"ssd.buffer.writers", "16"},
        {"ssd.buffer.drain_above", "0.25"},
        {"ssd.buffer.idle_after", "100ms"},
    };
}

} // namespace

void add_tlc(Catalog& catalog) {
    const auto add = [&](const char* name, const char* colour, const char* summary, kit::Settings settings) {
        catalog.add({.name = name,
                     .summary = summary,
                     .parts = {.drive = true},
                     .settings = std::move(settings),
                     .family = "tlc-plain",
                     .colour = colour,
                     .is_by_name_only = true});
    };
    add("tlc-plain", "#7d8590", "A 2 TB drive of TLC flash with no protection", tlc_drive("none", "nonvolatile"));
    add("tlc-encrypted", "#c9731a", "That drive, which encrypts each write before it is buffered",
        tlc_drive("before-buffer", "nonvolatile"));
    add("tlc-fessd", "#15508a", "That drive, which buffers plaintext behind an access code",
        tlc_drive("after-buffer", "acm"));
}

} // namespace coffer::machines
