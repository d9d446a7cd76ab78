// Numbers, tables and paragraphs for people to read.
#pragma once

#include <string>
#include <vector>

namespace vp_npu {

// Three or four digits, in the unit that suits the value.
std::string time_text(double time_ms);
std::string size_text(double bytes);  // in powers of 1000
std::string rate_text(double per_second);
std::string energy_text(double energy_mj);
std::string milliwatts_text(double power_mw);
std::string percent_text(double share);

using TextRow = std::vector<std::string>;

// Indented columns. `alignment` has an l or an r for each.
std::string table_text(const std::vector<TextRow>& rows, const std::string& alignment);

// `text` in lines that fit a terminal. The first starts with `label`, and the others under its end.
std::string paragraph_text(const std::string& label, const std::string& text);

// A paragraph of the summary, whose labels have one width.
std::string entry_text(const std::string& label, const std::string& text);

}  // namespace vp_npu
