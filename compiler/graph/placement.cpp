#include "compiler/graph/placement.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/graph/fusion.hpp"

namespace vp_npu {
namespace {

// Operators `first` to `last`, of one stage and one executor.
struct OperatorRun {
  Executor executor;
  std::size_t first, last;
};

class Division {
 public:
  Division(Graph graph, const std::map<std::string, Executor>& placement)
      : whole_(std::move(graph)) {
    for (std::size_t index = 0; index < whole_.operators.size(); ++index) {
      const Operator& op = whole_.operators[index];
      const auto placed = placement.find(op.placed_as);
      const Executor executor = placed == placement.end() ? Executor::kNpu : placed->second;
      if (index == 0 || runs_.back().executor != executor ||
          whole_.operators[index - 1].stage != op.stage) {
        runs_.push_back({executor, index, index});
      }
      runs_.back().last = index;
    }
    pin_shared_activations();
  }

  DividedGraph build() && {
    result_.npu = blank();
    for (const OperatorRun& run : runs_) run.executor == Executor::kNpu ? keep(run) : call(run);
    narrow_activations(result_.npu);
    for (auto& [executor, graph] : result_.helpers) {
      graph.offload = Offload::kServesParts;
      narrow_activations(graph);
      for (const std::size_t index : shared_) {
        std::int64_t& cols = graph.activations[index].cols;
        if (cols != 0) cols = result_.npu.activations[index].cols;
      }
    }
    return std::move(result_);
  }

 private:
  std::vector<View> activations_of(const OperatorRun& run) const {
    std::vector<View> views;
    for (std::size_t index = run.first; index <= run.last; ++index) {
      for (const View& view : views_of(whole_.operators[index])) {
        if (view.is_activation()) views.push_back(view);
      }
    }
    return views;
  }

  // A helper keeps nothing on chip from one call to the next, and the host sees the logits.
  void pin_shared_activations() {
    std::map<std::size_t, std::set<const OperatorRun*>> users;
    for (const OperatorRun& run : runs_) {
      for (const View& view : activations_of(run)) users[view.index].insert(&run);
    }
    const auto is_call = [](const OperatorRun* run) { return run->executor != Executor::kNpu; };
    for (const auto& [index, runs] : users) {
      if (std::none_of(runs.begin(), runs.end(), is_call)) continue;
      if (runs.size() == 1 && index != whole_.logits) continue;
      shared_.insert(index);
      whole_.activations[index].is_pinned = true;
    }
  }

  Graph blank() const {
    Graph graph = whole_;
    graph.operators.clear();
    graph.exposed.clear();
    return graph;
  }

  void keep(const OperatorRun& run) {
    Graph& npu = result_.npu;
    for (const Exposed& tensor : whole_.exposed) {
      if (tensor.after < run.first || tensor.after > run.last) continue;
      npu.exposed.push_back(
          {tensor.name, npu.operators.size() + tensor.after - run.first, tensor.view});
    }
    for (std::size_t index = run.first; index <= run.last; ++index)
      npu.operators.push_back(whole_.operators[index]);
  }

  void call(const OperatorRun& run) {
    Graph& helper = result_.helpers.try_emplace(run.executor, blank()).first->second;
    const Operator& first = whole_.operators[run.first];
    Call work{run.executor, helper.operators.empty() ? 0 : helper.operators.back().part + 1};
    for (std::size_t index = run.first; index <= run.last; ++index)
      helper.operators.emplace_back(whole_.operators[index]).part = work.part;
    for (const View& view : activations_of(run)) {
      if (shared_.count(view.index) != 0) work.views.push_back(view);
    }
    work.takes_all_layers =
        first.stage == Stage::kLayer &&
        std::count_if(runs_.begin(), runs_.end(), [&](const OperatorRun& other) {
          return whole_.operators[other.first].stage == Stage::kLayer;
        }) == 1;
    expose_results(run);
    result_.npu.operators.push_back(
        {prefix_of(run.executor) + name_of_run(run, work), first.stage, work});
  }

  // Outside the layers, what a call leaves in DRAM can still be seen.
  void expose_results(const OperatorRun& run) {
    if (whole_.operators[run.first].stage == Stage::kLayer) return;
    for (const Exposed& tensor : whole_.exposed) {
      if (tensor.after >= run.first && tensor.after <= run.last && tensor.view.is_activation() &&
          shared_.count(tensor.view.index) != 0 && whole_.operators[tensor.after].rows == 0) {
        result_.npu.exposed.push_back({tensor.name, result_.npu.operators.size(), tensor.view});
      }
    }
  }

  std::string name_of_run(const OperatorRun& run, const Call& work) const {
    const std::string& first = whole_.operators[run.first].placed_as;
    const std::string& last = whole_.operators[run.last].placed_as;
    if (first == last) return first;
    return work.takes_all_layers ? "layers" : first + "_to_" + last;
  }

  Graph whole_;
  std::vector<OperatorRun> runs_;
  std::set<std::size_t> shared_;  // activations
  DividedGraph result_;
};

}  // namespace

DividedGraph divided(const Graph& graph, const std::map<std::string, Executor>& placement) {
  if (placement.empty()) return {graph};
  return Division(graph, placement).build();
}

}  // namespace vp_npu
