#include "platform/cli/job/end_tensors.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "compiler/graph_file/description.hpp"
#include "compiler/workload/gemm_reader.hpp"
#include "models/arch/config/wording.hpp"
#include "models/numerics/number_formats.hpp"
#include "platform/tensors/npy.hpp"

namespace vp_npu {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr const char* kOutputPrefix = "output.";
constexpr const char* kOutputEnding = ".npy";
constexpr std::int64_t kUsualLargest = 5;

std::vector<const graph_file::Tensor*> inputs_of(const Workload& workload) {
  std::vector<const graph_file::Tensor*> inputs;
  if (workload.has_tokens || !workload.graph) return inputs;
  for (const graph_file::Tensor& tensor : workload.graph->main.tensors) {
    if (tensor.is_input) inputs.push_back(&tensor);
  }
  return inputs;
}

// A batch of one is the same as none.
Extents without_leading_ones(Extents shape) {
  shape.erase(shape.begin(), std::find_if(shape.begin(), shape.end(),
                                          [](std::int64_t each) { return each != 1; }));
  return shape;
}

// From [channel][y][x] to a row for each patch.
std::vector<float> in_patches(const std::vector<float>& pixels, const graph_file::Image& image) {
  const auto [channels, height, width, patch] = image;
  std::vector<float> rows;
  rows.reserve(pixels.size());
  for (std::int64_t top = 0; top < height; top += patch) {
    for (std::int64_t left = 0; left < width; left += patch) {
      for (std::int64_t line = 0; line < channels * patch; ++line) {
        const float* first = &pixels[(line / patch * height + top + line % patch) * width + left];
        rows.insert(rows.end(), first, first + patch);
      }
    }
  }
  return rows;
}

Tensor read_input_file(const std::filesystem::path& file, const graph_file::Tensor& input) {
  const StoredArray array = read_npy_header(file);
  const auto& image = input.image;
  const Extents wanted = image ? Extents{image->channels, image->height, image->width}
                               : Extents{input.rows, input.cols};
  if (without_leading_ones(array.shape) != without_leading_ones(wanted)) {
    throw InputError(
        {file.string()},
        fmt::format("its shape is [{}], but {} needs [{}]", fmt::join(array.shape, ", "),
                    input.place.key, fmt::join(wanted, ", ")),
        image ? "save one image as [channel, y, x]" : "save it in that shape");
  }
  const std::vector<float> values = read_values(array);
  return {input.rows, input.cols, image ? in_patches(values, *image) : values};
}

// With a variance of 1.
Tensor random_input(const graph_file::Tensor& input, std::uint64_t seed) {
  Tensor tensor{input.rows, input.cols, std::vector<float>(input.rows * input.cols)};
  const WeightSource source = seeded_weights(seed);
  const std::string name = "input";
  for (std::int64_t row = 0; row < input.rows; ++row)
    source({name, 0, row, input.cols}, &tensor.values[row * input.cols]);
  for (float& value : tensor.values) value *= std::sqrt(static_cast<float>(input.cols));
  return tensor;
}

Result largest_of(const Tensor& tensor, std::int64_t count) {
  std::vector<std::int64_t> cols;
  for (std::int64_t col = 0; col < tensor.cols; ++col) {
    if (!std::isnan(tensor.at(0, col))) cols.push_back(col);
  }
  std::stable_sort(cols.begin(), cols.end(), [&](std::int64_t a, std::int64_t b) {
    return tensor.at(0, a) > tensor.at(0, b);
  });
  cols.resize(std::min<std::size_t>(cols.size(), count));
  Result list = Result::array();
  for (const std::int64_t col : cols) list.push_back({{"id", col}, {"value", tensor.at(0, col)}});
  return list;
}

void write_npy(const Tensor& tensor, std::ostream& out) {
  Bytes bytes(bytes_of(DataType::kFp32, tensor.values.size()));
  encode_elements(DataType::kFp32, tensor.values.data(), tensor.values.size(), bytes.data());
  out << npy_header({}, tensor.rows, tensor.cols);
  out.write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

}  // namespace

void check_input_files(const Job& job, const Options& options) {
  if (options.inputs.empty()) return;
  const Workload& workload = job.configuration.workload;
  const Origin option{"--input"};
  if (workload.is_gemm()) refuse_values_of_gemm(option.source);
  if (workload.has_tokens) {
    throw InputError(option, "only a graph without tokens has input tensors",
                     workload.speech ? "use --audio" : "use --prompt or --prompt-ids");
  }
  if (!job.write_weights) {
    throw InputError(option, "a timing run computes no values",
                     options.subcommand == Subcommand::kExec
                         ? "compile the streams with weights"
                         : "give a --model with weights, or --set model.weights_seed=1");
  }
  std::vector<std::string> names;
  for (const graph_file::Tensor* input : inputs_of(workload)) names.push_back(input->name);
  if (names.size() == options.inputs.size()) return;
  throw InputError(option,
                   fmt::format("it is given {} times, and the graph has {}", options.inputs.size(),
                               names.size()),
                   fmt::format("give a file for each, in this order: {}", fmt::join(names, ", ")));
}

std::vector<Tensor> read_input_tensors(Job& job, const Options& options) {
  const Workload& workload = job.configuration.workload;
  std::vector<Tensor> tensors;
  for (const graph_file::Tensor* input : inputs_of(workload)) {
    tensors.push_back(options.inputs.empty()
                          ? random_input(*input, workload.weights_seed.value_or(0) + tensors.size())
                          : read_input_file(options.inputs[tensors.size()], *input));
  }
  if (options.inputs.empty() && !tensors.empty())
    job.configuration.notices.emplace_back("the inputs are assumed random; --input gives others");
  return tensors;
}

void write_output_tensors(const Job& job, const std::vector<Tensor>& outputs,
                          const Options& options, OutputFolder& files, Result& result) {
  auto tensor = outputs.begin();
  for (const EndTensor& end : job.context.ends) {
    if (end.is_input) continue;
    const std::string file = kOutputPrefix + end.name + kOutputEnding;
    files.write(file, [&](std::ostream& out) { write_npy(*tensor, out); });
    result["output"]["tensors"][end.name] = {
        {"shape", {end.rows, end.cols}},
        {"file", file},
        {"largest", largest_of(*tensor, options.top_k != 0 ? options.top_k : kUsualLargest)}};
    if (!std::all_of(tensor->values.begin(), tensor->values.end(),
                     [](float value) { return std::isfinite(value); })) {
      warn_of_overflow(fmt::format("some of {} is not finite", end.name), options, result);
    }
    ++tensor;
  }
}

std::vector<std::string> earlier_output_tensors(const OutputFolder& files) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(files.path(), missing)) {
    const std::string name = entry.path().filename();
    if (starts_with(entry.path().stem(), kOutputPrefix) &&
        entry.path().extension() == kOutputEnding)
      names.push_back(name);
  }
  return names;
}

}  // namespace vp_npu
