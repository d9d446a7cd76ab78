// Opens a checkpoint as --model does, and reads the edges of every tensor that its graph asks for.
#include <map>
#include <vector>

#include "compiler/checkpoint/checkpoint.hpp"
#include "compiler/graph/speech_encoder.hpp"
#include "compiler/graph/transformer.hpp"
#include "compiler/workload/configuration.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test::fuzz {
namespace {

constexpr std::size_t kMostRememberedModels = 512;

// Most mutations leave the model's shape as it is, and resolving it takes longer than all else.
const std::vector<Graph>& graphs_of(const Checkpoint& checkpoint) {
  static const Catalogue catalogue = builtin_catalogue();
  static std::map<std::string, std::vector<Graph>> remembered;
  const std::string shape = json_text(checkpoint.settings);
  if (const auto found = remembered.find(shape); found != remembered.end()) return found->second;
  if (remembered.size() == kMostRememberedModels) remembered.clear();

  ConfigurationRequest request;
  request.model = ModelRequest{"model", "model", checkpoint.settings};
  request.has_checkpoint = true;
  const Workload workload = load_configuration(request, catalogue).workload;
  std::vector<Graph> graphs{build_transformer(workload)};
  if (workload.speech) graphs.push_back(build_speech_encoder(workload));
  return remembered[shape] = std::move(graphs);
}

void read_edges(const Graph& graph, const Constant& constant, const WeightSource& weights) {
  const std::int64_t layer = constant.per_layer ? graph.layers - 1 : 0;
  std::vector<float> values(constant.cols);
  if (constant.formula) return constant.formula(weights, constant.rows - 1, values.data());
  for (const ConstantPart& part : constant.parts) {
    const bool is_columns = constant.parts_are_columns;
    const std::int64_t rows = is_columns ? constant.rows : part.size * constant.experts;
    for (const std::int64_t row : {std::int64_t{0}, rows - 1})
      weights({part.name, layer, row, is_columns ? part.size : constant.cols}, values.data());
  }
}

void read_weights(const Checkpoint& checkpoint) {
  if (!checkpoint.weights) return;
  const std::vector<Graph>& graphs = graphs_of(checkpoint);
  for (const Graph& graph : graphs) {
    const std::string prefix = &graph == &graphs.front() ? "" : kEncoderPrefix;
    const WeightSource weights = [&](const WeightRow& row, float* values) {
      checkpoint.weights({prefix + row.name, row.layer, row.row, row.cols}, values);
    };
    expect_accepted("a row of a checkpoint that opened", [&] {
      for (const Constant& constant : graph.constants) read_edges(graph, constant, weights);
    });
  }
}

}  // namespace

void fuzz_safetensors(const InputFiles& files) {
  const Workspace folder;
  write_files(
      files,
      {"config.json", "generation_config.json", "model.safetensors", "model.safetensors.index.json",
       "1.safetensors", "2.safetensors", "adapter_config.json", "adapter_model.safetensors"},
      folder);
  Checkpoint checkpoint = open_checkpoint(folder.path(), /*approximates=*/true);
  if (folder.has("adapter_config.json")) attach_adapter(checkpoint, folder.path());
  read_weights(checkpoint);
}

void fuzz_gguf(const InputFiles& files) {
  const Workspace folder;
  write_files(files, {"model.gguf"}, folder);
  read_weights(open_checkpoint(folder.path() / "model.gguf"));
}

}  // namespace vp_npu::test::fuzz
