// A network's operators in the order of execution, as far as their names go.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/graph_file/description.hpp"
#include "compiler/graph_file/fields.hpp"

namespace vp_npu::graph_file {

struct Entry {
  Fields fields;
  std::string kind;
  std::string name;
  Section section;
  // One repeated block becomes the streams' loop over layers. Any other is written out.
  std::optional<std::int64_t> repetition;
  std::vector<std::string> reads, writes;  // tensors
};

struct Listing {
  std::vector<Entry> entries;
  std::int64_t layers = 0;  // 0 without a repeated block
  Origin layers_place;
};

// `kinds` are the operators that exist.
Listing list_operators(const std::vector<Fields>& objects, const Fields::Names& kinds);

// The tensor's name in a reference such as "qkv[0:64]".
std::string tensor_name_in(const std::string& reference);

// If `reader` or a later entry writes the tensor, throws an InputError that shows the cycle, or
// says which operator comes too late.
void refuse_late_writer(const Listing& listing, std::size_t reader, const std::string& tensor,
                        const Origin& place);

}  // namespace vp_npu::graph_file
