// The flash controller's jobs, and what they do to the cells. When the dies get to them is in flash_dies.cpp.
#include "models/ssd/flash.hpp"

namespace coffer::ssd {

Flash::Flash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system,
             const Geometry& geometry)
    : JobEngine(name, context, system), times(*this, geometry), ageing(*this, geometry),
      cells(geometry.blocks(), geometry.pages_per_block()), geometry_(geometry),
      array_(cells, geometry, context.random),
      live_(power(),
            {std::vector<Die>(geometry.dies()), std::vector(*geometry.channels, kit::Resource(channels_busy))}) {
    if (!*multi_plane && geometry.planes_per_block() > 1)
        throw kit::InputError(
            "{}: a superblock is programmed in all its planes at once; leave it true, or set {}=any-page",
            qualified("multi_plane"), qualified("plane_rule"));
    context.exposed.stores.push_back({qualified("cells"), kit::Trust::drive, &cells});
    for (unsigned channel = 0; channel < *geometry.channels; ++channel)
        channel_probes_.emplace_back(*this, fmt::format("channel{}", channel));
    for (unsigned die = 0; die < geometry.dies(); ++die)
        die_probes_.emplace_back(*this, fmt::format("die{}", die));
    for (std::uint64_t marked = 0; marked < *geometry.factory_bad_blocks;) {
        const std::uint32_t block = context.random.below(geometry.blocks());
        marked += !array_.is_marked_bad(block);
        array_.mark_bad(block);
    }
}

Time Flash::blank_check_time() const {
    // An idle die starts on the first seek alone, and the other planes' seeks make a second batch.
    const std::uint64_t planes = geometry_.planes() / geometry_.dies();
    return *times.first().read * geometry_.blocks_per_plane() *
           (*multi_plane ? std::min<std::uint64_t>(planes, 2) : planes);
}

kit::Task Flash::carry_out(Work& work) {
    const std::uint32_t word = work.job.operation;
    const std::size_t count = word & SSD_FLASH_LIST ? word >> SSD_FLASH_COUNT_SHIFT : 1;
    if ((word & SSD_FLASH_OPERATION_MASK) > SSD_FLASH_SEEK || count == 0 || count > SSD_MAX_WORD_LINE) {
        work.status = SSD_JOB_INVALID;
        co_return;
    }
    Request request{work, static_cast<ssd_flash_operation>(word & SSD_FLASH_OPERATION_MASK)};
    kit::RecycledVector<Part> parts;
    parts.reserve(count);
    parts.emplace_back(work.job);
    if (count > 1) {
        kit::RecycledVector<ssd_flash_job> others(count - 1);
        const ByteSpan bytes(bytes_of(others.front()).data(), others.size() * sizeof(ssd_flash_job));
        co_await Move(bus, tlm::TLM_READ_COMMAND, work.address + sizeof(ssd_flash_job), bytes, work);
        for (const ssd_flash_job& other : others)
            parts.emplace_back(other);
    }
    if (work.ok() && !is_well_formed(request.operation, parts))
        work.status = SSD_JOB_INVALID;
    if (!work.ok())
        co_return;

    const kit::Span span(jobs, work.at, operation_names[request.operation], kit::decimal("page", work.job.page));
    kit::RecycledVector<Operation> operations = operations_of(request, parts);
    const unsigned die = operations.front().place.die;
    for (Operation& operation : operations)
        enqueue(operation, operation.is_read() && (word & SSD_FLASH_URGENT));
    for (Part& part : parts) {
        if (request.operation == SSD_FLASH_READ)
            cells.warm(part.job.page);
        if (request.operation != SSD_FLASH_PROGRAM || !work.ok())
            continue;
        co_await Move(bus, tlm::TLM_READ_COMMAND, part.job.data, part.page.data, work);
        std::ranges::copy(part.job.spare, part.page.spare.begin());
        part.page.seal();
    }
    co_await work.at.sync();
    if (!work.ok()) {
        std::erase_if(live_->dies[die].in_order, [&](const Operation* each) { return &each->request == &request; });
        co_return dispatch(die);
    }

    struct Turn : std::suspend_always {
        Flash* flash;
        Request* request;
        unsigned die;
        void await_suspend(std::coroutine_handle<> waiter) const {
            request->waiter = waiter;
            flash->dispatch(die);
        }
    };
    co_await Turn{{}, this, &request, die};

    if (operations.front().is_read())
        co_await return_reads(work, parts);
    else if (request.operation == SSD_FLASH_SEEK)
        co_await Move(bus, tlm::TLM_WRITE_COMMAND, work.address, bytes_of(parts.front().job), work);
}

bool Flash::is_well_formed(ssd_flash_operation operation, std::span<const Part> parts) const {
    const std::uint32_t first = parts.front().job.page, per_block = geometry_.pages_per_block();
    for (std::uint32_t index = 1; index < parts.size(); ++index)
        if (const std::uint32_t page = parts[index].job.page;
            page / per_block != first / per_block || (operation == SSD_FLASH_PROGRAM && page != first + index))
            return false;
    return first < geometry_.pages() &&
           (operation == SSD_FLASH_PROGRAM ? parts.size() % geometry_.pages_per_program() == 0
                                           : operation < SSD_FLASH_PROGRAM || parts.size() == 1);
}

kit::RecycledVector<Flash::Operation> Flash::operations_of(Request& request, std::span<Part> parts) const {
    const std::size_t each = request.operation == SSD_FLASH_PROGRAM ? geometry_.pages_per_program() : 1;
    kit::RecycledVector<Operation> operations;
    operations.reserve(request.pending = parts.size() / each);
    for (; !parts.empty(); parts = parts.subspan(each)) {
        const Geometry::Place place = geometry_.place_of(parts.front().job.page);
        const bool needs_all = geometry_.planes_per_block() > 1 && request.operation > SSD_FLASH_READ_SPARE;
        operations.push_back(
            {request, parts.first(each), place, std::uint8_t(needs_all ? UINT8_MAX : 1 << place.plane)});
    }
    return operations;
}

/// The job's own status is that of its first read that is not sound.
kit::Task Flash::return_reads(Work& work, std::span<Part> parts) {
    const std::uint32_t word = work.job.operation;
    for (std::uint64_t address = work.address; Part & part : parts) {
        if (work.ok())
            work.status = part.status;
        if ((word & SSD_FLASH_OPERATION_MASK) == SSD_FLASH_READ)
            co_await Move(bus, tlm::TLM_WRITE_COMMAND, part.job.data, part.page.data, work);
        std::ranges::copy(part.page.spare, part.job.spare);
        part.job.operation = (word & (SSD_FLASH_OPERATION_MASK | SSD_FLASH_URGENT)) |
                             (word & SSD_FLASH_LIST ? part.status << SSD_FLASH_STATUS_SHIFT : 0) |
                             part.errors << SSD_FLASH_ERRORS_SHIFT;
        co_await Move(bus, tlm::TLM_WRITE_COMMAND, address, bytes_of(part.job), work);
        address += sizeof part.job;
    }
}

bool Flash::sense(Operation& operation) {
    Part& part = operation.parts.front();
    const bool with_data = operation.request.operation == SSD_FLASH_READ;
    part.status = array_.read(part.job.page, part.page, with_data);
    if (!with_data || part.status != SSD_JOB_OK)
        return true;
    part.errors = ageing.errors_in(part.job.page);
    if (faults.decays.strikes()) {
        array_.decay(part.job.page);
        part.status = array_.read(part.job.page, part.page, with_data);
    } else if (part.errors > *ageing.ecc_bits || faults.misreads.strikes()) {
        array_.disturb(part.page.data);
        part.status = part.page.judge_data();
        return false;
    }
    corrected_bits += part.errors;
    return true;
}

bool Flash::fails(const Operation& operation) {
    kit::Countdown& injected = operation.request.operation == SSD_FLASH_PROGRAM ? faults.programs : faults.erases;
    return injected.strikes() || (*failure_rate > 0 && context().random.fraction() < *failure_rate);
}

/// A job whose program has failed does not go on to the rest of its word line.
void Flash::end_change(const Batch& batch) {
    for (Operation* operation : batch) {
        Work& work = operation->request.work;
        if (!work.ok())
            continue;
        const bool whole = !fails(*operation);
        if (operation->request.operation == SSD_FLASH_ERASE)
            end_erase(*operation, whole);
        else
            for (unsigned plane = 0; plane < geometry_.planes_per_block(); ++plane)
                end_program(*operation, plane, whole);
        failures += !work.ok();
    }
}

/// Planes do not finish in step, so a cut may find each untouched, spoilt or whole. The first is always spoilt.
void Flash::tear_change(const Batch& batch) {
    for (Operation* operation : batch) {
        const bool is_erase = operation->request.operation == SSD_FLASH_ERASE;
        const unsigned planes = !operation->request.work.ok() ? 0 : is_erase ? 1 : geometry_.planes_per_block();
        for (unsigned plane = 0; plane < planes; ++plane) {
            const bool is_first = plane == 0 && operation == batch.front();
            const std::uint64_t progress = is_first ? 1 : context().random.below(3);
            if (progress > 0 && is_erase)
                end_erase(*operation, progress == 2);
            else if (progress > 0)
                end_program(*operation, plane, progress == 2);
        }
    }
}

void Flash::end_program(Operation& operation, unsigned plane, bool whole) {
    const std::size_t count = geometry_.pages_per_nand_page();
    const std::span<const Part> parts = operation.parts.subspan(plane * count, count);
    programs += count;
    cache_programs += geometry_.is_cache(operation.place.block) ? count : 0;
    ageing.note_program(parts.front().job.page);
    for (const Part& part : parts) {
        if (whole && programmed)
            programmed(part.job.page, part.page);
        if (whole)
            cells.store(part.job.page, part.page);
        else
            array_.spoil_program(part.job.page, part.page);
    }
    if (whole)
        return;
    array_.spoil_paired_pages(parts.front().job.page, plane == 0);
    operation.request.work.status = SSD_JOB_FAILED;
}

void Flash::end_erase(Operation& operation, bool whole) {
    ++erases;
    cache_erases += geometry_.is_cache(operation.place.block);
    if (const bool survives = ageing.note_erase(operation.place.block); whole && survives)
        return cells.erase(operation.place.block);
    array_.spoil_erase(operation.place.block);
    operation.request.work.status = SSD_JOB_FAILED;
}

std::pair<std::uint32_t, std::uint32_t> Flash::wear_extremes() const {
    std::uint32_t least = ~0U, most = 0;
    for (std::uint64_t block = 0; block < geometry_.blocks(); ++block) {
        if (const std::uint64_t next = ageing.next_worn(block); next > block) {
            least = 0;
            block = next - 1;
        } else if (!geometry_.is_cache(block) && !array_.is_marked_bad(block)) {
            least = std::min(least, ageing.wear_of(block));
            most = std::max(most, ageing.wear_of(block));
        }
    }
    return {std::min(least, most), most};
}

} // namespace coffer::ssd
