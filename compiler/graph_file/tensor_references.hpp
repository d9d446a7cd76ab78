// How the text of a graph refers to the sizes and the views of a built-in one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace vp_npu::graph_file {

using SizeNames = std::map<std::int64_t, std::string>;

// A JSON object on one line.
class Line {
 public:
  Line& raw(const char* key, const std::string& json);
  Line& text(const char* key, const std::string& value);
  Line& number(const char* key, double value);
  Line& number(const char* key, float value);  // with no more digits than a float needs

  std::string json() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

class TensorReferences {
 public:
  TensorReferences(const Graph& graph, const SizeNames& sizes) : graph_(graph), sizes_(sizes) {}

  std::string size(std::int64_t value) const;  // as JSON

  // Gives that name to the columns of `view`.
  void name(const View& view, const std::string& name);
  bool is_named(std::size_t activation) const;
  // For an operator on so many rows, or 0 if those are the tokens'.
  std::string reference(const View& view, std::int64_t rows) const;

 private:
  std::string bound(std::int64_t value) const;

  const Graph& graph_;
  const SizeNames& sizes_;
  std::vector<std::pair<View, std::string>> names_;
};

}  // namespace vp_npu::graph_file
