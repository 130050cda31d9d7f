#include "platform/report/json_text.hpp"

#include "models/kit/error.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_stack.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace coffer::report {
namespace {

namespace json = boost::json;

/// Boost 1.81's own conversion may change a number's last bit, and merged results would then differ from whole ones.
struct ExactBuilder {
    using Text = json::string_view;
    using Error = json::error_code;
    static constexpr std::size_t max_object_size = json::object::max_size(), max_array_size = json::array::max_size(),
                                 max_key_size = json::string::max_size(), max_string_size = max_key_size;

    json::value_stack stack;

    bool on_document_begin(Error&) { return stack.reset(), true; }
    bool on_object_end(std::size_t size, Error&) { return stack.push_object(size), true; }
    bool on_array_end(std::size_t size, Error&) { return stack.push_array(size), true; }
    bool on_key_part(Text text, std::size_t, Error&) { return stack.push_chars(text), true; }
    bool on_key(Text text, std::size_t, Error&) { return stack.push_key(text), true; }
    bool on_string_part(Text text, std::size_t, Error&) { return stack.push_chars(text), true; }
    bool on_string(Text text, std::size_t, Error&) { return stack.push_string(text), true; }
    bool on_int64(std::int64_t number, Text, Error&) { return stack.push_int64(number), true; }
    bool on_uint64(std::uint64_t number, Text, Error&) { return stack.push_uint64(number), true; }
    bool on_bool(bool truth, Error&) { return stack.push_bool(truth), true; }
    bool on_null(Error&) { return stack.push_null(), true; }
    bool on_double(double number, Text text, Error&) {
        std::from_chars(text.begin(), text.end(), number);
        return stack.push_double(number), true;
    }

    static bool on_document_end(Error&) { return true; }
    static bool on_object_begin(Error&) { return true; }
    static bool on_array_begin(Error&) { return true; }
    static bool on_number_part(Text, Error&) { return true; }
    static bool on_comment_part(Text, Error&) { return true; }
    static bool on_comment(Text, Error&) { return true; }
};

void write(std::string& out, const json::value& value, std::size_t depth) {
    const auto new_line = [&](std::size_t indent) { (out += '\n').append(indent, ' '); };
    const char* separator = "";
    if (const json::object* object = value.if_object()) {
        out += '{';
        for (const auto& member : *object) {
            out += std::exchange(separator, ",");
            new_line(depth + 1);
            out += json::serialize(member.key()) + ": ";
            write(out, member.value(), depth + 1);
        }
        if (!object->empty())
            new_line(depth);
        out += '}';
    } else if (const json::array* array = value.if_array()) {
        out += '[';
        for (const json::value& element : *array) {
            out += std::exchange(separator, ", ");
            write(out, element, depth);
        }
        out += ']';
    } else if (const double* number = value.if_double()) {
        out += std::isfinite(*number) ? fmt::to_string(*number + 0.0) : "null"; // -0 would be read as an integer.
    } else {
        out += json::serialize(value);
    }
}

} // namespace

json::value read_json(std::string_view text) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw kit::InputError("it is UTF-16; save it as UTF-8");
    if (text.starts_with("\xef\xbb\xbf"))
        text.remove_prefix(3);
    json::parse_options options;
    options.allow_comments = options.allow_trailing_commas = true;
    json::basic_parser<ExactBuilder> parser(options);
    json::error_code error;
    const std::size_t used = parser.write_some(false, text.data(), text.size(), error);
    if (error || used < text.size())
        throw kit::InputError("line {}: this is not JSON ({})", 1 + std::ranges::count(text.substr(0, used), '\n'),
                              error ? error.message() : "something follows its end");
    return parser.handler().stack.release();
}

std::string write_json(const json::value& value) {
    std::string out;
    write(out, value, 0);
    return out + '\n';
}

} // namespace coffer::report
