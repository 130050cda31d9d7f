#include "platform/script/subject.hpp"

namespace coffer::script {
namespace {

using Fields = std::optional<Table>;
using Text = const std::string&;

constexpr std::uint32_t private_directory = 0700;

Table open(Script& script, Text path, Text passphrase, const Fields& fields) {
    Options options(fields);
    const bool read_only = options.get("read_only", false), create = options.get("create", !read_only);
    const auto file = std::make_shared<Subject>(script, path, options);
    file->with_key(passphrase, OPEN_READ | (read_only ? 0 : OPEN_WRITE) | (create ? OPEN_CREATE : 0)).open();

    Table object = script.lua.new_table();
    const auto method = [&](const std::string& name, auto body) {
        object.set(name, script.lua.function("file:" + name, std::move(body)));
    };
    for (const bool mapped : {false, true}) {
        method(mapped ? "load" : "read", [file, mapped](const Table&, std::uint64_t offset, std::uint64_t size) {
            return file->get(mapped ? SERVE_LOAD : SERVE_READ, offset, size);
        });
        method(mapped ? "store" : "write", [file, mapped](const Table&, std::uint64_t offset, Text bytes) {
            file->put(mapped ? SERVE_STORE : SERVE_WRITE, offset, bytes);
        });
    }
    method("persist",
           [file](const Table&, std::uint64_t offset, std::uint64_t size) { file->ask(SERVE_PERSIST, offset, size); });
    method("truncate", [file](const Table&, std::uint64_t size) { file->ask(SERVE_TRUNCATE, 0, size); });
    method("sync", [file](const Table&) { file->ask(SERVE_SYNC); });
    method("close", [file](const Table&) { file->ask(SERVE_CLOSE); });
    return object;
}

Table stat(Script& script, Text path, const Fields& fields) {
    Subject subject(script, path, Options(fields));
    const auto status = subject.ask_for<file_status>(SERVE_STAT);
    const Table pages = script.lua.new_table();
    for (std::uint64_t next = 0; next * SYSTEM_PAGE_SIZE < status.size;) {
        const auto extent = subject.ask_for<file_extent>(SERVE_LOCATE, next);
        if (extent.pages == 0)
            break;
        for (std::uint64_t page = 0; page < extent.pages; ++page)
            pages.set(extent.page + page + 1, extent.offset + page * SYSTEM_PAGE_SIZE);
        next = extent.page + extent.pages;
    }
    return script.lua.new_table({{"size", status.size},
                                 {"mode", fmt::format("{:03o}", status.mode)},
                                 {"user", status.user},
                                 {"group", status.group},
                                 {"handle", status.handle},
                                 {"directory", status.is_directory != 0},
                                 {"pages", pages}});
}

Table list(Script& script, Text path, const Fields& fields) {
    Subject subject(script, path, Options(fields));
    const std::uint64_t size = subject.ask(SERVE_LIST).result;
    const std::string packed = subject.ask(SERVE_LIST, 0, size, {}, size).data;
    std::vector<std::string> names;
    for (std::size_t at = 0; at < packed.size(); at += names.back().size() + 1)
        names.emplace_back(&packed[at]);
    std::ranges::sort(names);
    Table table = script.lua.new_table();
    for (std::size_t index = 0; index < names.size(); ++index)
        table.set(index + 1, names[index]);
    return table;
}

void define_contents(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("file.open", [&](Text path, Text passphrase, const Fields& fields) {
        return open(script, path, passphrase, fields);
    });
    lua.define("file.write", [&](Text path, std::uint64_t offset, Text bytes, Text passphrase, const Fields& fields) {
        Subject(script, path, Options(fields)).with_key(passphrase, OPEN_WRITE | OPEN_CREATE).write(offset, bytes);
    });
    lua.define(
        "file.read", [&](Text path, std::uint64_t offset, std::uint64_t size, Text passphrase, const Fields& fields) {
            return Subject(script, path, Options(fields)).with_key(passphrase, OPEN_READ).get(SERVE_READ, offset, size);
        });
    lua.define("file.truncate", [&](Text path, std::uint64_t size, Text passphrase, const Fields& fields) {
        Subject(script, path, Options(fields)).with_key(passphrase, OPEN_WRITE).ask(SERVE_TRUNCATE, 0, size);
    });
    lua.define("file.copy", [&](Text from, Text to, Text passphrase, const Fields& fields) {
        Subject(script, from, Options(fields)).with_other(to, "a path").with_key(passphrase, 0).ask(SERVE_COPY);
    });
    lua.define("file.rekey", [&](Text path, Text passphrase, const Value& third, const Fields& fourth) {
        const auto fresh = third.is_table() ? std::nullopt : third.as<std::optional<std::string>>("argument 3");
        Subject(script, path, Options(third.is_table() ? Fields(Table(third)) : fourth))
            .with_other(fresh.value_or(""), "a passphrase")
            .with_key(passphrase, fresh.has_value())
            .ask(SERVE_REKEY);
    });
}

void define_names(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("file.stat", [&](Text path, const Fields& fields) { return stat(script, path, fields); });
    lua.define("file.list", [&](Text path, const Fields& fields) { return list(script, path, fields); });
    lua.define("file.mkdir", [&](Text path, const Fields& fields) {
        Subject(script, path, Options(fields), private_directory).ask(SERVE_MKDIR);
    });
    lua.define("file.remove",
               [&](Text path, const Fields& fields) { Subject(script, path, Options(fields)).ask(SERVE_REMOVE); });
    lua.define("file.rename", [&](Text from, Text to, const Fields& fields) {
        Subject(script, from, Options(fields)).with_other(to, "a path").ask(SERVE_RENAME);
    });
    lua.define("file.chmod", [&](Text path, const Value& mode, const Fields& fields) {
        Subject subject(script, path, Options(fields));
        subject.call.mode = Subject::mode_from(mode);
        subject.ask(SERVE_CHMOD);
    });
    lua.define("file.chown", [&](Text path, std::uint32_t user, std::uint32_t group, const Fields& fields) {
        Subject(script, path, Options(fields)).ask(SERVE_CHOWN, user, group);
    });
}

} // namespace

void define_file(Script& script) {
    define_contents(script);
    define_names(script);
    const auto volume = [&script] {
        return Subject(script, "/", Options(script.lua.new_table({{"user", int{ADMINISTRATOR}}})));
    };
    script.lua.define("file.format", [volume] { volume().ask(SERVE_FORMAT); });
    script.lua.define("file.check", [&script, volume] {
        const auto census = volume().ask_for<file_census>(SERVE_CHECK);
        return script.lua.new_table({{"files", census.files},
                                     {"directories", census.directories},
                                     {"objects", census.objects},
                                     {"used_blocks", census.used_blocks},
                                     {"free_blocks", census.free_blocks}});
    });
}

} // namespace coffer::script
