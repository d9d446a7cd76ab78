#include "tests/support/paths.hpp"

namespace vp_npu::test {

std::string source_path(const std::string& name) {
  return VP_NPU_SOURCE_DIR "/" + name;
}

std::string program_folder() {
  return VP_NPU_PROGRAM_DIR;
}

}  // namespace vp_npu::test
