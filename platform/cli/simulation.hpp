// A job's simulation, with the listeners that the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "platform/cli/artefacts.hpp"
#include "platform/cli/result.hpp"

namespace vp_npu {

class Registry;

constexpr const char* kVcdFile = "trace.vcd";
constexpr const char* kPerfettoFile = "trace.perfetto.json";

// The given ids, or else made-up ones, with a notice if their values matter. Throws InputError.
std::vector<std::uint32_t> choose_prompt(const Options& options, Configuration& configuration);

// Stages the traces, and adds what happened to `result`. Returns the device's fault, if any.
std::optional<std::string> simulate(const Job& job, const std::vector<std::uint32_t>& prompt,
                                    const Registry& registry, const Options& options,
                                    OutputFolder& files, Result& result);

}  // namespace vp_npu
