// SystemC elaborates once in a process, and a model under test may crash.
#pragma once

#include <functional>
#include <vector>

namespace vp_npu {

using Figures = std::vector<double>;

// What `work` returns in a child process. If it throws or dies, this throws std::runtime_error.
Figures figures_from_own_process(const std::function<Figures()>& work);

void run_in_own_process(const std::function<void()>& work);

}  // namespace vp_npu
