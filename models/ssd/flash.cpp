#include "models/ssd/flash.hpp"

namespace coffer::ssd {
namespace {

constexpr std::uint32_t counts_per_chunk = 1024;
constexpr std::size_t spare_transfer = sizeof(NandPage) - SSD_PAGE_SIZE;

constexpr std::array<std::string_view, SSD_FLASH_SEEK + 1> operation_names{"read",  "read spare", "program",
                                                                           "erase", "mark bad",   "seek"};

/// The two kinds of read are one operation to the die.
std::uint32_t kind_of(const ssd_flash_job& job) {
    return job.operation == SSD_FLASH_READ_SPARE ? std::uint32_t{SSD_FLASH_READ} : job.operation;
}

} // namespace

Flash::Flash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system,
             const Geometry& geometry, std::uint32_t endurance)
    : JobEngine(name, context, system), cells(*this, "cells", NandArray::layout(geometry.pages()), kit::Trust::drive),
      geometry_(geometry), endurance_(endurance),
      wear_(*this, "wear", {geometry.blocks() / counts_per_chunk + 1, counts_per_chunk * sizeof(std::uint32_t)},
            kit::Trust::drive),
      array_(cells, *geometry.pages_per_block, context.random),
      live_(power(), {std::vector(geometry.dies(), Die{std::vector<Queue>(*geometry.planes_per_die)}),
                      std::vector(*geometry.channels, kit::Resource(channels_busy))}) {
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
    const std::uint64_t planes = *geometry_.planes_per_die;
    return *read_time * geometry_.blocks_per_plane() * (*multi_plane ? std::min<std::uint64_t>(planes, 2) : planes);
}

Flash::Operation::Operation(Work& job, const Geometry& geometry)
    : work(job), block(job.job.page / *geometry.pages_per_block), die(geometry.plane_of(block) % geometry.dies()),
      plane(geometry.plane_of(block) / geometry.dies()) {}

void Flash::show_on_die(const Operation& operation, std::string_view what, Time begin, Time duration) const {
    if (context().tracing.numbers_flows)
        die_probes_[operation.die].span(begin, begin + duration, operation.work.at.flow(), what,
                                        kit::decimal("block", operation.block),
                                        kit::decimal("page", operation.work.job.page));
}

void Flash::show_on_channel(const Operation& operation, std::string_view what, Time end, Time duration) const {
    if (context().tracing.numbers_flows)
        channel_probes_[operation.die % channel_probes_.size()].span(
            end - duration, end, operation.work.at.flow(), what, kit::decimal("page", operation.work.job.page));
}

kit::Task Flash::carry_out(Work& work) {
    ssd_flash_job& job = work.job;
    if (job.page >= geometry_.pages() || job.operation > SSD_FLASH_SEEK) {
        work.status = SSD_JOB_INVALID;
        co_return;
    }
    const kit::Span span(jobs, work.at, operation_names[job.operation], kit::decimal("page", job.page));
    Operation operation(work, geometry_);
    queue_of(operation).push_back(&operation);
    if (job.operation == SSD_FLASH_READ)
        array_.warm(job.page);
    if (job.operation == SSD_FLASH_PROGRAM) {
        co_await Move(bus, tlm::TLM_READ_COMMAND, job.data, operation.page.data, work);
        if (!work.ok()) {
            std::erase(queue_of(operation), &operation);
            wake_die_of(operation);
            co_return;
        }
        std::ranges::copy(job.spare, operation.page.spare.begin());
        operation.page.seal();
    }
    co_await work.at.sync();

    struct Turn : std::suspend_always {
        Flash* flash;
        Operation* operation;
        void await_suspend(std::coroutine_handle<> waiter) const {
            operation->waiter = waiter;
            operation->order = flash->live_->jobs++;
            flash->wake_die_of(*operation);
        }
    };
    co_await Turn{{}, this, &operation};

    if (job.operation == SSD_FLASH_READ)
        co_await Move(bus, tlm::TLM_WRITE_COMMAND, job.data, operation.page.data, work);
    if (kind_of(job) == SSD_FLASH_READ)
        std::ranges::copy(operation.page.spare, job.spare);
    if (kind_of(job) == SSD_FLASH_READ || job.operation == SSD_FLASH_SEEK)
        co_await Move(bus, tlm::TLM_WRITE_COMMAND, work.address, bytes_of(job), work);
}

Flash::Queue& Flash::queue_of(const Operation& operation) {
    return live_->dies[operation.die].planes[operation.plane];
}

void Flash::wake_die_of(const Operation& operation) {
    if (!std::exchange(live_->dies[operation.die].busy, true))
        spawn(run_die(operation.die));
}

void Flash::take_batch(Die& die, Batch& batch) const {
    batch.clear();
    const auto ready = [](const Queue& queue) { return !queue.empty() && queue.front()->waiter; };
    const Operation* oldest = nullptr;
    for (const auto& queue : die.planes)
        if (ready(queue) && (oldest == nullptr || queue.front()->order < oldest->order))
            oldest = queue.front();
    for (auto& queue : die.planes) {
        if (!ready(queue) || kind_of(queue.front()->work.job) != kind_of(oldest->work.job))
            continue;
        if (*multi_plane || queue.front() == oldest) {
            batch.push_back(queue.front());
            queue.erase(queue.begin());
        }
    }
}

kit::Task Flash::run_die(unsigned die) {
    kit::Resource& channel = live_->channels[die % *geometry_.channels];
    kit::Cursor at = cursor();
    Batch batch;
    batch.reserve(*geometry_.planes_per_die);
    for (take_batch(live_->dies[die], batch); !batch.empty(); take_batch(live_->dies[die], batch)) {
        const Time began = at.now();
        const std::uint32_t kind = kind_of(batch.front()->work.job);
        if (kind == SSD_FLASH_READ)
            co_await read(batch, channel, at);
        else if (kind == SSD_FLASH_PROGRAM)
            co_await program(batch, channel, at);
        else if (kind == SSD_FLASH_ERASE)
            co_await erase(batch, at);
        else if (kind == SSD_FLASH_MARK_BAD)
            co_await mark_bad(batch, at);
        else
            co_await seek(batch, at);
        if (kind != SSD_FLASH_READ)
            for (const Operation* operation : batch)
                scheduler().resume_at(at.now(), operation->waiter);
        dies_busy += at.now() - began;
        co_await at.sync();
    }
    live_->dies[die].busy = false;
}

/// Each job goes on when its own page has crossed the channel; the die is busy until the last has.
kit::Task Flash::read(const Batch& batch, kit::Resource& channel, kit::Cursor& at) {
    for (const Operation* operation : batch)
        show_on_die(*operation, "sense", at.now(), *read_time);
    co_await at.wait(*read_time);
    co_await at.sync();
    Time crossed{};
    for (Operation* operation : batch) {
        const bool with_data = operation->work.job.operation == SSD_FLASH_READ;
        const Time transfer = rate->duration_of(with_data ? sizeof(NandPage) : spare_transfer);
        for (std::uint64_t left = *read_retries; !sense(*operation) && left > 0; --left) {
            ++retries; // The controller finds the errors only when the page has crossed.
            crossed = channel.book(at.now(), transfer);
            show_on_channel(*operation, "data out", crossed, transfer);
            show_on_die(*operation, "sense again", crossed, *read_time);
            co_await at.until(crossed + *read_time);
            co_await at.sync();
        }
        crossed = channel.book(at.now(), transfer);
        show_on_channel(*operation, "data out", crossed, transfer);
        scheduler().resume_at(crossed, operation->waiter);
        ++reads;
    }
    co_await at.until(crossed);
}

bool Flash::sense(Operation& operation) {
    Work& work = operation.work;
    const bool with_data = work.job.operation == SSD_FLASH_READ;
    work.status = array_.read(work.job.page, operation.page, with_data);
    if (!with_data || !work.ok())
        return true;
    if (faults.decays.strikes()) {
        array_.decay(work.job.page);
        work.status = array_.read(work.job.page, operation.page, with_data);
    } else if (faults.misreads.strikes()) {
        array_.disturb(operation.page.data);
        work.status = operation.page.judge_data();
        return false;
    }
    return true;
}

kit::Task Flash::program(const Batch& batch, kit::Resource& channel, kit::Cursor& at) {
    for (Operation* operation : batch)
        if (!array_.may_program(operation->work.job.page))
            operation->work.status = SSD_JOB_INVALID;
    const Time transfer = rate->duration_of(batch.size() * sizeof(NandPage)), loaded = channel.book(at.now(), transfer);
    const Time each = transfer / std::ssize(batch);
    for (std::int64_t index = 0; index < std::ssize(batch); ++index)
        show_on_channel(*batch[index], "data in", loaded - (std::ssize(batch) - 1 - index) * each, each);
    return change_cells(batch, "flash program", loaded, *program_time);
}

kit::Task Flash::erase(const Batch& batch, kit::Cursor& at) {
    for (Operation* operation : batch)
        if (array_.is_marked_bad(operation->block))
            operation->work.status = SSD_JOB_BAD_BLOCK;
    return change_cells(batch, "flash erase", at.now(), *erase_time);
}

kit::Task Flash::change_cells(const Batch& batch, std::string_view what, Time begin, Time duration) {
    for (const Operation* operation : batch)
        show_on_die(*operation, operation_names[operation->work.job.operation], begin, duration);
    const auto complete = [this, &batch] {
        for (Operation* operation : batch)
            if (operation->work.ok())
                end_change(*operation, !fails(*operation));
    };
    // Planes do not finish in step, so a cut may find each untouched, spoilt or whole. The first is always spoilt.
    const auto tear = [this, &batch] {
        for (Operation* operation : batch) {
            const std::uint64_t progress = operation == batch.front() ? 1 : context().random.below(3);
            if (operation->work.ok() && progress > 0)
                end_change(*operation, progress == 2);
        }
    };
    return power().apply({what, begin, begin + duration, complete, tear});
}

bool Flash::fails(const Operation& operation) {
    kit::Countdown& injected = operation.work.job.operation == SSD_FLASH_PROGRAM ? faults.programs : faults.erases;
    return injected.strikes() || (*failure_rate > 0 && context().random.fraction() < *failure_rate);
}

void Flash::end_change(Operation& operation, bool whole) {
    if (operation.work.job.operation == SSD_FLASH_PROGRAM)
        end_program(operation, whole);
    else
        end_erase(operation, whole);
    if (operation.work.status == SSD_JOB_FAILED)
        failures += power().is_on();
}

void Flash::end_program(Operation& operation, bool whole) {
    ++programs;
    if (whole && programmed)
        programmed(operation.work.job.page, operation.page);
    if (whole)
        return array_.program(operation.work.job.page, operation.page);
    array_.spoil_program(operation.work.job.page, operation.page);
    operation.work.status = SSD_JOB_FAILED;
}

void Flash::end_erase(Operation& operation, bool whole) {
    const std::uint32_t block = operation.block;
    const std::uint32_t wear = wear_of(block) + 1;
    wear_.write(std::uint64_t{block} * sizeof wear, bytes_of(wear));
    ++erases;
    if (whole && wear <= endurance_)
        return array_.erase(block);
    array_.spoil_erase(block);
    operation.work.status = SSD_JOB_FAILED;
}

kit::Task Flash::mark_bad(const Batch& batch, kit::Cursor& at) {
    for (const Operation* operation : batch)
        show_on_die(*operation, "mark bad", at.now(), *program_time);
    return power().apply({"bad-block mark", at.now(), at.now() + *program_time, [this, &batch] {
                              for (const Operation* operation : batch)
                                  array_.mark_bad(operation->block);
                              marked_bad += batch.size();
                          }});
}

/// One erase-verify takes as long as a read. They are charged in bulk, so that untouched flash costs no host time.
kit::Task Flash::seek(const Batch& batch, kit::Cursor& at) {
    std::uint32_t longest = 0;
    for (Operation* operation : batch) {
        const std::uint32_t first = operation->block;
        const std::uint32_t end = (geometry_.plane_of(first) + 1) * geometry_.blocks_per_plane();
        const std::uint32_t found = array_.next_used_block(first);
        longest = std::max(longest, std::min(found + 1, end) - first);
        show_on_die(*operation, "seek", at.now(), *read_time * (std::min(found + 1, end) - first));
        if (found < end)
            operation->work.job.page = found * *geometry_.pages_per_block;
        else
            operation->work.status = SSD_JOB_BLANK;
    }
    co_await at.wait(*read_time * longest);
}

std::uint32_t Flash::wear_of(std::uint32_t block) const {
    std::uint32_t wear = 0;
    wear_.read(std::uint64_t{block} * sizeof wear, bytes_of(wear));
    return wear;
}

std::pair<std::uint32_t, std::uint32_t> Flash::wear_extremes() const {
    std::uint32_t least = ~0U, most = 0;
    for (std::uint32_t block = 0; block < geometry_.blocks(); ++block) {
        if (wear_.find(block / counts_per_chunk).empty()) {
            least = 0;
            block += counts_per_chunk - 1;
        } else if (!array_.is_marked_bad(block)) {
            least = std::min(least, wear_of(block));
            most = std::max(most, wear_of(block));
        }
    }
    return {std::min(least, most), most};
}

} // namespace coffer::ssd
