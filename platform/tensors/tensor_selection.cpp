#include "platform/tensors/tensor_selection.hpp"

#include <algorithm>
#include <sstream>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

constexpr const char* kOption = "--dump";
constexpr const char* kExample = "write all, or a list such as step=1,layer=0-3,k_cache";

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

TensorSelection::TensorSelection(const std::string& text) {
  if (text.find_first_not_of(", ") == std::string::npos) {
    throw InputError({kOption}, "nothing is selected", kExample);
  }
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) {
    const std::size_t equals = part.find('=');
    const std::string key = trimmed(part.substr(0, equals));
    const std::string value = equals == std::string::npos ? "" : trimmed(part.substr(equals + 1));
    if (key == "step" || key == "layer") {
      (key == "step" ? steps_ : layers_).add(key, value);
    } else if (equals != std::string::npos) {
      throw InputError({kOption, printable(key), printable(value)}, "unknown key",
                       suggest_choice(key, {"step", "layer"}));
    } else if (!key.empty() && key != "all") {
      add_name(key);
    }
  }
}

bool TensorSelection::contains(const TensorId& id) const {
  const bool is_named = names_.count(id.name) > 0;
  if (!steps_.contains(id.step) || !(is_named || names_.empty())) return false;
  return id.layer ? layers_.contains(*id.layer) : is_named || layers_.spans.empty();
}

bool TensorSelection::names_only_step_inputs() const {
  return !names_.empty() && std::all_of(names_.begin(), names_.end(), is_step_input);
}

void TensorSelection::add_name(const std::string& name) {
  if (parse_index(name)) {
    throw InputError({kOption, name}, "a number needs its own key",
                     "write step=1,step=4 for two steps, or step=1-4 for a range");
  }
  if (!is_tensor_name(name)) {
    throw InputError({kOption, printable(name)}, "there is no such tensor",
                     suggest_choice(name, tensor_names()));
  }
  names_.insert(name);
}

void TensorSelection::Indices::add(const std::string& key, const std::string& text) {
  const Origin origin{kOption, key, printable(text)};
  const std::string remedy = "count from 0, and write " + key + "=5, 2-7 or 5-";
  const std::size_t dash = text.find('-');
  const std::optional<std::int64_t> first = parse_index(text.substr(0, dash));
  const std::optional<std::int64_t> last =
      dash == std::string::npos ? first : parse_index(text.substr(dash + 1));
  if (!first || (!last && dash + 1 != text.size())) {
    throw InputError(origin, "this is not a number or a range", remedy);
  }
  if (last && *last < *first) throw InputError(origin, "the range ends before it starts", remedy);
  spans.push_back({*first, last});
}

bool TensorSelection::Indices::contains(std::int64_t index) const {
  return spans.empty() || std::any_of(spans.begin(), spans.end(), [&](const Span& span) {
           return span.first <= index && index <= span.last.value_or(index);
         });
}

std::optional<std::int64_t> TensorSelection::Indices::highest() const {
  std::optional<std::int64_t> index;
  for (const Span& span : spans)
    index = std::max(index.value_or(0), span.last.value_or(span.first));
  return index;
}

}  // namespace vp_npu
