#include "compiler/graph_file/named_weights.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <utility>

#include "compiler/checkpoint/row_reader.hpp"
#include "compiler/checkpoint/safetensors.hpp"
#include "compiler/graph_file/weight_names.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".safetensors";

// A shard is taken with the others that its folder's index names.
std::optional<TensorTable> tensors_at(const fs::path& path) {
  std::error_code unreachable;
  if (fs::is_directory(path, unreachable)) return read_safetensors(path);
  const fs::path index = path.parent_path() / kShardIndexName;
  const bool is_shard = path.stem().string().find("-of-") != std::string::npos;
  if (path == index || (is_shard && fs::exists(index, unreachable)))
    return read_safetensors(fs::absolute(path).parent_path());
  if (path.extension() == kExtension) return read_safetensors_file(path);
  return std::nullopt;
}

// Its first dimensions count the rows and the others the columns. Those of size 1 do not matter.
std::optional<std::int64_t> rows_of(const TensorShape& shape, std::int64_t cols) {
  double inner = 1;
  auto extent = shape.rbegin();
  while (extent != shape.rend() && inner < static_cast<double>(cols)) inner *= *extent++;
  double rows = 1;
  while (extent != shape.rend()) rows *= *extent++;
  if (shape.empty() || inner != static_cast<double>(cols) || rows > INT32_MAX) return std::nullopt;
  return static_cast<std::int64_t>(rows);
}

class Binder {
 public:
  Binder(const fs::path& path, const WeightSource& family)
      : model_(path.string()),
        table_(path.empty() ? std::nullopt : tensors_at(path)),
        family_(family) {}

  void bind(const NamedWeights& weights) {
    for (std::int64_t layer = 0; layer < std::max<std::int64_t>(1, weights.layers); ++layer) {
      const std::string name = filled(weights.name, kLayerPlaceholder, layer);
      const std::pair key{source_name(weights.name), layer};
      if (meanings_.try_emplace(key, std::pair(name, weights.is_transposed)).first->second !=
          std::pair(name, weights.is_transposed)) {
        throw InputError(weights.place, "another operator takes this name in another way",
                         "store the tensor under a second name");
      }
      if (table_ && table_->has(filled(name, kExpertPlaceholder, 0))) {
        bound_[key] = stored(weights, name);
      } else {
        check_family(weights, key.first, layer, name);
      }
    }
  }

  WeightSource source() && {
    std::set<std::string> stored_names;
    for (const auto& entry : bound_) stored_names.insert(entry.first.first);
    // The reader takes this name for a table of its own.
    std::vector<float> divisors;
    if (const auto found = bound_.find({"rope_divisors", 0}); found != bound_.end()) {
      const TensorData& data = found->second.data;
      divisors.resize(found->second.cols);
      data.type->decode(data.bytes(), found->second.cols, divisors.data());
    }
    return [stored_names, own = read_rows(std::move(bound_), divisors, model_), family = family_](
               const WeightRow& which, float* values) {
      (stored_names.count(which.name) != 0 ? own : family)(which, values);
    };
  }

 private:
  [[noreturn]] void refuse_missing(const NamedWeights& weights, const std::string& name) const {
    std::vector<std::string> known;
    if (table_) {
      for (const auto& entry : table_->tensors) known.push_back(entry.first);
    }
    const std::optional<std::string> meant = nearest(name, known);
    throw InputError(weights.place, fmt::format("{} has no tensor {}", model_, printable(name)),
                     meant ? fmt::format("did you mean {}?", printable(*meant))
                           : "name one that it has, or --set model.weights_seed=1 for random ones");
  }

  [[noreturn]] void refuse_shape(const NamedWeights& weights, const std::string& name,
                                 const std::string& found, std::int64_t rows,
                                 std::int64_t cols) const {
    throw InputError(weights.place,
                     fmt::format("the operator needs {}[{}, {}], but {} in {} {}",
                                 weights.is_by_position ? "at least " : "", rows, cols,
                                 printable(name), model_, found),
                     weights.is_by_position
                         ? "use fewer positions (model.max_positions limits a context's), or the "
                           "weights that belong to this graph"
                         : R"(change the operator's sizes, or "transposed", or use the weights )"
                           "that belong to this graph");
  }

  // Returns the rows that it has.
  std::pair<TensorData, std::int64_t> data_of(const NamedWeights& weights, const std::string& name,
                                              std::int64_t rows) const {
    if (!table_->has(name)) refuse_missing(weights, name);
    const StoredTensor& tensor = table_->at(name);
    std::int64_t cols = weights.cols;
    if (weights.is_transposed) std::swap(rows, cols);
    const std::optional<std::int64_t> found = rows_of(tensor.shape, cols);
    if (weights.is_by_position ? found < rows : found != rows) {
      refuse_shape(weights, name, printable(fmt::format("is [{}]", fmt::join(tensor.shape, ", "))),
                   rows, cols);
    }
    return {checked_data(tensor, tensor.shape), weights.is_transposed ? cols : *found};
  }

  BoundTensor stored(const NamedWeights& weights, const std::string& name) const {
    const bool is_by_expert = name.find(kExpertPlaceholder) != std::string::npos;
    const std::int64_t apart = is_by_expert ? weights.experts : 1;
    const std::int64_t each = weights.rows * weights.experts / apart;
    const auto [data, rows] = data_of(weights, filled(name, kExpertPlaceholder, 0), each);
    BoundTensor tensor{data, rows * apart, weights.cols, 0, rows};
    tensor.transposed = weights.is_transposed;
    for (std::int64_t expert = 0; is_by_expert && expert < apart; ++expert)
      tensor.experts.push_back(
          data_of(weights, filled(name, kExpertPlaceholder, expert), each).first);
    return tensor;
  }

  // A source tells a tensor's shape only by refusing rows.
  void check_family(const NamedWeights& weights, const std::string& asked, std::int64_t layer,
                    const std::string& name) const {
    std::vector<float> values(weights.cols);
    std::string refusal;
    const auto has_row = [&](std::int64_t row) {
      try {
        family_({asked, layer, row, weights.cols}, values.data());
        return true;
      } catch (const InputError& error) {
        refusal = error.what();
        return false;
      }
    };
    const std::int64_t rows = weights.rows * weights.experts;
    if (has_row(rows - 1) && (weights.is_by_position || !has_row(rows))) return;
    if (refusal.find("no such tensor") != std::string::npos) refuse_missing(weights, name);
    refuse_shape(weights, name, "has another shape", rows, weights.cols);
  }

  std::string model_;
  std::optional<TensorTable> table_;
  const WeightSource& family_;
  std::map<BoundTensors::key_type, std::pair<std::string, bool>> meanings_;
  BoundTensors bound_;
};

}  // namespace

Checkpoint open_weights(const fs::path& path) {
  // `open_checkpoint` would take the model.safetensors beside a file of another name.
  const std::string stem = path.stem().string();
  const bool stands_alone =
      path.extension() == kExtension && stem != "model" && stem.find("-of-") == std::string::npos;
  Checkpoint checkpoint{stands_alone ? stem : name_of_folder(tokenizer_place(path))};
  try {
    if (!stands_alone) checkpoint = open_checkpoint(path);
  } catch (const InputError&) {
    if (!tensors_at(path)) throw;
  }
  checkpoint.path = path;
  if (!checkpoint.weights && tensors_at(path))
    checkpoint.weights = read_rows({}, {}, path.string());
  return checkpoint;
}

WeightSource bind_weights(const Workload& workload, const Checkpoint& checkpoint) {
  Binder binder(checkpoint.path, checkpoint.weights);
  for (NamedWeights weights : workload.graph->weights) {
    if (weights.rows == 0) weights.rows = workload.learned_positions();
    binder.bind(weights);
  }
  return std::move(binder).source();
}

}  // namespace vp_npu::graph_file
