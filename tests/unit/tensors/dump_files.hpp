// Dump folders for tests, written as the formats' specifications say and not through our writer.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/arch/config/input_error.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {

using Floats = std::vector<float>;

// In the host's byte order, which these tests take to be little-endian.
template <class Element>
std::string raw_bytes(const std::vector<Element>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Element)};
}

inline std::string npy_file(const std::string& descr, const std::string& shape,
                            const std::string& data, const std::string& fortran_order = "False") {
  const std::string header = "{'descr': '" + descr + "', 'fortran_order': " + fortran_order +
                             ", 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

class DumpFiles {
 public:
  DumpFiles() {
    std::string name = std::filesystem::temp_directory_path() / "vp_npu_dump_XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  DumpFiles(const DumpFiles&) = delete;
  DumpFiles& operator=(const DumpFiles&) = delete;
  ~DumpFiles() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }

  void save(const std::string& stem, const std::string& shape, const Floats& values) const {
    write(stem + ".npy", npy_file("<f4", shape, raw_bytes(values)));
  }

  DumpFolder open() const { return DumpFolder(path_); }

  std::string refusal() const {
    return message_of<InputError>([this] {
      const DumpFolder folder = open();
      for (const TensorId& id : folder.ids()) folder.read(id);
      folder.prompt();
      folder.decode_tokens();
    });
  }

 private:
  std::filesystem::path path_;
};

}  // namespace vp_npu::test
