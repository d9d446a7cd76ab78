// Writes a built-in graph's operators line by line. A line also stands for those that lowering adds
// again: a matmul's bias, and the writes to attention's cache.
#pragma once

#include <string>

#include "compiler/graph_file/description.hpp"
#include "compiler/graph_file/network_writer.hpp"

namespace vp_npu::graph_file {

class OperatorWriter {
 public:
  OperatorWriter(const Graph& graph, NetworkRole role, const ModelShape& model,
                 TensorReferences& references)
      : graph_(graph), role_(role), model_(model), references_(references) {}

  bool is_done() const { return next_ == graph_.operators.size(); }
  Section section() const;  // of the next line
  std::string next_line();

 private:
  const Operator& op() const { return graph_.operators[next_]; }
  const Rowwise* following() const;
  void start(const std::string& kind);
  void input(const char* key, const View& view);
  void result(const View& out, bool has_usual_type = false);
  void weights(Line& line, const std::string& name, const std::string& usual_name, bool recurs);
  void labels();

  void write(const Embedding& work);
  void write(const Projection& work);
  void write(const Rowwise& work);
  void write(const Attention& work);
  void write(const RangeLimit& work);
  void write(const Routing& work);
  void write(const Mixture& work);
  void write(const Sampling& work);
  template <class Work>
  void write(const Work& work);

  void write_parts(const Constant& matrix);
  void name_parts(const Constant& matrix, const View& out);
  void write_operands(const Rowwise& work);

  const Graph& graph_;
  NetworkRole role_;
  const ModelShape& model_;
  TensorReferences& references_;
  std::size_t next_ = 0;
  Line line_;
  std::size_t first_ = 0;  // the operator that names the line
  std::string kind_;
  std::string placed_as_;  // of the line before
  std::string routing_;    // the last route operator's name
  View keys_, values_;     // on their way into the cache
};

}  // namespace vp_npu::graph_file
