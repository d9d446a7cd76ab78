#pragma once

#include <cstdint>
#include <string_view>

namespace vp_npu {

struct CellNumber {
  std::int64_t value = 0;
  const char* problem = nullptr;  // if it has no clear value
};

// A whole number without a sign, as a spreadsheet shows it: 4096, 4096.00, 4.096E+03, 4 096 or
// 0x1000. The file's `separator` tells whether a comma can be a decimal mark.
CellNumber cell_number(std::string_view cell, char separator);

}  // namespace vp_npu
