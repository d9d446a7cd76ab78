#include "platform/runtime/tokenizer/vocabulary.hpp"

#include <algorithm>
#include <utility>

namespace vp_npu::tokenizing {

void Vocabulary::add(std::string_view spelling, std::uint32_t id) {
  if (id >= places_.size()) places_.resize(id + 1);
  if (spelling.empty()) return;
  places_[id] = {text_.size(), spelling.size()};
  text_ += spelling;

  std::uint32_t& slot = slots_[slot_of(spelling)];
  const bool is_new = slot == kNoToken;
  slot = std::min(slot, id);
  if (!is_new || 2 * ++used_slots_ <= slots_.size()) return;
  const auto old = std::exchange(slots_, std::vector<std::uint32_t>(2 * slots_.size(), kNoToken));
  for (const std::uint32_t each : old) {
    if (each != kNoToken) slots_[slot_of(this->spelling(each))] = each;
  }
}

std::uint32_t Vocabulary::find(std::string_view spelling) const {
  return slots_[slot_of(spelling)];
}

std::string_view Vocabulary::spelling(std::uint32_t id) const {
  if (id >= places_.size()) return {};
  return std::string_view(text_).substr(places_[id].offset, places_[id].size);
}

std::size_t Vocabulary::slot_of(std::string_view spelling) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>{}(spelling)&mask;
  while (slots_[slot] != kNoToken && this->spelling(slots_[slot]) != spelling) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

}  // namespace vp_npu::tokenizing
