#include "compiler/graph/hand_over.hpp"

#include <utility>

#include "compiler/graph/fusion.hpp"

namespace vp_npu {

Graph with_passage(Graph graph, const char* sender, const char* receiver) {
  const View hidden = std::get<Embedding>(graph.operators.front().work).out;
  View place = hidden;
  place.index = graph.activations.size();
  graph.activations.push_back({"hand_over", Stage::kInput, hidden.cols, hidden.format});
  graph.activations.back().is_pinned = true;
  graph.operators.push_back({sender, Stage::kSend, Rowwise{Opcode::kConvert, place, hidden}});
  graph.operators.push_back({receiver, Stage::kReceive, Rowwise{Opcode::kConvert, hidden, place}});
  return graph;
}

Graph with_hand_over(Graph graph) {
  // Results give the second the time for which the NPU waited.
  graph = with_passage(std::move(graph), "hand_over", "gpu_layers");
  graph.offload = Offload::kCalls;
  return graph;
}

Graph served_part(Graph graph) {
  std::vector<Operator> operators{graph.operators.back()};
  operators.front().name = "take_over";
  for (const Operator& op : graph.operators) {
    if (op.stage == Stage::kLayer || op.stage == Stage::kSend ||
        std::holds_alternative<MaskWrite>(op.work)) {
      operators.push_back(op);
    }
  }
  graph.operators = std::move(operators);
  graph.exposed.clear();
  graph.logits = graph.activations.size() - 1;  // its result
  graph.cache.in_sram = false;
  graph.offload = Offload::kServes;
  narrow_activations(graph);
  return graph;
}

}  // namespace vp_npu
