#include "tests/system/workspace.hpp"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "models/arch/config/files.hpp"
#include "tests/support/paths.hpp"

namespace vp_npu::test {

namespace fs = std::filesystem;

Workspace::Workspace() {
  std::string name = fs::temp_directory_path() / "vp_npu_test_XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  root_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Finished Workspace::shell(const std::string& command) const {
  const std::string line = "cd '" + root_.string() + "' && PATH='" + program_folder() +
                           "':$PATH && (" + command + ") >.out 2>.err";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
}

bool Workspace::has(const std::string& name) const {
  return fs::exists(root_ / name);
}

std::string Workspace::read(const std::string& name) const {
  return read_file(root_ / name);
}

nlohmann::json Workspace::json(const std::string& name) const {
  return nlohmann::json::parse(read(name));
}

void Workspace::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(root_ / name, std::ios::binary) << bytes;
}

}  // namespace vp_npu::test
