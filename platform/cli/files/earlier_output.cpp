#include "platform/cli/files/earlier_output.hpp"

#include <fstream>

#include "compiler/emit/context_file.hpp"
#include "platform/cli/result.hpp"
#include "platform/tensors/dump_folder.hpp"
#include "traces/report/page.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

// `mark` is near the start of each such file that we write.
void retire_if_ours(OutputFolder& files, const fs::path& name, const char* mark) {
  std::error_code unreachable;
  if (!fs::is_regular_file(files.path() / name, unreachable)) return;
  std::string opening(512, '\0');
  std::ifstream(files.path() / name).read(opening.data(), opening.size());
  if (opening.find(mark) != std::string::npos) files.retire(name);
}

}  // namespace

bool holds_earlier_output(const OutputFolder& files) {
  std::error_code unreachable;
  return fs::exists(files.path() / kResultFile, unreachable) || holds_context(files.path());
}

std::vector<std::string> earlier_dump(const OutputFolder& files) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(files.path() / kDumpFolder, missing)) {
    if (parse_dump_file_name(entry.path().filename()))
      names.push_back(kDumpFolder / entry.path().filename());
  }
  return names;
}

void retire_traces(OutputFolder& files, const std::string& subfolder) {
  const fs::path place = subfolder;
  retire_if_ours(files, place / kVcdFile, "$version vp_npu ");
  retire_if_ours(files, place / kGtkwaveFile, R"([savefile] "/saved.gtkw")");
  retire_if_ours(files, place / kPerfettoFile, R"({"displayTimeUnit":"ns","traceEvents":[)");
}

void retire_result(OutputFolder& files) {
  files.retire(kResultFile, kPreviousResultFile);
  retire_if_ours(files, kReportFile, "<title>vp_npu</title>");
  for (const char* subfolder : {"", kInterruptedFolder}) retire_traces(files, subfolder);
}

}  // namespace vp_npu
