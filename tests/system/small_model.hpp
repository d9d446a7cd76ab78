// A checkpoint and tokenizers that are small enough to write in every test.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "tests/system/workspace.hpp"

namespace vp_npu::test {

// Token 0 is "a", 1 is "b", and so on.
void write_alphabet(const Workspace& here, const std::string& name, int letters);

// The folder `m`: one layer, five letters and a context of 20.
void write_model(const Workspace& here);

// Of a run that must succeed.
nlohmann::json result_of(const Workspace& here, const std::string& arguments);

}  // namespace vp_npu::test
