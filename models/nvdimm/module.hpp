#pragma once

#include "models/kit/target_port.hpp"
#include "models/nvdimm/integrity_engine.hpp"

namespace coffer::nvdimm {

/// One NVDIMM: a pending read request queue (PRRQ), buffers and media, and under iMIV an engine in front of those.
/// Without the engine it stores blocks, and does not know what they hold.
class Module : public kit::Device {
public:
    /// What all the modules have in common.
    struct Spec {
        Spec(const kit::Scope& scope, const Profile& profile);

        kit::Number read_entries;
        StorageSpec storage;
        std::optional<IntegrityVerificationEngine::Spec> engine;
    };

    Module(const sc_core::sc_module_name& name, kit::Context& context, const memory::Layout& layout, Spec& spec,
           std::size_t write_credits);

    kit::TargetPort port;
    Storage storage;
    std::optional<IntegrityVerificationEngine> engine;

    /// Blanks the media, and the engine's keys and root; `start` follows. Only through kit::Power.
    void erase();
    void start();

private:
    void power_on() override { start(); }
    kit::Task serve(kit::Payload& payload, kit::Cursor& at);
    kit::Task read(kit::Payload& payload, bool& ok, kit::Cursor& at);
    kit::Task pair(kit::Payload& payload, bool& ok, kit::Cursor& at);
    kit::Task write_packet(kit::Payload& payload, bool& ok, kit::Cursor& at);
    kit::Task write(kit::Payload& payload, bool& ok, kit::Cursor& at);
    bool debug(kit::Payload& payload);
    bool is_block(const kit::Payload& payload) const;

    memory::Layout layout_;
    kit::Probe requests_{*this, "requests"};
    kit::Powered<kit::Places> reading_;
};

} // namespace coffer::nvdimm
