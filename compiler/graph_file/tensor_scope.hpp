// The tensors that a network's operators can name, and which parts of them are written so far.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/graph_file/listing.hpp"

namespace vp_npu::graph_file {

// "197 x 768", or "768 columns" for a row of each token.
std::string shape_text(std::int64_t rows, std::int64_t cols);

class TensorScope {
 public:
  explicit TensorScope(Network& network) : network_(network) {}

  // Returns all of it. A later one of a written-out block takes the name over from the one before.
  Slice add(const Tensor& tensor, bool takes_over = false);
  void add_alias(const std::string& name, const Slice& slice, const Origin& place, bool takes_over);

  bool has(const std::string& name) const { return names_.count(name) != 0; }
  // What the field refers to: "name", "name[columns]" or "name[rows, columns]".
  Slice find(const Fields& fields, const std::string& key) const;

  // If it skips rows, it has two.
  void mark_written(Slice slice);
  bool is_written(const Slice& slice) const;

 private:
  Network& network_;
  std::map<std::string, Slice> names_;
  std::vector<std::vector<Slice>> written_;  // by tensor
};

}  // namespace vp_npu::graph_file
