#include "models/ssd/boot_flash.hpp"

#include "models/kit/bytes_parameter.hpp"
#include "models/kit/checksum.hpp"

#include <bit>

namespace coffer::ssd {
namespace {

std::optional<crypto::PublicKey> declare_public_key(const kit::Scope& scope) {
    const std::vector<std::uint8_t> key = kit::declare_bytes(
        scope, "public_key", sizeof(crypto::PublicKey),
        "Ed25519 key with which an update of the drive's firmware must be signed; with none, any is taken");
    return key.empty() ? std::nullopt : std::optional(part_of<crypto::PublicKey>(key));
}

} // namespace

BootFlash::BootFlash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system,
                     cpu::MemoryRange memory)
    : JobEngine(name, context, system), memory_(memory), public_key_(declare_public_key(*this)) {
    registers.declare({
        kit::read_only("running", SSD_BOOT_RUNNING, running_).described("The slot that was loaded at power-on: 1 or 2"),
        {.name = "next",
         .offset = SSD_BOOT_NEXT,
         .width = 4,
         .read = [this](unsigned) { return selector().loads_update ? SSD_UPDATE_SLOT : SSD_FACTORY_SLOT; },
         .help = "The slot to be loaded at the next power-on"},
        {.name = "revisions",
         .offset = SSD_BOOT_REVISIONS,
         .width = 8,
         .count = 2,
         .read =
             [this](unsigned index) {
                 return std::bit_cast<std::uint64_t>(index == 0 ? factory_revision_ : selector().revision);
             },
         .help = "For each slot: the 8 characters of its firmware's `firmware_revision`, or zeros if it is empty"},
    });
}

BootFlash::Selector BootFlash::selector() const {
    Selector stored;
    selector_.read(0, bytes_of(stored));
    stored.bank &= 1;
    return stored;
}

std::vector<std::uint8_t> BootFlash::contents(unsigned bank, std::uint32_t length) const {
    std::vector<std::uint8_t> bytes(std::min<std::uint32_t>(length, SSD_BOOT_BANK_SIZE));
    banks_.read(std::uint64_t{bank} * SSD_BOOT_BANK_SIZE, bytes);
    return bytes;
}

BootFlash::Revision BootFlash::revision_of(const cpu::ElfImage& image) {
    Revision revision{'?'};
    const std::optional<std::uint64_t> address = image.symbol("firmware_revision");
    if (const cpu::ElfImage::Segment* segment = address ? image.segment_at(*address) : nullptr) {
        const ByteView rest = ByteView(segment->bytes).subspan(*address - segment->linked_at);
        std::copy_n(rest.begin(), std::min(rest.size(), revision.size()), revision.begin());
    }
    return revision;
}

std::optional<cpu::ElfImage> BootFlash::judge(ByteView update, ssd_job_status& status) const {
    constexpr std::size_t size = SSD_BOOT_SIGNATURE_SIZE;
    if (public_key_ &&
        (update.size() < size || !crypto::is_signed(update.first(update.size() - size),
                                                    part_of<crypto::Signature>(update.last(size)), *public_key_))) {
        status = SSD_JOB_NO_KEY;
        return std::nullopt;
    }
    try {
        std::optional<cpu::ElfImage> image(std::in_place, qualified("update"), update);
        cpu::require_within(*image, {memory_});
        return image;
    } catch (const kit::InputError&) {
        status = SSD_JOB_BAD_DATA;
        return std::nullopt;
    }
}

const cpu::ElfImage* BootFlash::load(const Selector& chosen) {
    const std::vector<std::uint8_t> bytes = contents(chosen.bank, chosen.length);
    if (kit::checksum(bytes) != chosen.checksum)
        return nullptr;
    if (const auto known = loaded_.find(bytes); known != loaded_.end())
        return &known->second;
    ssd_job_status status = SSD_JOB_OK;
    std::optional<cpu::ElfImage> image = judge(bytes, status);
    return image ? &loaded_.emplace(bytes, std::move(*image)).first->second : nullptr;
}

const cpu::ElfImage& BootFlash::choose(const cpu::ElfImage& factory) {
    factory_revision_ = revision_of(factory);
    const Selector chosen = selector();
    const cpu::ElfImage* update = chosen.loads_update ? load(chosen) : nullptr;
    running_ = update != nullptr ? SSD_UPDATE_SLOT : SSD_FACTORY_SLOT;
    return update != nullptr ? *update : factory;
}

kit::Task BootFlash::download(Work& work) {
    const ssd_boot_job& job = work.job;
    if (job.length == 0 || job.length > SSD_PAGE_SIZE || job.offset > SSD_BOOT_BANK_SIZE - job.length) {
        work.status = SSD_JOB_INVALID;
        co_return;
    }
    std::vector<std::uint8_t> data(job.length);
    co_await Move(bus, tlm::TLM_READ_COMMAND, job.source, data, work);
    const auto write = [&](std::size_t length) {
        banks_.write(std::uint64_t{selector().bank ^ 1U} * SSD_BOOT_BANK_SIZE + job.offset,
                     ByteView(data).first(length));
    };
    kit::Change change{"boot flash write", work.at.now(), work.at.now() + *write_time, [&] { write(data.size()); },
                       [&] { write(context().random.below(data.size())); }};
    if (work.ok())
        co_await power().apply(std::move(change));
}

kit::Task BootFlash::carry_out(Work& work) {
    const ssd_boot_job& job = work.job;
    if (job.operation == SSD_BOOT_DOWNLOAD) {
        co_await download(work);
        co_return;
    }
    work.at.advance_to(work.at.now() + *write_time);
    co_await work.at.sync();
    Selector next = selector();
    if (job.operation > SSD_BOOT_SELECT || job.next > SSD_UPDATE_SLOT || job.length > SSD_BOOT_BANK_SIZE) {
        work.status = SSD_JOB_INVALID;
    } else if (job.operation == SSD_BOOT_REPLACE) {
        next.bank ^= 1;
        const std::vector<std::uint8_t> bytes = contents(next.bank, job.length);
        if (const std::optional<cpu::ElfImage> image = judge(bytes, work.status))
            next = {job.length, kit::checksum(bytes), next.bank, next.loads_update, revision_of(*image)};
    } else if (job.next == SSD_UPDATE_SLOT && next.length == 0) {
        work.status = SSD_JOB_BLANK;
    }
    if (job.next != 0)
        next.loads_update = job.next == SSD_UPDATE_SLOT;
    if (work.ok())
        power().apply_now("boot selector write", [&] { selector_.write(0, bytes_of(next)); });
}

} // namespace coffer::ssd
