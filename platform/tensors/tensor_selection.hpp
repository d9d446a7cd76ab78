// The tensors that --dump names.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "platform/tensors/tensor.hpp"

namespace vp_npu {

// A tensor must have one of the steps, one of the layers and one of the names, as far as each is
// given. Layers leave out the tensors outside layers, unless those are named.
class TensorSelection {
 public:
  // Everything.
  TensorSelection() = default;

  // Reads text such as "step=1,layer=0,k_cache", "step=0-3,mask,logits", "step=2-" or "all".
  // Throws InputError.
  explicit TensorSelection(const std::string& text);

  bool contains(const TensorId& id) const;
  bool names_only_step_inputs() const;

  // The highest number in the text, which for "2-" is 2.
  std::optional<std::int64_t> highest_step() const { return steps_.highest(); }
  std::optional<std::int64_t> highest_layer() const { return layers_.highest(); }

 private:
  struct Indices {
    struct Span {
      std::int64_t first = 0;
      std::optional<std::int64_t> last;  // included; none for an open end
    };

    void add(const std::string& key, const std::string& text);
    bool contains(std::int64_t index) const;
    std::optional<std::int64_t> highest() const;

    std::vector<Span> spans;
  };

  void add_name(const std::string& name);

  Indices steps_;
  Indices layers_;
  std::set<std::string> names_;
};

}  // namespace vp_npu
