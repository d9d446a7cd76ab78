// Runs the vp_npu program as a user does, in a folder of its own.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace vp_npu::test {

struct Finished {
  int status;
  std::string out, err;
};

class Workspace {
 public:
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // A shell command, in which `vp_npu` is the program under test.
  Finished shell(const std::string& command) const;

  const std::filesystem::path& path() const { return root_; }
  bool has(const std::string& name) const;
  std::string read(const std::string& name) const;
  nlohmann::json json(const std::string& name) const;
  void write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path root_;
};

}  // namespace vp_npu::test
