// The program's staged files, which a signal does not leave behind either.
#pragma once

#include <filesystem>
#include <string>

#include "models/arch/output/staged_folder.hpp"

namespace vp_npu {

// A process has one at a time.
class OutputFolder : public StagedFolder {
 public:
  explicit OutputFolder(std::filesystem::path folder);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  // A deferred interruption then takes its course. `state` is for `set_state_of_files`.
  void commit(const std::string& state = "");

  // "FOLDER/: NAME, NAME", for a summary.
  std::string listing() const;

 private:
  std::string committed_state_;
};

}  // namespace vp_npu
