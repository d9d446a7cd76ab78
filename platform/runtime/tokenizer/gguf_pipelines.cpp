#include "platform/runtime/tokenizer/gguf_pipelines.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/checkpoint/gguf_file.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::tokenizing {
namespace {

using Json = nlohmann::json;

constexpr const char* kModelKey = "tokenizer.ggml.model";
constexpr const char* kPreKey = "tokenizer.ggml.pre";
constexpr const char* kSpaceMark = "\xE2\x96\x81";

enum Trait : unsigned { kSingleDigits = 1, kNfc = 2, kWholeWords = 4, kAddsBos = 8 };

struct ByteLevelKind {
  std::vector<std::string> names;
  std::string words;  // a regular expression; empty for GPT-2's
  unsigned traits;
};

std::vector<ByteLevelKind> byte_level_kinds() {
  const std::string contractions = R"((?i:'s|'t|'re|'ve|'m|'ll|'d))";
  const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
  const std::string spaces = R"(|\s*[\r\n]+|\s+(?!\S)|\s+)";
  const auto uncased = [&](const std::string& digits) {
    return contractions + "|" + lead + R"(\p{L}+|)" + digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n]*)" +
           spaces;
  };
  const auto cased = [&](const std::string& ending, const std::string& digits) {
    const std::string upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])";
    const std::string lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";
    return lead + upper + "*" + lower + "+" + ending + "|" + lead + upper + "+" + lower + "*" +
           ending + "|" + digits + R"(| ?[^\s\p{L}\p{N}]+[\r\n/]*)" + spaces;
  };
  return {
      {{"gpt-2", "phi-2"}, "", 0},
      {{"smollm", "starcoder", "refact"}, "", kSingleDigits},
      {{"llama-bpe", "llama3", "llama-v3"}, uncased(R"(\p{N}{1,3})"), kWholeWords | kAddsBos},
      {{"dbrx", "smaug-bpe"}, uncased(R"(\p{N}{1,3})"), 0},
      {{"qwen2", "deepseek-r1-qwen"}, uncased(R"(\p{N})"), kNfc},
      {{"tekken"}, cased("", R"(\p{N})"), kWholeWords | kAddsBos},
      {{"gpt-4o"}, cased(contractions + "?", R"(\p{N}{1,3})"), 0},
  };
}

ByteLevelKind find_kind(const GgufFile& file) {
  const bool is_gpt2 = file.text("general.architecture") == "gpt2";
  const std::string name = file.text(kPreKey).value_or(is_gpt2 ? "gpt-2" : "");
  std::vector<std::string> known;
  for (const ByteLevelKind& kind : byte_level_kinds()) {
    if (std::count(kind.names.begin(), kind.names.end(), name) > 0) return kind;
    known.insert(known.end(), kind.names.begin(), kind.names.end());
  }
  throw InputError(file.origin(kPreKey), file.has(kPreKey) ? "not supported" : "is missing",
                   "name the model's tokenizer.json with --tokenizer, or use " + one_of(known));
}

GgufPipeline byte_level(const GgufFile& file) {
  const ByteLevelKind kind = find_kind(file);
  const Json bytes = {{"type", "ByteLevel"},
                      {"add_prefix_space", false},
                      {"trim_offsets", false},
                      {"use_regex", kind.words.empty()}};
  Json splitters = Json::array();
  if ((kind.traits & kSingleDigits) != 0) {
    splitters.push_back({{"type", "Digits"}, {"individual_digits", true}});
  }
  if (!kind.words.empty()) {
    splitters.push_back({{"type", "Split"},
                         {"pattern", {{"Regex", kind.words}}},
                         {"behavior", "Isolated"},
                         {"invert", false}});
  }
  splitters.push_back(bytes);
  Json stages = {{"pre_tokenizer", {{"type", "Sequence"}, {"pretokenizers", splitters}}},
                 {"decoder", bytes},
                 {"model", {{"type", "BPE"}, {"ignore_merges", (kind.traits & kWholeWords) != 0}}}};
  if ((kind.traits & kNfc) != 0) stages["normalizer"]["type"] = "NFC";
  return {stages.dump(), false, (kind.traits & kAddsBos) != 0};
}

GgufPipeline sentencepiece(const GgufFile& file) {
  const auto replace = [](const char* from, const char* to) {
    return Json{{"type", "Replace"}, {"pattern", {{"String", from}}}, {"content", to}};
  };
  Json normalizers = Json::array({replace(" ", kSpaceMark)});
  Json decoders =
      Json::array({replace(kSpaceMark, " "), {{"type", "ByteFallback"}}, {{"type", "Fuse"}}});
  if (file.boolean("tokenizer.ggml.add_space_prefix").value_or(true)) {
    normalizers.push_back({{"type", "Prepend"}, {"prepend", kSpaceMark}});
    decoders.push_back({{"type", "Strip"}, {"content", " "}, {"start", 1}, {"stop", 0}});
  }
  const Json stages = {{"normalizer", {{"type", "Sequence"}, {"normalizers", normalizers}}},
                       {"decoder", {{"type", "Sequence"}, {"decoders", decoders}}},
                       {"model", {{"type", "BPE"}, {"byte_fallback", true}, {"fuse_unk", true}}}};
  return {stages.dump(), true, true};
}

}  // namespace

GgufPipeline read_gguf_pipeline(const GgufFile& file) {
  const std::optional<std::string> model = file.text(kModelKey);
  if (model == "gpt2") return byte_level(file);
  if (model == "llama") return sentencepiece(file);
  throw InputError(file.origin(kModelKey), model ? "not supported" : "is missing",
                   "name a tokenizer.json with --tokenizer, or use gpt2 or llama");
}

}  // namespace vp_npu::tokenizing
