#include "platform/cli/files/output_folder.hpp"

#include <fmt/format.h>
#include <utility>

#include "platform/cli/files/interruption.hpp"
#include "platform/cli/files/leftovers.hpp"

namespace vp_npu {

OutputFolder::OutputFolder(std::filesystem::path folder)
    : StagedFolder(std::move(folder),
                   {add_leftover, [this] { set_state_of_files(committed_state_); }}) {}

OutputFolder::~OutputFolder() {
  stop_deferring_interruption();
  remove_leftovers();
  forget_leftovers();
}

void OutputFolder::commit(const std::string& state) {
  committed_state_ = state.empty()
                         ? fmt::format("The new files in {} are complete.", (path() / "").string())
                         : state;
  StagedFolder::commit();
  stop_deferring_interruption();
}

std::string OutputFolder::listing() const {
  return fmt::format("{}: {}", (path() / "").string(), fmt::join(names(), ", "));
}

}  // namespace vp_npu
