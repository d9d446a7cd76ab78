#include "compiler/emit/context_file.hpp"

#include <boost/crc.hpp>
#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>

#include "firmware/stream_format.h"
#include "models/arch/config/files.hpp"
#include "models/arch/config/format_versions.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kRemedy = "write it again with `vp_npu compile`";

// Covers all but the checksum itself: the streams trust the addresses and shapes in this file.
std::uint32_t checksum_of(Json file) {
  file.erase("checksum");
  const std::string text = file.dump();
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

Json describe(const RowFormat& format) {
  return {{"type", format.type},
          {"block_cols", format.block_cols},
          {"zero_points", format.zero_points}};
}

RowFormat read_format(const Json& format) {
  return {format.at("type"), format.at("block_cols"), format.at("zero_points")};
}

Json describe(const std::vector<Tap>& taps) {
  Json list = Json::array();
  for (const Tap& tap : taps) {
    list.push_back({{"name", tap.name},
                    {"operator", tap.operator_id},
                    {"stage", tap.stage},
                    {"place", tap.place},
                    {"offset", tap.offset},
                    {"pitch", tap.pitch},
                    {"cols", tap.cols},
                    {"format", describe(tap.format)},
                    {"full_every", tap.full_every},
                    {"windowed_offset", tap.windowed_offset},
                    {"core_rows", tap.core_rows},
                    {"rows", tap.rows}});
  }
  return list;
}

std::vector<Tap> read_taps(const Json& list) {
  std::vector<Tap> taps;
  for (const Json& tap : list) {
    taps.push_back({tap.at("name"), tap.at("operator"), tap.at("stage"), tap.at("place"),
                    tap.at("offset"), tap.at("pitch"), tap.at("cols"),
                    read_format(tap.at("format")), tap.at("full_every"), tap.at("windowed_offset"),
                    tap.at("core_rows"), tap.at("rows")});
  }
  return taps;
}

Json describe(const SpeechTokens& tokens) {
  return {{"start", tokens.start},
          {"end", tokens.end},
          {"no_timestamps", tokens.no_timestamps ? Json(*tokens.no_timestamps) : Json()},
          {"languages", tokens.languages},
          {"tasks", tokens.tasks},
          {"are_assumed", tokens.are_assumed}};
}

// The suppressed ones are among the weights.
SpeechTokens read_speech_tokens(const Json& stored) {
  SpeechTokens tokens{stored.at("start"), stored.at("end")};
  if (!stored.at("no_timestamps").is_null())
    tokens.no_timestamps = stored["no_timestamps"].get<std::uint32_t>();
  stored.at("languages").get_to(tokens.languages);
  stored.at("tasks").get_to(tokens.tasks);
  tokens.are_assumed = stored.at("are_assumed");
  return tokens;
}

std::vector<CompiledPhase> read_helper_phases(const Json& stored) {
  std::vector<CompiledPhase> phases;
  for (const auto& [name, phase] : stored.items())
    phases.push_back({name, {}, 0, {}, phase.at("stream_offset")});
  return phases;
}

Bytes read_stream(const std::filesystem::path& path, const CompiledPhase& phase,
                  const DramRegion& room) {
  const std::string text = read_file(path, VP_NPU_STREAM_MAX_BYTES);
  Bytes bytes(text.begin(), text.end());
  decode_stream(bytes, path.string());
  if (static_cast<std::int64_t>(bytes.size()) > room.offset + room.bytes - phase.stream_offset) {
    throw InputError({path.string()}, "the stream is longer than its place in DRAM", kRemedy);
  }
  return bytes;
}

void add_context(const Context& context, Json& file) {
  for (std::size_t id = 0; id < kRegionNames.size(); ++id) {
    const DramRegion& region = context.dram.regions[id];
    file["regions"][kRegionNames[id]] = {{"offset", region.offset}, {"bytes", region.bytes}};
  }
  for (const CompiledPhase& phase : context.phases) {
    file["phases"][phase.name] = {{"stream_offset", phase.stream_offset},
                                  {"pass_tokens", phase.pass_tokens},
                                  {"estimate_ms", *phase.estimate_ms},
                                  {"taps", describe(phase.taps)}};
  }
  for (const CompiledPhase& phase : context.gpu_phases)
    file["gpu_phases"][phase.name] = {{"stream_offset", phase.stream_offset}};
  for (const CompiledPhase& phase : context.host_phases)
    file["host_phases"][phase.name] = {{"stream_offset", phase.stream_offset}};
  for (const CompiledPhase& phase : context.verify_phases)
    file["verify_phases"][phase.name] = {{"stream_offset", phase.stream_offset}};
  const CacheShape& cache = context.cache;
  file["cache"] = {{"heads", cache.heads},         {"positions", cache.positions},
                   {"head_dim", cache.head_dim},   {"format", describe(cache.format)},
                   {"sequences", cache.sequences}, {"block_positions", cache.block_positions},
                   {"is_kept", cache.is_kept},     {"chunk_tokens", cache.chunk_tokens},
                   {"in_sram", cache.in_sram}};
  file["stop_tokens"] = context.stop_tokens;
  file["logit_tokens"] = context.logit_tokens;
  if (context.dram[RegionId::kCrossCache].bytes != 0)
    file["speech_tokens"] = describe(context.speech_tokens);
  for (const auto& [name, is_input, offset, rows, cols, type] : context.ends) {
    file["ends"].push_back({{"name", name},
                            {"is_input", is_input},
                            {"offset", offset},
                            {"rows", rows},
                            {"cols", cols},
                            {"type", type}});
  }
  if (context.draft) add_context(*context.draft, file["draft"]);
}

Context read_described(const Json& file, const std::filesystem::path& folder) {
  Context context;
  for (std::size_t id = 0; id < kRegionNames.size(); ++id) {
    const Json& region = file.at("regions").at(kRegionNames[id]);
    context.dram.regions[id] = {region.at("offset"), region.at("bytes")};
  }
  for (const auto& [name, phase] : file.at("phases").items()) {
    context.phases.push_back({name,
                              {},
                              phase.at("pass_tokens"),
                              phase.at("estimate_ms").get<double>(),
                              phase.at("stream_offset"),
                              read_taps(phase.at("taps"))});
  }
  context.gpu_phases = read_helper_phases(file.value("gpu_phases", Json::object()));
  context.host_phases = read_helper_phases(file.value("host_phases", Json::object()));
  context.verify_phases = read_helper_phases(file.value("verify_phases", Json::object()));
  const Json& cache = file.at("cache");
  context.cache = {cache.at("heads"),     cache.at("positions"),
                   cache.at("head_dim"),  read_format(cache.at("format")),
                   cache.at("sequences"), cache.at("block_positions"),
                   cache.at("is_kept"),   cache.at("chunk_tokens"),
                   cache.at("in_sram")};
  file.at("stop_tokens").get_to(context.stop_tokens);
  file.at("logit_tokens").get_to(context.logit_tokens);
  if (file.contains("speech_tokens"))
    context.speech_tokens = read_speech_tokens(file["speech_tokens"]);
  for (const Json& end : file.value("ends", Json::array())) {
    context.ends.push_back({end.at("name"), end.at("is_input"), end.at("offset"), end.at("rows"),
                            end.at("cols"), end.at("type")});
  }
  if (file.contains("draft"))
    context.draft = std::make_shared<const Context>(read_described(file["draft"], folder));

  // Each stream may grow up to the next, which lets people run streams that they have edited.
  DramRegion room = context.dram[RegionId::kStreams];
  std::vector<CompiledPhase*> phases = context.all_streams();
  for (; !phases.empty(); phases.pop_back()) {
    CompiledPhase& phase = *phases.back();
    phase.stream = read_stream(folder / phase.file_name(), phase, room);
    room.bytes = phase.stream_offset - room.offset;
  }
  return context;
}

}  // namespace

void write_context_file(const StoredContext& stored, std::ostream& out) {
  Json file{{"format", kContextFormat}};
  add_context(stored.context, file);
  if (stored.weights_checksum) file["weights_checksum"] = *stored.weights_checksum;
  file["has_tokenizer"] = stored.has_tokenizer;
  file["workload"] = Json::parse(stored.resolved_workload);
  file["hardware"] = Json::parse(stored.resolved_hardware);
  file["checksum"] = checksum_of(file);
  out << file.dump(2) << '\n';
}

bool holds_context(const std::filesystem::path& folder) {
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(folder / kContextFile, unreachable)) return false;
  std::ifstream in(folder / kContextFile);
  std::string opening;  // without spaces and numbers
  const std::string ours = fmt::format(R"({{"format":,"regions":{{"{}":)", kRegionNames[0]);
  for (char letter = 0; opening.size() < ours.size() && in >> letter;) {
    if (letter < '0' || letter > '9') opening += letter;
  }
  return opening == ours;
}

StoredContext read_context(const std::filesystem::path& folder) {
  const std::string source = (folder / kContextFile).string();
  if (!std::filesystem::is_regular_file(source)) {
    throw InputError({folder.string()}, fmt::format("it holds no {}", kContextFile),
                     "name a folder that `vp_npu compile` wrote");
  }
  const Json file = read_json_file(source);
  check_format(file, kContextFormat, source);
  StoredContext stored;
  try {
    if (file.at("checksum") != checksum_of(file))
      throw InputError({source}, "it has changed since it was compiled", kRemedy);
    stored = {file.at("workload").dump(), file.at("hardware").dump()};
    stored.context = read_described(file, folder);
    stored.has_tokenizer = file.at("has_tokenizer");
    if (file.contains("weights_checksum"))
      stored.weights_checksum = file["weights_checksum"].get<std::uint32_t>();
  } catch (const Json::exception&) {
    throw InputError({source}, "it does not describe a compiled context", kRemedy);
  }
  return stored;
}

std::uint32_t read_weights_file(const std::filesystem::path& file, std::int64_t bytes,
                                const ByteSink& sink) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file, error));
  if (error) throw InputError({file.string()}, error.message(), kRemedy);
  if (size != bytes)
    throw InputError({file.string()}, fmt::format("it has {} bytes, not {}", size, bytes), kRemedy);

  std::ifstream in(file, std::ios::binary);
  Bytes piece(kMiB);
  boost::crc_32_type crc;
  for (std::int64_t offset = 0; offset < bytes; offset += kMiB) {
    const std::int64_t length = std::min(kMiB, bytes - offset);
    if (!in.read(reinterpret_cast<char*>(piece.data()), length))
      throw InputError({file.string()}, "it cannot be read", "check its permissions");
    crc.process_bytes(piece.data(), length);
    sink(offset, piece.data(), length);
  }
  return crc.checksum();
}

}  // namespace vp_npu
