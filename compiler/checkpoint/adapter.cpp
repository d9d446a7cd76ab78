#include "compiler/checkpoint/adapter.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <optional>
#include <set>

#include "compiler/checkpoint/adapter_config.hpp"
#include "compiler/checkpoint/adapter_rows.hpp"
#include "compiler/checkpoint/safetensors.hpp"
#include "compiler/checkpoint/tensor_names.hpp"
#include "compiler/workload/model_options.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWeightsName = "adapter_model.safetensors";
constexpr const char* kWrapper = "base_model.model.";  // PEFT puts it before each module's name
constexpr const char* kUseItsModel = "use it with the model that it was trained on";
constexpr const char* kOtherTarget =
    "an adapter on embeddings, the LM head, a router or experts is not supported";
constexpr const char* kMergeIt = "merge it into its model with PEFT's merge_and_unload";

// A linear module of a layer. Several of the compiler's matrices may share its outputs.
struct Module {
  std::string name;  // after the layer's number
  std::int64_t inputs;
  std::vector<std::pair<std::string, std::int64_t>> parts;

  std::int64_t outputs() const {
    std::int64_t sum = 0;
    for (const auto& part : parts) sum += part.second;
    return sum;
  }
};

std::vector<Module> modules_of(const ModelDescription& model, const TensorNames& names) {
  const std::int64_t hidden = model.count("model.hidden_dim");
  const std::int64_t queries = model.count("model.num_heads") * model.count("model.head_dim");
  const std::int64_t keys = model.count("model.num_kv_heads") * model.count("model.head_dim");
  const std::int64_t ffn = model.count("model.ffn_dim");
  std::vector<Module> modules;
  const auto add = [&](const Module& group) {
    if (names.in_layer.count(group.name) > 0)
      return modules.push_back({names.in_layer.at(group.name), group.inputs, group.parts});
    for (const auto& part : group.parts) {
      if (names.in_layer.count(part.first) > 0)
        modules.push_back({names.in_layer.at(part.first), group.inputs, {part}});
    }
  };
  add({"qkv", hidden, {{"q", queries}, {"k", keys}, {"v", keys}}});
  add({"o", queries, {{"o", hidden}}});
  if (model.has_experts()) return modules;
  add({"gate_up", hidden, {{"gate", ffn}, {"up", ffn}}});
  add({"down", ffn, {{"down", hidden}}});
  return modules;
}

bool has_any(const std::string& name, const std::vector<std::string>& parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const std::string& part) { return name.find(part) != std::string::npos; });
}

[[noreturn]] void refuse_pickle(const fs::path& path) {
  throw InputError({path.string()}, "PyTorch's pickled weights are not supported",
                   "load the adapter in PEFT and call save_pretrained, which writes safetensors");
}

struct AdapterFiles {
  fs::path config, weights;
};

AdapterFiles files_of(const fs::path& path) {
  const std::string remedy =
      fmt::format("give a folder with PEFT's {} and {}", kAdapterConfigName, kWeightsName);
  if (!is_listed(path))
    throw InputError({path.string()}, "there is no such file or folder", remedy);
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  AdapterFiles files{folder / kAdapterConfigName, folder / kWeightsName};
  if (!is_folder) {
    if (path.extension() == ".bin") refuse_pickle(path);
    if (path.extension() != ".json" && path.extension() != ".safetensors")
      throw InputError({path.string()}, "this is not an adapter in a known format", remedy);
    (path.extension() == ".json" ? files.config : files.weights) = path;
  }
  if (!is_listed(files.config))
    throw InputError({files.config.string()}, "the adapter's configuration is missing", remedy);
  return files;
}

std::optional<TensorTable> tensors_of(const fs::path& file, bool needs_weights) {
  if (is_listed(file)) return read_safetensors_file(file);
  if (!needs_weights) return std::nullopt;
  if (const fs::path pickle = fs::path(file).replace_extension(".bin"); is_listed(pickle))
    refuse_pickle(pickle);
  throw InputError({file.string()}, "the adapter's weights are missing",
                   "download them, or give the model's config.json for a timing run");
}

class AdapterReader {
 public:
  AdapterReader(const AdapterFiles& files, const ModelDescription& model, bool needs_weights)
      : model_(model),
        names_(hf_tensor_names(model, {})),
        config_(files.config),
        table_(tensors_of(files.weights, needs_weights)) {}

  Adapter read() {
    const std::string layers = layers_prefix();
    const std::vector<Module> modules = modules_of(model_, names_);
    for (std::int64_t layer = 0; layer < model_.count("model.num_layers"); ++layer) {
      for (const Module& module : modules) {
        const std::string name = fmt::format("{}{}.{}", layers, layer, module.name);
        if (config_.targets(name, layer)) add(module, name, layer);
      }
    }
    if (table_) {
      refuse_unused_tensors(*table_);
      adapter_.weights = read_adapter_rows(std::move(pairs_), table_->source);
    } else {
      refuse_other_targets(layers);
    }
    adapter_.targets_origin = config_.targets_origin();
    for (const char* target : kLoraTargets) {
      if (targets_.count(target) > 0) adapter_.targets.emplace_back(target);
    }
    if (targets_.empty())
      throw InputError(config_.targets_origin(), "the model has none of these modules",
                       kUseItsModel);
    return adapter_;
  }

 private:
  std::string layers_prefix() const {
    const std::vector<std::string> prefixes = hf_layer_prefixes(model_);
    if (!table_) return prefixes.front();
    for (const std::string& prefix : prefixes) {
      const auto next = table_->tensors.lower_bound(kWrapper + prefix);
      if (next != table_->tensors.end() && starts_with(next->first, kWrapper + prefix))
        return prefix;
    }
    return prefixes.front();
  }

  void add(const Module& module, const std::string& name, std::int64_t layer) {
    const auto [rank, origin] = config_.rank_of(name);
    if (rank > adapter_.rank) {
      adapter_.rank = rank;
      adapter_.rank_origin = origin;
    }
    for (const auto& part : module.parts) targets_.insert(part.first);
    if (!table_) return;
    const TensorData a = use(*table_, kWrapper + name + ".lora_A.weight", {rank, module.inputs});
    const TensorData b = use(*table_, kWrapper + name + ".lora_B.weight", {module.outputs(), rank});
    std::int64_t first = 0;
    for (const auto& [target, outputs] : module.parts) {
      pairs_[{target, layer}] = {a, b, rank, module.inputs, outputs, first, config_.scale_of(name)};
      first += outputs;
    }
  }

  TensorData use(const TensorTable& table, const std::string& name, const TensorShape& shape) {
    if (!table.has(name)) {
      throw InputError({table.source, name},
                       fmt::format("the adapter targets this module of the model's {} layers, but "
                                   "has no such tensor",
                                   model_.count("model.num_layers")),
                       kUseItsModel);
    }
    const StoredTensor& tensor = table.at(name);
    if (tensor.shape != shape) {
      refuse_tensor(tensor,
                    fmt::format("the shape is {}, but this model and the adapter's rank need {}",
                                shape_text(tensor.shape), shape_text(shape)),
                    kUseItsModel);
    }
    used_.insert(name);
    return checked_data(tensor, shape);
  }

  void refuse_unused_tensors(const TensorTable& table) const {
    for (const auto& [name, tensor] : table.tensors) {
      if (used_.count(name) > 0 || has_any(name, names_.harmless)) continue;
      if (has_any(name, {"embed_tokens.", "wte.", "wpe.", "lm_head.", ".experts.", ".gate."}))
        refuse_tensor(tensor, kOtherTarget, kMergeIt);
      refuse_tensor(
          tensor,
          fmt::format("this is no LoRA matrix of a targeted module in the model's {} layers",
                      model_.count("model.num_layers")),
          kUseItsModel);
    }
  }

  // Without tensors, only the configuration shows them.
  void refuse_other_targets(const std::string& layers) const {
    std::vector<std::string> modules;
    for (const auto& [name, module] : names_.outer) {
      if (name != "final_norm") modules.push_back(module);
    }
    if (model_.has_experts()) {
      for (const char* module : {"mlp.gate", "mlp.experts.0.gate_proj", "mlp.experts.0.up_proj",
                                 "mlp.experts.0.down_proj", "block_sparse_moe.experts.0.w1",
                                 "block_sparse_moe.experts.0.w2", "block_sparse_moe.experts.0.w3"})
        modules.push_back(layers + "0." + module);
    }
    for (const std::string& module : modules) {
      if (config_.targets(module, 0))
        throw InputError(config_.targets_origin(), kOtherTarget, kMergeIt);
    }
  }

  const ModelDescription& model_;
  const TensorNames names_;
  const AdapterConfig config_;
  const std::optional<TensorTable> table_;
  std::set<std::string> targets_, used_;
  LowRankPairs pairs_;
  Adapter adapter_;
};

}  // namespace

Adapter read_adapter(const fs::path& path, const Settings& model, bool needs_weights) {
  const ModelDescription base{model};
  if (!base.has("model.num_heads")) {
    throw InputError({path.string()}, "an adapter needs the model that it was trained on",
                     "give that model, or time a workload with model.lora.rank");
  }
  if (base.is_whisper())
    throw InputError({path.string()}, "an adapter on Whisper is not supported", kMergeIt);
  return AdapterReader(files_of(path), base, needs_weights).read();
}

}  // namespace vp_npu
