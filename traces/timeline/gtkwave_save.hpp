#pragma once

#include <istream>
#include <ostream>
#include <string>

namespace vp_npu {

// A GTKWave save file that opens the VCD called `vcd_name` beside it, with the signals of `vcd`'s
// header in a group for each scope.
void write_gtkwave_save(std::istream& vcd, const std::string& vcd_name, std::ostream& out);

}  // namespace vp_npu
