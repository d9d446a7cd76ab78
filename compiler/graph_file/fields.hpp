// An object in one of a graph's lists. What does not suit is an InputError that names the file, the
// object's index and name, and the field.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "compiler/graph_file/sizes.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu::graph_file {

class Fields {
 public:
  using Names = std::vector<std::string>;

  // The objects in a setting that holds a list.
  static std::vector<Fields> list_of(const Setting& setting, Sizes& sizes);

  // From now on its place includes this name.
  void label(const std::string& name) { path_ += " (" + name + ")"; }
  Origin place() const { return {source_, path_}; }
  Origin place(const std::string& key) const;
  Sizes& sizes() const { return *sizes_; }

  [[noreturn]] void refuse(const std::string& key, const std::string& problem,
                           const std::string& remedy) const;
  void allow_only(const Names& keys) const;
  void refuse_both(const std::string& key, const std::string& other) const;

  bool has(const std::string& key) const;  // null counts as left out
  bool holds_text(const std::string& key) const;
  bool holds_flag(const std::string& key) const;  // however it is spelt

  // Those without a default require the key.
  std::string text(const std::string& key) const;
  std::string name(const std::string& key) const;  // fit for files, traces and assembly
  std::string choice(const std::string& key, const Names& choices) const;
  bool flag(const std::string& key, bool usual) const;
  double real(const std::string& key, double lowest, double highest) const;
  double real_or(double usual, const std::string& key, double lowest, double highest) const;
  std::int64_t size(const std::string& key, std::int64_t highest = kMaxDimension) const;
  Fields object(const std::string& key) const;
  std::vector<Fields> list(const std::string& key) const;

 private:
  using Json = nlohmann::ordered_json;

  Fields(std::shared_ptr<const Json> json, std::string source, std::string path, Sizes& sizes);

  const Json& at(const std::string& key) const;
  Setting setting(const std::string& key) const;
  std::vector<Fields> items(const Json& list, const Origin& list_place) const;

  std::shared_ptr<const Json> json_;
  std::string source_;
  std::string path_;
  Sizes* sizes_;
};

inline bool holds(const Fields::Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Throws InputError unless `value` is from 1 to `highest`.
std::int64_t checked_size(std::int64_t value, const Origin& place,
                          std::int64_t highest = kMaxDimension);

}  // namespace vp_npu::graph_file
