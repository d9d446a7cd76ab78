// Every subcommand and option, once: the parser and --help both follow from these tables.
#pragma once

#include <string>
#include <vector>

#include "platform/cli/options/options.hpp"

namespace vp_npu {

struct SubcommandInfo {
  Subcommand subcommand;
  std::string name;
  std::string operand;  // empty if it takes none
  std::string help;
};

struct OptionInfo {
  std::string name;
  std::string value;                    // empty for a switch
  std::vector<Subcommand> subcommands;  // that take it; empty for all
  std::string help;
};

const std::vector<SubcommandInfo>& subcommand_table();
const std::vector<OptionInfo>& option_table();

}  // namespace vp_npu
