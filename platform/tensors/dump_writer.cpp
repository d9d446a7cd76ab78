#include "platform/tensors/dump_writer.hpp"

#include <fstream>
#include <stdexcept>

#include "models/arch/config/format_versions.hpp"
#include "models/arch/output/output_error.hpp"
#include "models/arch/output/whole_file.hpp"
#include "models/numerics/number_formats.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "platform/tensors/npy.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

ElementType type_of(const std::string& name) {
  if (name == "mask") return {ElementKind::kUnsigned, 1};
  return {is_exact(name) ? ElementKind::kSigned : ElementKind::kFloat, 4};
}

std::vector<std::uint8_t> encoded(const ElementType& type, const std::vector<float>& values) {
  std::vector<std::uint8_t> bytes(values.size() * type.size_bytes);
  if (type.kind == ElementKind::kUnsigned) {
    for (std::size_t at = 0; at < values.size(); ++at) bytes[at] = values[at] != 0;
  } else {
    encode_elements(type.kind == ElementKind::kFloat ? DataType::kFp32 : DataType::kInt32,
                    values.data(), values.size(), bytes.data());
  }
  return bytes;
}

}  // namespace

DumpWriter::DumpWriter(fs::path folder) : folder_(std::move(folder)) {
  try {
    fs::create_directories(folder_);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (parse_dump_file_name(entry.path().filename().string())) fs::remove(entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    throw OutputError(error.path1(), error.code());
  }
  write_in_place(folder_ / kDumpFormatFile,
                 [](std::ostream& out) { out << R"({"format": )" << kDumpFormat << "}\n"; });
}

void DumpWriter::append(const TensorId& id, const Tensor& tensor) const {
  const fs::path path = folder_ / dump_file_name(id);
  std::error_code ignored;
  const bool is_new = !fs::exists(path, ignored);
  const std::vector<std::int64_t> earlier =
      is_new ? std::vector<std::int64_t>{0, tensor.cols} : read_npy_header(path).shape;
  if (!parse_dump_file_name(path.filename().string()) || earlier.at(1) != tensor.cols ||
      tensor.rows * tensor.cols != static_cast<std::int64_t>(tensor.values.size())) {
    throw std::logic_error("a wrong name or shape in the dump of " + describe(id));
  }
  if (tensor.values.empty()) return;

  const ElementType type = type_of(id.name);
  const std::vector<std::uint8_t> bytes = encoded(type, tensor.values);
  std::ofstream file(path, std::ios::binary | (is_new ? std::ios::trunc : std::ios::in));
  file << npy_header(type, earlier[0] + tensor.rows, tensor.cols);
  file.seekp(0, std::ios::end).write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  file.close();
  if (!file) throw OutputError(path, last_system_error());
}

}  // namespace vp_npu
