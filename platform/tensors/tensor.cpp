#include "platform/tensors/tensor.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>
#include <sstream>
#include <tuple>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

enum class Stage : std::uint8_t { kBeforeLayers, kInLayer, kAfterLayers };

std::ptrdiff_t rank_of(const std::string& name) {
  const std::vector<std::string>& names = tensor_names();
  return std::find(names.begin(), names.end(), name) - names.begin();
}

Stage stage_of(std::ptrdiff_t rank) {
  static const std::ptrdiff_t first = rank_of("attention_norm");
  static const std::ptrdiff_t last = rank_of("hidden");
  if (rank < first) return Stage::kBeforeLayers;
  return rank <= last ? Stage::kInLayer : Stage::kAfterLayers;
}

auto execution_order(const TensorId& id) {
  const std::ptrdiff_t rank = rank_of(id.name);
  return std::tuple(id.step, stage_of(rank), id.layer, rank);
}

std::optional<std::int64_t> index_after(const std::string& prefix, const std::string& text) {
  return starts_with(text, prefix) ? parse_index(text.substr(prefix.size())) : std::nullopt;
}

}  // namespace

bool operator<(const TensorId& a, const TensorId& b) {
  return execution_order(a) < execution_order(b);
}

bool operator==(const TensorId& a, const TensorId& b) {
  return a.step == b.step && a.layer == b.layer && a.name == b.name;
}

const std::vector<std::string>& tensor_names() {
  static const std::vector<std::string> names{
      "log_mel",        "token",     "position", "embed",      "attention_norm", "qkv",
      "k_cache",        "v_cache",   "mask",     "attention",  "o_proj",         "ffn_norm",
      "ffn_activation", "down_proj", "hidden",   "final_norm", "logits"};
  return names;
}

bool is_tensor_name(const std::string& name) {
  return rank_of(name) < static_cast<std::ptrdiff_t>(tensor_names().size());
}

bool is_in_layer(const std::string& name) {
  return stage_of(rank_of(name)) == Stage::kInLayer;
}

bool is_cache(const std::string& name) {
  return name == "k_cache" || name == "v_cache";
}

bool is_step_input(const std::string& name) {
  return name == "token" || name == "position";
}

bool is_exact(const std::string& name) {
  return is_step_input(name) || name == "mask";
}

std::string describe(const TensorId& id) {
  if (!id.layer) return fmt::format("step {}, {}", id.step, id.name);
  return fmt::format("step {}, layer {}, {}", id.step, *id.layer, id.name);
}

std::string dump_file_name(const TensorId& id) {
  if (!id.layer) return fmt::format("step{}.{}.npy", id.step, id.name);
  return fmt::format("step{}.layer{}.{}.npy", id.step, *id.layer, id.name);
}

std::optional<TensorId> parse_dump_file_name(const std::string& file_name) {
  std::vector<std::string> parts;
  std::istringstream text(file_name);
  for (std::string part; std::getline(text, part, '.');) parts.push_back(part);
  if (parts.size() < 3 || parts.back() != "npy") return std::nullopt;
  const std::string& name = parts[parts.size() - 2];
  const std::optional<std::int64_t> step = index_after("step", parts[0]);
  const std::optional<std::int64_t> layer = index_after("layer", parts[1]);
  const bool is_placed = is_in_layer(name) ? layer && parts.size() == 4 : parts.size() == 3;
  if (!step || !is_tensor_name(name) || !is_placed) return std::nullopt;
  return TensorId{*step, layer, name};
}

std::optional<std::int64_t> parse_index(const std::string& text) {
  std::int32_t index = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, index);
  if (error != std::errc() || stop != end || index < 0) return std::nullopt;
  return index;
}

}  // namespace vp_npu
