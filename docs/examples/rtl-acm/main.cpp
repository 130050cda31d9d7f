// Coffer, with the access-control memory of the platform `fessd` in RTL.
#include "verilated_acm.hpp"
// That comes first: if Verilator's headers follow SystemC's, they expect to be run by its clock.
#include "platform/cli/program.hpp"
#include "platform/machines/refit.hpp"

using namespace coffer;

namespace {

struct AcmInRtl : machines::Refit {
    std::unique_ptr<ssd::WriteBuffer> make_buffer(const char* name, kit::Context& context,
                                                  ssd_buffer_kind kind) override {
        return kind == SSD_BUFFER_ACM ? std::make_unique<VerilatedAcm>(name, context) : nullptr;
    }
};

} // namespace

int main(int argc, char* argv[]) {
    return cli::run_program(argc, argv, [](machines::Catalog& catalog) {
        // Under the same name it takes the stock platform's place, so that one's scenarios run unchanged.
        machines::Platform platform = catalog.find("fessd");
        platform.summary += " (in RTL)";
        platform.refit = [](kit::Context&) { return std::make_shared<AcmInRtl>(); };
        catalog.add(platform);
    });
}
