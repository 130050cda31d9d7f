#include "platform/script/script.hpp"
#include "platform/support/tolerance.hpp"

#include <algorithm>
#include <cmath>

namespace coffer::script {
namespace {

using Label = std::optional<std::string>;

[[noreturn]] void fail(const Label& label, const std::string& problem) {
    throw kit::Failure("{}{}", label ? *label + ": " : "", problem);
}

/// How two values differ, or nothing if they do not. Tables are compared by their contents.
std::string difference(const Value& actual, const Value& expected, int depth = 0) {
    if (actual.is_table() && expected.is_table()) {
        if (depth > 32)
            throw kit::InputError("the tables are nested too deeply, or contain themselves");
        for (const Table& either : {Table(expected), Table(actual)})
            for (const auto& entry : either.entries())
                if (const auto inner =
                        difference(Table(actual).get(entry.first), Table(expected).get(entry.first), depth + 1);
                    !inner.empty())
                    return fmt::format("at key {}, {}", entry.first.describe(), inner);
        return "";
    }
    const bool mixed_numbers =
        actual.is_number() && expected.is_number() && actual.contents().index() != expected.contents().index();
    if (mixed_numbers ? actual.as<double>("") == expected.as<double>("") : actual.contents() == expected.contents())
        return "";

    std::string problem = fmt::format("expected {}, got {}", expected.describe(), actual.describe());
    if (actual.is_string() && expected.is_string()) {
        const auto got = actual.as<std::string>("");
        const auto at = std::ranges::mismatch(got, std::get<std::string>(expected.contents())).in1 - got.begin();
        problem += fmt::format("; they part at offset {}", at);
    }
    return problem;
}

double tolerance_of(const Value& given, double expected) {
    if (!given.is_string())
        return given.as<double>("the tolerance");
    const auto text = given.as<std::string>("");
    if (!text.ends_with('%'))
        throw kit::InputError("the tolerance must be a number, or a share such as \"2%\", not {}", given.describe());
    return support::Tolerance::parse(text).around(expected);
}

} // namespace

void define_expect(Interpreter& lua) {
    lua.define("expect.equal", [](const Interpreter::Values& given) {
        if (given.size() < 2 || given.size() > 3)
            throw kit::InputError("give the actual value, the expected one and perhaps a label");
        const Value &actual = given[0], &expected = given[1];
        const auto label = (given.size() == 3 ? given[2] : Value()).as<Label>("the label");
        if (const std::string problem = difference(actual, expected); !problem.empty())
            fail(label, problem);
    });

    lua.define("expect.near", [](double actual, double expected, const Value& tolerance, const Label& label) {
        const double allowed = tolerance_of(tolerance, expected);
        if (!(std::abs(actual - expected) <= allowed))
            fail(label, fmt::format("expected {:g} within {:g}, got {:g}", expected, allowed, actual));
    });

    // A mistake in the script is an InputError, so it does not pass for the failure that was expected.
    lua.define("expect.fails", [](const Function& action, const std::optional<std::string>& text) {
        try {
            action();
        } catch (const kit::Failure& failure) {
            std::string message = failure.what();
            if (text && message.find(*text) == std::string::npos)
                fail({}, fmt::format("{}; expected a failure that says \"{}\"", message, *text));
            return message;
        }
        fail({}, "expected a failure, and there was none");
    });
}

} // namespace coffer::script
