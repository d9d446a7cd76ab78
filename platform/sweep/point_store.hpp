// The finished points of a sweep, each in a file that is named after all that it depends on.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace vp_npu {

// A file appears whole or not at all, so any number of processes may share a store, and be killed.
class PointStore {
 public:
  explicit PointStore(std::filesystem::path folder);

  std::filesystem::path file_of(const std::string& inputs) const;
  // Null unless a record with exactly these inputs is there.
  nlohmann::ordered_json find(const std::string& inputs) const;
  void keep(const std::string& inputs, const nlohmann::ordered_json& record) const;

 private:
  std::filesystem::path folder_;
};

// Sixteen digits that change with the bytes.
std::string digest_of(const std::string& bytes);

}  // namespace vp_npu
