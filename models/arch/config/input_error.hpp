#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace vp_npu {

// Where a value came from, in the user's own words. Parts that do not apply are empty.
struct Origin {
  std::string source;  // a file, or "--set"
  std::string key;
  std::string value;
};

// By resolved key. Defaults have an entry too, under the file that left the key out.
using Origins = std::map<std::string, Origin>;

// Bad input or usage. Reads "SOURCE: KEY = VALUE: problem; remedy".
class InputError : public std::runtime_error {
 public:
  InputError(const Origin& origin, const std::string& problem, const std::string& remedy);

  const Origin& origin() const;

  // The same error, for a caller who knows better where the value came from.
  InputError from(const std::string& source) const;

 private:
  struct Parts;

  std::shared_ptr<const Parts> parts_;  // copying an exception must not throw
};

}  // namespace vp_npu
