#include "platform/script/subject.hpp"

namespace coffer::script {
namespace {

using Fields = std::optional<Table>;
using Text = const std::string&;

Table attach(Script& script, Text name, Text key, const Fields& fields) {
    Options options(fields);
    const bool read_only = options.get("read_only", false);
    const auto pmo = std::make_shared<Subject>(script, name, options);
    const pmo_attachment found = pmo->with_key(key, OPEN_READ | (read_only ? 0 : OPEN_WRITE)).attach();

    const auto address_of = [found, name](std::uint64_t offset, std::uint64_t size) {
        if (offset > found.size || size > found.size - offset)
            throw kit::InputError("{} bytes at offset {} go beyond the {} of {}", size, offset, found.size, name);
        return found.address + offset;
    };
    Table object =
        script.lua.new_table({{"address", found.address}, {"size", found.size}, {"unverified", found.unverified}});
    const auto method = [&](const std::string& call, auto body) {
        object.set(call, script.lua.function("pmo:" + call, std::move(body)));
    };
    method("load", [=](const Table&, std::uint64_t offset, std::uint64_t size) {
        return pmo->get(SERVE_PMO_LOAD, address_of(offset, size), size);
    });
    method("store", [=](const Table&, std::uint64_t offset, Text bytes) {
        if (read_only)
            throw kit::Failure("{} is attached for reading only", name);
        pmo->put(SERVE_PMO_STORE, address_of(offset, bytes.size()), bytes);
    });
    method("psync", [=](const Table&) { pmo->ask(SERVE_PMO_PSYNC, found.address); });
    method("detach", [=](const Table&) { pmo->ask(SERVE_PMO_DETACH, found.address); });
    return object;
}

} // namespace

void define_pmo(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("pmo.create", [&](Text name, const Value& size, Text key, const Fields& fields) {
        const Bytes bytes = kit::parse<Bytes>(setting_text(size, "a size"));
        Subject(script, name, Options(fields)).with_key(key, 0).ask(SERVE_PMO_CREATE, 0, bytes.count);
    });
    lua.define("pmo.attach",
               [&](Text name, Text key, const Fields& fields) { return attach(script, name, key, fields); });
    lua.define("pmo.destroy",
               [&](Text name, const Fields& fields) { Subject(script, name, Options(fields)).ask(SERVE_PMO_DESTROY); });
    lua.define("pmo.locate", [&](Text name, std::uint64_t offset) {
        const auto places =
            Subject(script, name, Options(Fields())).ask_for<pmo_places>(SERVE_PMO_LOCATE, offset / SYSTEM_PAGE_SIZE);
        return lua.new_table(
            {{"primary", places.primary}, {"shadow", places.shadow}, {"record", places.record}, {"tag", places.tag}});
    });
}

} // namespace coffer::script
