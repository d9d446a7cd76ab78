// The model's own builder makes a graph with stand-in sizes, by which the text can name each, and
// with none of what lowering adds.
#include "compiler/graph_file/writer.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <set>

#include "compiler/graph/gemms.hpp"
#include "compiler/graph/speech_encoder.hpp"
#include "compiler/graph/transformer.hpp"
#include "compiler/graph_file/network_writer.hpp"
#include "compiler/workload/graph_keys.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

// No two are equal, nor is one a multiple of another or a size of Whisper's front end.
constexpr std::int64_t kHidden = 1009;
constexpr std::int64_t kFfn = 1013;
constexpr std::int64_t kVocabulary = 1019;
constexpr std::int64_t kPositions = 1021;
constexpr std::int64_t kMelBins = 83;
constexpr std::int64_t kHeadDim = 34;
constexpr std::int64_t kKvHeads = 7;
constexpr std::int64_t kHeads = 3 * kKvHeads;
constexpr std::int64_t kLayers = 11;
constexpr std::int64_t kEncoderLayers = 13;
constexpr std::int64_t kExperts = 19;
constexpr std::int64_t kChosenExperts = 5;

class StandIns {
 public:
  explicit StandIns(const Workload& real) {
    ModelShape& model = workload.model = real.model;
    workload.context_len = 1;
    workload.precisions.weights = {DataType::kFp16, DataType::kFp16};
    workload.precisions.lm_head = workload.precisions.weights;
    replace("layers", model.layers, kLayers);
    replace("hidden", model.hidden_dim, kHidden);
    replace("heads", model.heads, kHeads);
    replace("kv_heads", model.kv_heads, kKvHeads);
    replace("head_dim", model.head_dim, kHeadDim);
    replace("ffn", model.ffn_dim, kFfn);
    replace("vocabulary", model.vocab_size, kVocabulary);
    names[kHeads * kHeadDim] = "heads * head_dim";
    names[kKvHeads * kHeadDim] = "kv_heads * head_dim";
    if (model.experts.count != 0) {
      replace("experts", model.experts.count, kExperts);
      replace("experts_per_token", model.experts.per_token, kChosenExperts);
    }
    if (real.speech) replace_speech(workload.speech.emplace(*real.speech));
  }

  Workload workload;
  SizeNames names;
  std::vector<std::string> sizes;  // the real ones, as members of an object

 private:
  void replace(const char* name, std::int64_t& size, std::int64_t stand_in) {
    sizes.push_back(fmt::format(R"("{}": {})", name, size));
    names[size = stand_in] = name;
  }

  void replace_speech(Speech& speech) {
    replace("encoder_layers", speech.encoder_layers, kEncoderLayers);
    replace("mel_bins", speech.mel_bins, kMelBins);
    replace("positions", speech.positions, kPositions);
    sizes.push_back(fmt::format(R"("frames": "{} * positions")", kFramesPerPosition));
    names[speech.frames()] = "frames";
    for (const int more : {1, 2}) names[speech.frames() + more] = fmt::format("frames + {}", more);
  }
};

std::string object_text(const std::vector<std::string>& members, const std::string& indent) {
  return fmt::format("{{\n{}  {}\n{}}}", indent, fmt::join(members, ",\n  " + indent), indent);
}

std::string graph_text(const Workload& workload) {
  const std::string indent = "  ";
  if (!workload.gemms.empty()) {
    std::vector<std::string> members = network_members(build_gemms(workload), NetworkRole::kGemms,
                                                       workload.model, {}, indent + indent);
    members.insert(members.begin(), R"("isolated": true)");
    return object_text(members, indent);
  }
  const StandIns stand_ins(workload);
  std::vector<std::string> members{"\"sizes\": " + object_text(stand_ins.sizes, indent + indent)};
  if (workload.speech) {
    const std::vector<std::string> encoder =
        network_members(build_speech_encoder(stand_ins.workload), NetworkRole::kEncoder,
                        workload.model, stand_ins.names, indent + indent + indent);
    members.push_back("\"encoder\": " + object_text(encoder, indent + indent));
  }
  for (const std::string& member :
       network_members(build_transformer(stand_ins.workload), NetworkRole::kDecoder, workload.model,
                       stand_ins.names, indent + indent)) {
    members.push_back(member);
  }
  return object_text(members, indent);
}

// Keys that nobody gave stay out, and so follow when others are edited. These would then have other
// defaults than the model's family or its checkpoint gave them.
bool is_worth_keeping(const Setting& setting) {
  static const std::set<std::string> kAssumed{"model.name",          "model.architecture",
                                              "model.max_positions", "model.weight_precision",
                                              "prefill.max_seq_len", "decode.max_new_tokens",
                                              "decode.loop_mode",    "draft.name",
                                              "draft.attention.mode"};
  return setting.layer != Layer::kDefault || kAssumed.count(setting.key) != 0 ||
         starts_with(setting.key, "prefill.attention.");
}

}  // namespace

std::string workload_with_graph(const Configuration& configuration) {
  const Workload& workload = configuration.workload;
  Settings kept{default_setting("name", workload.name + "-graph", "")};
  for (const Setting& setting : configuration.settings) {
    const bool has_value = setting.value || !setting.list.empty();
    if (has_value && setting.key != "name" && is_worth_keeping(setting) &&
        goes_with_graph(setting.key, workload.has_tokens)) {
      kept.push_back(setting);
    }
  }
  std::vector<std::string> members;
  const auto sections = nlohmann::ordered_json::parse(json_text(kept));
  for (const auto& section : sections.items()) {
    std::string text;
    for (const char letter : section.value().dump(2))
      (text += letter) += letter == '\n' ? "  " : "";
    members.push_back(fmt::format(R"("{}": {})", section.key(), text));
  }
  members.push_back("\"graph\": " + graph_text(workload));
  return object_text(members, "") + '\n';
}

}  // namespace vp_npu::graph_file
