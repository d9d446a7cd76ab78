#include "compiler/graph/fusion.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace vp_npu {
namespace {

// A wider unit would force wide tiles on the projection.
constexpr std::int64_t kWidestUnit = 512;

bool is_in(const View& view, std::size_t activation) {
  return view.is_activation() && view.index == activation;
}

bool overlap(const View& a, const View& b) {
  return a.is_activation() && is_in(b, a.index) && a.first_col < b.first_col + b.cols &&
         b.first_col < a.first_col + a.cols;
}

bool is_end(const Graph& graph, std::size_t activation) {
  return std::any_of(graph.ends.begin(), graph.ends.end(),
                     [&](const GraphEnd& end) { return end.activation == activation; });
}

bool have_equal_rows(const Operator& a, const Operator& b) {
  return a.stage == b.stage && a.rows == b.rows && a.rows_per_token == b.rows_per_token;
}

// By a later operator, the next layer or the host.
bool is_read_after(const Graph& graph, std::size_t op, const View& view) {
  const bool is_carried = graph.operators[op].stage == Stage::kLayer &&
                          graph.activations[view.index].stage != Stage::kLayer;
  if (is_carried || is_end(graph, view.index)) return true;
  for (std::size_t later = op + 1; later < graph.operators.size(); ++later) {
    for (const View& used : views_of(graph.operators[later])) {
      if (overlap(view, used)) return true;
    }
  }
  return false;
}

Segment narrowed(Segment segment, std::int64_t first, std::int64_t cols) {
  segment.out = segment.out.columns(first, cols);
  for (std::int64_t& row : segment.first_rows) row += first;
  for (Step& step : segment.steps) {
    if (step.op.b.cols > step.op.unit_cols) step.op.b = step.op.b.columns(first, cols);
  }
  return segment;
}

// Takes the columns of `view` out of the segment that holds them all.
std::optional<Segment> take_columns(std::vector<Segment>& segments, const View& view) {
  const auto holder = std::find_if(segments.begin(), segments.end(),
                                   [&](const Segment& each) { return overlap(each.out, view); });
  if (holder == segments.end() || view.kind != View::Kind::kActivation) return std::nullopt;
  const Segment whole = *holder;
  const std::int64_t first = view.first_col - whole.out.first_col;
  const std::int64_t end = first + view.cols;
  const std::int64_t unit = whole.unit_cols();
  if (first < 0 || end > whole.out.cols || first % unit != 0 || end % unit != 0)
    return std::nullopt;
  segments.erase(holder);
  if (first > 0) segments.push_back(narrowed(whole, 0, first));
  if (end < whole.out.cols) segments.push_back(narrowed(whole, end, whole.out.cols - end));
  return narrowed(whole, first, view.cols);
}

void drop_plain_conversion(Segment& segment) {
  const Rowwise& first = segment.steps.front().op;
  if (segment.steps.size() == 1 && first.opcode == Opcode::kConvert && first.alpha == 0 &&
      first.beta == 0) {
    segment.steps.clear();
  }
}

// Tiles are written while others have yet to be read, and segments run in any order. So a step
// writes in place, or to an activation that the projection does not otherwise use.
bool may_be_step(const Rowwise& op, const View& result, const Projection& projection) {
  if (!op.a.has_rows_of(result)) return false;
  if (is_in(op.b, result.index) && !op.b.has_rows_of(result)) return false;
  if (is_in(op.out, result.index) && !op.out.is_same(op.a)) return false;
  const auto meets = [&](const View& view, const View& other) {
    return view.is_activation() && view.index != result.index && is_in(other, view.index);
  };
  const std::vector<View> used = views_of({"", Stage::kLayer, projection});
  return std::none_of(used.begin(), used.end(),
                      [&](const View& view) { return meets(op.out, view); }) &&
         std::none_of(projection.segments.begin(), projection.segments.end(),
                      [&](const Segment& segment) { return meets(op.b, segment.out); });
}

// Adds the graph's operator `index` to the projection that wrote `sums` when it stood alone.
bool absorb(const Graph& graph, std::size_t index, const View& sums, Projection& projection) {
  const auto* next = std::get_if<Rowwise>(&graph.operators[index].work);
  if (next == nullptr || next->c.exists() || next->unit_cols > kWidestUnit) return false;
  const std::size_t result = sums.index;
  Rowwise op = *next;
  if (op.opcode == Opcode::kAdd && !is_in(op.a, result)) std::swap(op.a, op.b);
  if (!may_be_step(op, sums, projection)) return false;
  if (!overlap(op.a, op.out) && is_read_after(graph, index, op.a)) return false;

  std::vector<Segment> segments = projection.segments;
  std::optional<Segment> segment = take_columns(segments, op.a);
  if (!segment) return false;
  drop_plain_conversion(*segment);
  const bool pairs = is_in(op.b, result);
  if (pairs) {
    std::optional<Segment> other = take_columns(segments, op.b);
    if (!other || is_read_after(graph, index, op.b)) return false;
    if (segment->first_rows.size() + other->first_rows.size() != 2) return false;
    drop_plain_conversion(*other);
    segment->first_rows.push_back(other->first_rows.front());
    for (const Step& step : other->steps) segment->steps.push_back({step.op, 1});
    op.b = {};
  }
  segment->out = op.out;
  op.out = op.a = {};
  segment->steps.push_back({op, 0, pairs});
  if (segment->steps.size() > kMostSteps) return false;

  segments.push_back(*segment);
  std::sort(segments.begin(), segments.end(),
            [](const Segment& a, const Segment& b) { return a.first_rows < b.first_rows; });
  projection.segments = segments;
  return true;
}

// `before` is the operator before, as fusion has left it.
void note_norm(const Graph& graph, std::size_t index, const Operator& before,
               Projection& projection) {
  const auto* norm = std::get_if<Rowwise>(&before.work);
  if (norm == nullptr || projection.groups.exists() ||
      !have_equal_rows(before, graph.operators[index])) {
    return;
  }
  const bool is_norm = norm->opcode == Opcode::kRmsNorm || norm->opcode == Opcode::kLayerNorm;
  if (is_norm && norm->unit_cols == projection.in.cols && norm->out.is_same(projection.in) &&
      !overlap(norm->out, norm->a) && !is_in(norm->a, projection.segments.front().out.index) &&
      !is_read_after(graph, index, norm->out)) {
    projection.norm = *norm;
  }
}

}  // namespace

void narrow_activations(Graph& graph) {
  const std::vector<Activation> whole = graph.activations;
  for (std::size_t index = 0; index < whole.size(); ++index) {
    if (!is_end(graph, index)) graph.activations[index].cols = 0;
  }
  for (const Operator& op : graph.operators) {
    for (const View& view : views_of(op)) {
      if (!view.is_activation()) continue;
      std::int64_t& cols = graph.activations[view.index].cols;
      cols = std::clamp(view.first_col + view.cols, cols, whole[view.index].cols);
    }
  }
}

Graph fused(Graph graph) {
  std::vector<Operator> operators;
  std::vector<Exposed> exposed;
  for (std::size_t first = 0, last = 0; first < graph.operators.size(); first = ++last) {
    Operator op = graph.operators[first];
    std::optional<std::size_t> result;
    if (auto* projection = std::get_if<Projection>(&op.work)) {
      const View sums = projection->segments.front().out;
      result = sums.index;
      if (first > 0) note_norm(graph, first, operators.back(), *projection);
      while (last + 1 < graph.operators.size() && have_equal_rows(graph.operators[last + 1], op) &&
             absorb(graph, last + 1, sums, *projection)) {
        ++last;
      }
    }
    for (const Exposed& tensor : graph.exposed) {
      const bool is_lost = tensor.after < last && result && is_in(tensor.view, *result);
      if (tensor.after >= first && tensor.after <= last && !is_lost)
        exposed.push_back({tensor.name, operators.size(), tensor.view});
    }
    operators.push_back(op);
  }
  graph.operators = operators;
  graph.exposed = exposed;
  narrow_activations(graph);
  return graph;
}

}  // namespace vp_npu
