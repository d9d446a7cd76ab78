#include "models/arch/config/lenient_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "models/arch/config/files.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/strict_json.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kMaxDepth = 64;
// Stops a weights file, given by mistake, from being read whole.
constexpr std::size_t kMaxFileBytes = 64 * kMiB;

// The parser alone would keep the last of two equal keys.
class DuplicateKeyCheck {
 public:
  explicit DuplicateKeyCheck(std::string source) : source_(std::move(source)) {}

  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxDepth) {
      throw InputError({source_}, "values nest over " + std::to_string(kMaxDepth) + " deep",
                       "check that it is the right file");
    }
    if (event == Json::parse_event_t::object_start) open_.emplace_back();
    if (event == Json::parse_event_t::object_end) open_.pop_back();
    if (event == Json::parse_event_t::key) add(parsed.get<std::string>());
    return true;
  }

 private:
  struct Object {
    std::set<std::string> keys;
    std::string current;
  };

  void add(const std::string& key) {
    open_.back().current = key;
    if (open_.back().keys.insert(key).second) return;
    std::string path;
    for (const Object& object : open_) path += (path.empty() ? "" : ".") + object.current;
    throw InputError({source_, printable(path)}, "the key appears twice", "remove one of them");
  }

  std::string source_;
  std::vector<Object> open_;
};

// Columns count characters, and a line may end in LF, CR LF or CR.
std::string line_and_column(const std::string& text, std::size_t offset) {
  int line = 1;
  int column = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) {
      ++line;
      column = 1;
    } else if ((text[at] & 0xC0) != 0x80) {
      ++column;
    }
  }
  return "line " + std::to_string(line) + ", column " + std::to_string(column);
}

// The parser's own words, without its error number, its position and its echo of the input.
std::string cause_of(const Json::exception& error) {
  std::string cause = error.what();
  const std::size_t dash = cause.find(" - ");
  cause.erase(0, dash == std::string::npos ? cause.find("] ") + 2 : dash + 3);
  cause = cause.substr(0, cause.find("; last read"));
  std::replace(cause.begin(), cause.end(), ';', ',');
  return printable(cause);
}

std::string remedy_for(char found, const std::string& cause) {
  if (found == '*') return "a product takes whole numbers and must fit in 64 bits";
  if (found == '/') return "close the comment with */, or work out the division";
  if (cause.find("UTF-8") != std::string::npos) return "save the file as UTF-8";
  if (cause == "invalid literal") {
    return "keys and text take straight double quotes, and the only bare words are true, false and "
           "null";
  }
  return "look for a missing or extra comma, quote or bracket there or just before";
}

}  // namespace

Json parse_json(const std::string& text, const std::string& source) {
  const std::string decoded = decode_text(text, source);
  const std::string strict = to_strict_json(decoded);
  if (strict.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError({source}, "the file is empty", "write a JSON object in it");
  }
  try {
    return Json::parse(strict, DuplicateKeyCheck(source));
  } catch (const Json::parse_error& error) {
    const std::size_t offset = std::min(error.byte - 1, decoded.size());
    const std::string cause = cause_of(error);
    throw InputError({source, line_and_column(decoded, offset)}, "not valid JSON (" + cause + ")",
                     remedy_for(decoded[offset], cause));
  } catch (const Json::out_of_range& error) {
    throw InputError({source}, cause_of(error), "use a smaller number");
  }
}

Json read_json_file(const std::filesystem::path& path) {
  return parse_json(read_file(path, kMaxFileBytes), path.string());
}

}  // namespace vp_npu
