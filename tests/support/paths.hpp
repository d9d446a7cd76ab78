// Where the tests find things. One source knows it, so that checkouts share the other objects.
#pragma once

#include <string>

namespace vp_npu::test {

// `name` is a path from the project's root.
std::string source_path(const std::string& name);

// The folder that holds the vp_npu program under test.
std::string program_folder();

}  // namespace vp_npu::test
