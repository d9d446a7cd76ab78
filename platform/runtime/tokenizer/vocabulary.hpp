#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vp_npu::tokenizing {

// Sixteen times the largest vocabularies. It bounds what a damaged id can make us allocate.
constexpr std::uint32_t kMaxTokens = 1U << 22;
constexpr std::uint32_t kNoToken = UINT32_MAX;

// Spellings and ids, both ways. Three flat arrays, which go back to the system when freed.
class Vocabulary {
 public:
  // `id` is below kMaxTokens and has no spelling yet. Of equal spellings, the lowest id is found.
  void add(std::string_view spelling, std::uint32_t id);

  bool has_spellings() const { return used_slots_ != 0; }
  std::uint32_t size() const { return places_.size(); }  // one past the highest id
  std::uint32_t find(std::string_view spelling) const;   // or kNoToken
  std::string_view spelling(std::uint32_t id) const;     // empty for an id without a token

 private:
  struct Place {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  std::size_t slot_of(std::string_view spelling) const;

  std::string text_;
  std::vector<Place> places_;
  // Open addressing over ids: a power of two in size, and at most half full.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16, kNoToken);
  std::size_t used_slots_ = 0;
};

}  // namespace vp_npu::tokenizing
