// A value change dump (IEEE 1364, chapter 18), with GTKWave's variables of type string.
#include "platform/instruments/trace/formats.hpp"
#include "platform/instruments/trace/output_file.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace coffer::instruments::trace {
namespace {

/// White space ends a token, and a dollar begins a keyword.
std::string token(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter <= ' ' || letter > '~' || letter == '$' || letter == '\\'; }, '_');
    return text;
}

/// A wire is one bit. Any other probe is a scope that counts its activities, and shows the latest of them.
class ValueChangeDump : public Sink {
public:
    ValueChangeDump(const std::string& path, const Heading& heading) : file_(path, "") {
        put("$comment scenario={} platform={} timing={} $end\n$version Coffer $end\n$timescale 1ps $end\n",
            token(heading.scenario), token(heading.platform), heading.timing);
        std::vector<const kit::Probe*> probes = heading.probes;
        std::ranges::sort(probes, {}, [](const kit::Probe* probe) { return probe->name() + '.'; });
        for (const kit::Probe* probe : probes)
            declare(*probe);
        enter({});
        put("$enddefinitions $end\n#0\n$dumpvars\n");
        for (const kit::Probe* probe : probes) {
            open_.resize(std::max(open_.size(), probe->number() + 1));
            show(*probe, nullptr);
        }
        put("$end\n");
        file_.commit();
    }

    void begin(const Activity& activity) override {
        move_to(activity.begin);
        if (activity.is_mark)
            put("1m{}\n", activity.probe->number());
        else
            open_[activity.probe->number()].push_back(&activity);
        show(*activity.probe, &activity);
    }

    /// A mark has no width to be seen in, so its name stays until the next change.
    void end(const Activity& activity, const Ending& ending) override {
        if (activity.is_mark)
            return;
        std::vector<const Activity*>& open = open_[activity.probe->number()];
        std::erase(open, &activity);
        move_to(ending.time);
        show(*activity.probe, open.empty() ? nullptr : open.back());
    }

    void close() override { file_.finish(); }

private:
    using Path = std::vector<std::string>;

    template <typename... Arguments>
    void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(std::back_inserter(file_.text()), format, std::forward<Arguments>(arguments)...);
    }

    void enter(const Path& path) {
        const auto [leaving, entering] = std::ranges::mismatch(scope_, path);
        for (auto name = leaving; name != scope_.end(); ++name)
            put("$upscope $end\n");
        for (auto name = entering; name != path.end(); ++name)
            put("$scope module {} $end\n", *name);
        scope_ = path;
    }

    void declare(const kit::Probe& probe) {
        Path path;
        boost::split(path, token(probe.name()), boost::is_any_of("."));
        if (probe.shape() == kit::Probe::Shape::wire) {
            enter({path.begin(), path.end() - 1});
            put("$var wire 1 w{} {} $end\n", probe.number(), path.back());
            return;
        }
        enter(path);
        put("$var integer 32 a{0} active $end\n$var integer 32 f{0} flow $end\n"
            "$var string 1 t{0} what $end\n$var event 1 m{0} mark $end\n",
            probe.number());
    }

    void move_to(Time time) {
        file_.commit();
        if (std::exchange(time_, time) != time)
            put("#{}\n", time.count());
    }

    void show(const kit::Probe& probe, const Activity* latest) {
        if (probe.shape() == kit::Probe::Shape::wire)
            put("{:d}w{}\n", latest != nullptr, probe.number());
        else
            put("b{1:b} a{0}\nb{2:b} f{0}\ns{3} t{0}\n", probe.number(), open_[probe.number()].size(),
                latest != nullptr ? latest->flow : 0, latest != nullptr ? token(latest->what) : "-");
    }

    OutputFile file_;
    Path scope_;
    Time time_{};
    std::vector<std::vector<const Activity*>> open_; ///< By their probes' numbers, oldest first
};

} // namespace

std::unique_ptr<Sink> value_change_dump(const std::string& path, const Heading& heading) {
    return std::make_unique<ValueChangeDump>(path, heading);
}

} // namespace coffer::instruments::trace
