#include "compiler/graph_file/declared_tensors.hpp"

#include <fmt/core.h>

namespace vp_npu::graph_file {
namespace {

// The host writes a window's samples there, with a row for each hop.
void shape_as_audio(const Fields& fields, std::int64_t positions, Tensor& tensor) {
  fields.allow_only({"name", "input"});
  tensor.rows = ceil_div(Speech{0, 0, positions}.padded_samples(), kHopSamples);
  tensor.cols = kHopSamples;
  tensor.type = DataType::kFp32;
}

void shape_as_image(const Fields& owner, Tensor& tensor) {
  for (const char* key : {"rows", "cols"}) owner.refuse_both(key, "image");
  if (!tensor.is_input) owner.refuse("image", "only an input is one", R"(add "input": true)");
  const Fields fields = owner.object("image");
  fields.allow_only({"channels", "height", "width", "patch"});
  const Image image{fields.size("channels"), fields.size("height"), fields.size("width"),
                    fields.size("patch")};
  if (image.height % image.patch != 0 || image.width % image.patch != 0) {
    fields.refuse("patch", fmt::format("it does not divide {} x {}", image.height, image.width),
                  "change it, or the image");
  }
  tensor.rows =
      checked_size(image.height / image.patch * (image.width / image.patch), fields.place());
  tensor.cols = checked_size(image.channels * image.patch * image.patch, fields.place());
  tensor.image = image;
}

}  // namespace

Fields::Names tensor_keys() {
  return {"name", "rows", "cols", "type", "input", "output", "image"};
}

void declare_tensor(Fields fields, NetworkReading& reading) {
  const Network& network = reading.network;
  const std::string name = fields.name("name");
  fields.label(name);
  fields.allow_only(tensor_keys());
  for (const char* key : {"rows", "input", "output", "image"}) {
    if (!network.has_tokens() || !fields.has(key)) continue;
    fields.refuse(key, "this graph takes tokens and chooses one, and has a row for each",
                  "leave it out, or give graph.rows for a graph without tokens");
  }
  Tensor tensor{name, fields.place()};
  tensor.is_input = fields.flag("input", false);
  tensor.is_output = fields.flag("output", false);
  if (tensor.is_output && (tensor.is_input || reading.is_encoder))
    fields.refuse("output", "this cannot be one of the graph's results", "leave it out");
  if (fields.has("type")) {
    const Fields::Names types{"fp16", "bf16", "fp32", "int8", "int16", "int32"};
    tensor.type = data_type_named(fields.choice("type", types)).value();
  }

  if (tensor.is_input && reading.is_encoder) {
    shape_as_audio(fields, network.rows, tensor);
  } else if (fields.has("image")) {
    shape_as_image(fields, tensor);
  } else {
    tensor.cols = fields.size("cols");
    tensor.rows = fields.has("rows") || network.is_isolated ? fields.size("rows") : network.rows;
  }
  const Slice all = reading.scope.add(tensor);
  if (tensor.is_input) reading.scope.mark_written(all);
}

}  // namespace vp_npu::graph_file
