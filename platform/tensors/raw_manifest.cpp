#include "platform/tensors/raw_manifest.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::int64_t kLargest = INT32_MAX;
constexpr const char* kEntryExample =
    R"({"file": "a.raw", "step": 0, "name": "logits", "type": "float32", "rows": 1, "cols": 32000})";

bool is_among(const std::string& word, const std::vector<std::string>& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// One tensor's description. null stands for a key that is left out.
class Entry {
 public:
  Entry(const Json& json, std::string source, std::size_t index)
      : json_(json), source_(std::move(source)), place_(fmt::format("[{}]", index)) {
    static const std::vector<std::string> keys{
        "file",  "step",   "layer",      "name",        "type",        "rows",       "cols",
        "scale", "offset", "zero_point", "pitch_bytes", "start_bytes", "transposed", "heads"};
    if (!json.is_object()) {
      throw InputError({source_, place_}, "this is not an object",
                       std::string("write one such as ") + kEntryExample);
    }
    for (const auto& item : json.items()) {
      if (is_among(item.key(), keys)) continue;
      refuse(item.key(), "unknown key",
             suggest_choice(starts_with(item.key(), "pitch") ? "pitch_bytes" : item.key(), keys));
    }
  }

  bool has(const std::string& key) const { return json_.contains(key) && !json_[key].is_null(); }

  std::string text(const std::string& key) const {
    if (!required(key).is_string()) refuse(key, "this is not text", "put it in double quotes");
    return json_[key].get<std::string>();
  }

  std::string choice(const std::string& key, const std::vector<std::string>& choices) const {
    std::string word = text(key);
    if (!is_among(word, choices)) refuse(key, "unknown value", suggest_choice(word, choices));
    return word;
  }

  double number(const std::string& key) const {
    if (!required(key).is_number()) refuse(key, "this is not a number", "write one without quotes");
    return json_[key].get<double>();
  }

  std::int64_t integer(const std::string& key, std::int64_t lowest) const {
    const double value = number(key);
    if (value != std::floor(value) || value < lowest || value > kLargest) {
      refuse(key, "out of range",
             fmt::format("use a whole number from {} to {}", lowest, kLargest));
    }
    return value;
  }

  bool flag(const std::string& key) const {
    if (has(key) && !json_[key].is_boolean()) refuse(key, "this is no flag", "use true or false");
    return has(key) && json_[key].get<bool>();
  }

  [[noreturn]] void refuse(const std::string& key, const std::string& problem,
                           const std::string& remedy) const {
    const std::string value = has(key) ? printable(json_[key].dump()) : "";
    throw InputError({source_, place_ + "." + printable(key), value}, problem, remedy);
  }

 private:
  const Json& required(const std::string& key) const {
    if (!has(key)) refuse(key, "the key is missing", "add it");
    return json_[key];
  }

  const Json& json_;
  std::string source_;
  std::string place_;
};

TensorId read_id(const Entry& entry) {
  TensorId id{entry.integer("step", 0), std::nullopt, entry.choice("name", tensor_names())};
  if (is_in_layer(id.name)) {
    id.layer = entry.integer("layer", 0);
  } else if (entry.has("layer")) {
    entry.refuse("layer", id.name + " is outside the layers", "remove the key");
  }
  return id;
}

ElementType read_type(const Entry& entry) {
  const std::string name = entry.choice("type", {"uint8", "uint16", "uint32", "int8", "int16",
                                                 "int32", "int64", "float16", "float32"});
  ElementType type;
  if (name[0] != 'f') type.kind = name[0] == 'u' ? ElementKind::kUnsigned : ElementKind::kSigned;
  type.size_bytes = std::stoi(name.substr(name.find_first_of("123456789"))) / 8;
  return type;
}

void read_quantisation(const Entry& entry, const TensorId& id, StoredArray& array) {
  // Integer codes without a scale would be compared as they are.
  const bool needs_scale = array.type.kind != ElementKind::kFloat && !is_exact(id.name);
  if (needs_scale || entry.has("scale")) array.scale = entry.number("scale");
  if (array.scale <= 0) entry.refuse("scale", "out of range", "use a number above 0");
  if (entry.has("offset") && entry.has("zero_point")) {
    entry.refuse("offset", "zero_point says the same", "give one of them");
  }
  if (entry.has("offset")) array.offset = entry.number("offset");
  if (entry.has("zero_point")) array.offset = -entry.number("zero_point");
  if (array.type.kind == ElementKind::kUnsigned && array.offset > 0) {
    entry.refuse(entry.has("offset") ? "offset" : "zero_point", "the sign is wrong",
                 "a value is scale * (q + offset) as in QNN, or scale * (q - zero_point)");
  }
}

// Returns the file's length with the last line's padding. A line is a row, or a column if the
// tensor is transposed.
std::int64_t read_layout(const Entry& entry, StoredArray& array) {
  const std::int64_t rows = entry.integer("rows", 1);
  const std::int64_t cols = entry.integer("cols", 1);
  const std::int64_t heads = entry.has("heads") ? entry.integer("heads", 1) : 1;
  if (cols % heads != 0) {
    entry.refuse("heads", "this does not divide cols", "give the columns of all heads as cols");
  }
  const bool is_transposed = entry.flag("transposed");
  const std::int64_t head_cols = cols / heads;
  const std::int64_t element_bytes = array.type.size_bytes;
  const std::int64_t line_bytes = (is_transposed ? rows : head_cols) * element_bytes;
  if (line_bytes > kLargest) {
    entry.refuse(is_transposed ? "rows" : "cols", "too large to load", "check the number");
  }
  const std::int64_t pitch_bytes =
      entry.has("pitch_bytes") ? entry.integer("pitch_bytes", line_bytes) : line_bytes;
  const std::int64_t head_bytes = (is_transposed ? head_cols : rows) * pitch_bytes;
  array.shape = {rows, heads, head_cols};
  array.strides_bytes = {pitch_bytes, head_bytes, element_bytes};
  if (is_transposed) std::swap(array.strides_bytes[0], array.strides_bytes[2]);
  array.rows_are_first = true;
  if (entry.has("start_bytes")) array.start_bytes = entry.integer("start_bytes", 0);
  return checked_end_bytes(array) + pitch_bytes - line_bytes;
}

}  // namespace

std::vector<RawTensor> read_raw_manifest(const fs::path& path, std::vector<std::string>& notices) {
  const Json list = read_json_file(path);
  if (!list.is_array()) {
    throw InputError({path.string()}, "this is not a list",
                     fmt::format("write one such as [{}]", kEntryExample));
  }
  std::vector<RawTensor> tensors;
  for (const Json& json : list) {
    const Entry entry(json, path.string(), tensors.size());
    const TensorId id = read_id(entry);
    StoredArray array{(path.parent_path() / entry.text("file")).lexically_normal(),
                      read_type(entry)};
    if (array.path.extension() == ".npy") {
      entry.refuse("file", "a .npy file describes itself",
                   "remove the entry, and name the file " + dump_file_name(id));
    }
    read_quantisation(entry, id, array);
    const std::int64_t described_bytes = read_layout(entry, array);
    const std::int64_t size_bytes = file_size_bytes(array.path);
    if (size_bytes > described_bytes && !entry.has("start_bytes")) {
      notices.push_back(
          fmt::format("{} has {} bytes, of which {} describes {}; check its type and pitch_bytes",
                      array.path.string(), size_bytes, kRawManifestName, described_bytes));
    }
    tensors.push_back({id, std::move(array)});
  }
  return tensors;
}

}  // namespace vp_npu
