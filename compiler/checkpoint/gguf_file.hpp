// The GGUF container, versions 2 and 3: metadata by key, and a table of tensors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/checkpoint/mapped_file.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/parameters.hpp"

namespace vp_npu {

// As the file declares it: whoever knows the type's size checks that the file holds it.
struct GgufTensor {
  std::string name;
  std::vector<std::int64_t> shape;  // outermost first, as in PyTorch
  std::uint32_t type;               // ggml's number for it
  std::uint64_t offset;             // from the start of the file
};

// Every failure is an InputError.
class GgufFile {
 public:
  explicit GgufFile(const std::filesystem::path& path);

  std::vector<std::string> keys() const;
  bool has(const std::string& key) const { return values_.count(key) > 0; }
  bool is_array(const std::string& key) const { return has(key) && values_.at(key).is_array; }

  // None for an absent key; a value of another kind is an error. Integers also pass as reals.
  std::optional<bool> boolean(const std::string& key) const;
  std::optional<std::int64_t> integer(const std::string& key) const;
  std::optional<double> real(const std::string& key) const;
  std::optional<std::string> text(const std::string& key) const;

  // Empty for an absent key. A single value counts as an array of one.
  std::vector<std::int64_t> integers(const std::string& key) const;
  std::vector<double> reals(const std::string& key) const;
  std::vector<std::string> texts(const std::string& key) const;
  std::vector<ParameterValue> values(const std::string& key) const;  // of whatever kind

  // For messages: this file, the key and, unless it is absent or an array, its value.
  Origin origin(const std::string& key) const;

  const std::vector<GgufTensor>& tensors() const { return tensors_; }
  const std::shared_ptr<const MappedFile>& file() const { return file_; }

 private:
  struct Value {
    std::uint32_t type;  // of the elements
    bool is_array;
    std::uint64_t count;
    std::string_view bytes;
  };

  template <class Element>
  std::vector<Element> elements(const std::string& key, const char* kind) const;
  template <class Element>
  std::optional<Element> single(const std::string& key, const char* kind) const;

  std::shared_ptr<const MappedFile> file_;
  std::map<std::string, Value> values_;
  std::vector<GgufTensor> tensors_;
};

// Whether `path` is a readable file that starts as GGUF files do.
bool is_gguf_file(const std::filesystem::path& path);

}  // namespace vp_npu
