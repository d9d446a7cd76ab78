// Sets two results side by side.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/arch/config/format_versions.hpp"
#include "models/arch/config/lenient_json.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/diff/result_difference.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/result.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/text_layout.hpp"
#include "traces/report/page.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kWidestCell = 32;

Result read_result(const fs::path& given) {
  std::error_code unreachable;
  const fs::path file = fs::is_directory(given, unreachable) ? given / kResultFile : given;
  Result result = read_json_file(file);
  if (result.contains("result")) {  // a sweep's point
    check_format(result, kSweepFormat, file);
    result = Result(result["result"]);
  }
  // First, as a newer format may have other keys.
  if (result.contains("format")) check_format(result, kResultFormat, file);
  if (result.contains("total_ms") && result.contains("phases") && result["phases"].is_object())
    return result;
  throw InputError({file}, "this is not the result of a run", "give a result.json, or its folder");
}

// Never within a UTF-8 character.
std::string shortened(const std::string& text) {
  if (text.size() <= kWidestCell) return text;
  std::size_t length = kWidestCell - 3;
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;
  return text.substr(0, length) + "...";
}

std::string difference_text(const Result& difference) {
  std::vector<TextRow> rows{{"", "A", "B", "change"}};
  for (const Result& group : difference["groups"]) {
    rows.push_back({group["title"], "", "", ""});
    for (const Result& row : group["rows"]) {
      const Result& change = row["change"];
      rows.push_back({"  " + row["name"].get<std::string>(), shortened(row["a_text"]),
                      shortened(row["b_text"]),
                      change.is_null() ? "" : fmt::format("{:+.1f}%", 100 * change.get<double>())});
    }
  }
  return entry_text("A", difference["a"]) + entry_text("B", difference["b"]) + "\n" +
         table_text(rows, "lrrr");
}

}  // namespace

void diff_results(const Options& options) {
  const Result difference{
      {"format", kResultFormat},
      {"a", options.operand.string()},
      {"b", options.second_operand.string()},
      {"groups", differences(read_result(options.operand), read_result(options.second_operand))}};
  OutputFolder files(options.out.empty() ? "out/diff" : options.out);
  // It may go into a run's folder, beside that run's report.
  const std::string page = "diff.html";
  files.write(page, [&](std::ostream& out) { write_page(Page::kDiff, difference, out); });
  files.commit();
  print_output(options.json ? result_text(difference)
                            : inert(difference_text(difference) + "\n" +
                                    entry_text("Page", files.path() / page)));
}

}  // namespace vp_npu
