// Reads one operator. The functions in operator_table.hpp say what each kind takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/graph_file/tensor_scope.hpp"

namespace vp_npu::graph_file {

// What all operators of a network share.
struct NetworkReading {
  Description& graph;
  Network& network;
  const Listing& listing;
  TensorScope& scope;
  bool is_encoder;
};

class NodeReader : public NetworkReading {
 public:
  // For the next entry of the listing.
  explicit NodeReader(const NetworkReading& shared);

  const Entry& entry;
  const Fields& fields;
  Node node;

  // Adds it to the node's inputs. "in" is by default the result of the operator before.
  Slice read(const std::string& key);
  // Likewise, for one that has the rows of `first`, and `cols` columns unless that is 0.
  Slice read_beside(const std::string& key, const Slice& first, std::int64_t cols);

  // Sets the node's result: what "out" names, or else a new tensor of the operator's name.
  void write(std::int64_t rows, std::int64_t cols, std::optional<std::size_t> routing = {});
  void write_like(const Slice& in) { write(in.rows, in.cols, tensor_of(in).routing); }

  // Each records weights of that shape, and returns the name by which the compiler asks for them.
  // `owner` has the key "weights", or else they are named after `usual_name`.
  std::string weights(const Fields& owner, const std::string& usual_name, NamedWeights shape);
  // Of the weights that were recorded last. "bias" is a flag or a name.
  std::optional<std::string> bias(const Fields& owner, bool is_usual, std::int64_t cols);

  Tensor& tensor_of(const Slice& slice) { return network.tensors[slice.tensor]; }
  bool is_in_head() const { return network.has_tokens() && node.section == Section::kAfter; }

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const;
  // These throw unless the operator or its input is as they say.
  void require_positions() const;
  void require_unrouted(const std::string& key, const Slice& slice);
  void require_floats(const std::string& key, const Slice& slice);

 private:
  void check_target(std::int64_t rows, std::int64_t cols, std::optional<std::size_t> routing);
  std::string record(NamedWeights weights);
};

}  // namespace vp_npu::graph_file
