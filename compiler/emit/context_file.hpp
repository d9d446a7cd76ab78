// context.json: what `exec` needs to know about the streams and weights beside it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <ostream>
#include <string>

#include "compiler/context.hpp"
#include "compiler/weights/packing.hpp"

namespace vp_npu {

constexpr const char* kContextFile = "context.json";
constexpr const char* kWeightsFile = "weights.bin";
constexpr const char* kTokenizerFile = "vp_npu_tokenizer.json";  // the folder may be a model's

struct StoredContext {
  std::string resolved_workload;
  std::string resolved_hardware;
  Context context;
  std::optional<std::uint32_t> weights_checksum;  // none without a weights file
  bool has_tokenizer = false;
};

void write_context_file(const StoredContext& stored, std::ostream& out);

// Whether the folder's context.json is one of ours, even if damaged further on.
bool holds_context(const std::filesystem::path& folder);

// Reads the streams too. Throws InputError if a file is missing or damaged.
StoredContext read_context(const std::filesystem::path& folder);

// Sends the whole file to `sink`, and returns its CRC-32. Throws InputError unless it has `bytes`.
std::uint32_t read_weights_file(const std::filesystem::path& file, std::int64_t bytes,
                                const ByteSink& sink);

}  // namespace vp_npu
