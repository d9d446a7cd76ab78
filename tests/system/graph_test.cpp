// Workloads that give their own operators. tests/conformance/test_graphs.py checks their values.
#include <nlohmann/json.hpp>

#include "platform/tensors/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// From x to y, which are both 2 x 3.
void write_graph(const Workspace& here, const std::string& operators) {
  here.write("g.json", R"({"model": {"weight_precision": "fp32", "activation_precision": "fp32"},
      "graph": {"sizes": {"n": 3}, "rows": 2, "tensors": [
        {"name": "x", "cols": "n", "input": true}, {"name": "y", "cols": "n", "output": true}],
      "operators": [)" + operators +
                           "]}}");
}

void check_graph_refused(const Workspace& here, const std::string& arguments, const char* part) {
  const Finished run = here.shell("vp_npu " + arguments);
  CAPTURE(arguments, run.err);
  CHECK(run.status == 2);
  CHECK(contains(run.err, part));
}

TEST_CASE("the shipped vision transformer does exactly its MACs, without hazards") {
  const Workspace here;
  const Json result = result_of(here, "--workload vit-base --check --set graph.sizes.layers=2");
  const std::int64_t rows = 197;
  const std::int64_t width = 768;
  const std::int64_t layer = rows * width * (12 * width + 2 * rows);
  CHECK(result["phases"].size() == 1);
  CHECK(result["phases"]["encoder"]["macs"] == 2 * layer + (196 * 3 * 16 * 16 + 1000) * width);
  CHECK(result["phases"]["encoder"]["tokens"] == rows);
  CHECK(result["check"]["hazards"] == 0);
  CHECK(result["ttft_ms"].is_null());

  here.write("again.json", result["workload"].dump());
  CHECK(result_of(here, "--workload again.json")["workload"] == result["workload"]);
  const Json ends = here.json("out/vit-base/memory_map.json")["io_tensors"];
  CHECK(ends[0]["shape"] == Json{196, 768});
  CHECK(ends[1]["direction"] == "output");
}

TEST_CASE("a graph computes on named weights and an input file, at once or from its artefacts") {
  const Workspace here;
  write_graph(here, R"({"op": "matmul", "in": "x", "cols": 3, "weights": "fc.weight", "bias": true},
                       {"op": "add", "with": "x", "out": "y"})");
  here.write("w.safetensors", checkpoints::safetensors({{"fc.weight", {3, 3}}, {"fc.bias", {3}}}));
  std::string input = npy_header({}, 2, 3);
  for (const float value : {1, 0, 0, 1, 2, -1}) input += checkpoints::raw(value);
  here.write("x.npy", input);

  const Json result =
      result_of(here, "--workload g.json --model w.safetensors --input x.npy --top-k 1");
  // The weights and the bias count from 0.
  CHECK(read_values(read_npy_header(here.path() / "out/g/output.y.npy")) ==
        std::vector<float>{1, 4, 8, 1, 9, 13});
  CHECK(result["output"]["tensors"]["y"]["largest"] == Json::parse(R"([{"id": 2, "value": 8}])"));

  result_of(here, "compile --workload g.json --model w.safetensors --out built");
  CHECK(result_of(here, "exec built --input x.npy --top-k 1")["output"] == result["output"]);
  const Json timed = result_of(here, "exec built");
  CHECK(timed["phases"] == result["phases"]);
  CHECK_FALSE(here.has("out/g/output.y.npy"));

  const std::string run = "--workload g.json --model w.safetensors --input x.npy ";
  check_graph_refused(here, run + "--input x.npy", "in this order: x");
  check_graph_refused(here, run + "--set graph.rows=3",
                      "its shape is [2, 3], but graph.tensors[0] (x) needs [3, 3]");
  check_graph_refused(here, "--workload g.json --input x.npy", "a timing run computes no values");
  check_graph_refused(here, "--workload tiny --input x.npy", "use --prompt");
  check_graph_refused(here, "exec built --set graph.rows=3", "compiled for another value");
  write_graph(here, R"({"op": "matmul", "in": "x", "out": "y", "weights": "fc.weights"})");
  check_graph_refused(here, run, "did you mean fc.weight?");
  write_graph(here, R"({"op": "matmul", "in": "x", "out": "y", "weights": "fc.bias"})");
  check_graph_refused(here, run, "needs [3, 3], but fc.bias in w.safetensors is [3]");
}

TEST_CASE("a graph of tokens takes a checkpoint's weights by the compiler's names") {
  const Workspace here;
  write_model(here);
  result_of(here, "compile --model m --emit-graph --set decode.max_new_tokens=3 --out o");
  const std::string run = " --model m --prompt abc --top-k 2 --set decode.max_new_tokens=3";
  CHECK(result_of(here, "--workload o/graph.json" + run)["output"] ==
        result_of(here, run)["output"]);
  check_graph_refused(here, "--workload o/graph.json --set graph.sizes.layers=2" + run,
                      "m has no tensor attention_norm.1");
  check_graph_refused(here, "--workload o/graph.json --set graph.sizes.ffn=4" + run,
                      "needs [4, 8], but gate.0 in m has another shape");
  check_graph_refused(here, "--workload o/graph.json --set model.ffn_dim=4", "change graph.sizes");
}

TEST_CASE("a bad graph is refused with the place named") {
  const Workspace here;
  const auto refused = [&](const std::string& operators, const char* part) {
    write_graph(here, operators);
    check_graph_refused(here, "--workload g.json", part);
  };
  refused(R"({"op": "add", "name": "a", "in": "x", "with": "b"}, {"op": "relu", "name": "b"})",
          R"(graph.operators[0] (a).with = "b": the graph has a cycle: a -> b -> a)");
  refused(R"({"op": "relu", "in": "b"}, {"op": "relu", "name": "b", "in": "x"})",
          "it is read before graph.operators[1] (b) writes it");
  refused(R"({"op": "matmul", "in": "x", "cols": 4}, {"op": "add", "with": "x"})",
          R"(graph.operators[1] (add).with = "x": it has 2 x 3, but matmul needs 2 x 4)");
  refused(R"({"repeat": 2, "operators": [{"op": "gleu", "in": "x"}]})",
          R"(graph.operators[0].operators[0].op = "gleu")");
  refused(R"({"op": "relu", "in": "x", "otu": "y"})", "did you mean out?");
  refused(R"({"op": "relu", "in": "x[1:4]"})", "1:4 is not within its 3 columns");
  refused(R"({"op": "relu", "in": "x[0:2]", "out": "y[0:2]"})",
          "nothing writes all of this output");
  refused(R"({"op": "relu", "in": "x[0:1, :]", "out": "y[1:, :]"}, {"op": "relu", "in": "y"})",
          "nothing has written all of it");
  refused(R"({"op": "relu", "in": "x", "out": "y"}, {"op": "matmul", "out": "y"})",
          "it overlaps what the operator still has to read");

  write_graph(here, R"({"op": "relu", "in": "x", "out": "y"})");
  for (const std::string option : {"--prompt hi", "--prompt-ids 1", "--dump all"})
    check_graph_refused(here, "--workload g.json " + option, "this graph has no tokens");
  check_graph_refused(here, "--workload g.json --set decode.batch=2", "does not take this key");
  check_graph_refused(here, "--workload g.json --set graph.sizes.m=2", "uses no such size");
  check_graph_refused(here, "--workload tiny --set graph.rows=2", "it needs graph.operators");
}

TEST_CASE("a graph's huge numbers are refused") {
  const Workspace here;
  const auto refused = [&](const std::string& sizes, const char* part) {
    check_graph_refused(here, "--workload vit-base --set 'graph.sizes={" + sizes + "}'", part);
  };
  refused(R"("layers": 9223372036854775807)", "out of range");
  refused(R"("layers": -9223372036854775807)", "out of range");
  refused(R"("layers": 1e300)", "out of range");
  refused(R"("layers": "99999999999999999999999")", "out of range");
  refused(R"("layers": "2000000000 * 2000000000 * 2000000000")", "out of range");
  refused(R"("layers": "1 / 0")", "0 does not divide 1");
  refused(R"("layers": "ffn", "ffn": "layers")", "in terms of itself");
  refused(R"("image": 1000000, "patch": 1000000)", "out of range");
  refused(R"("layers": 2000000)", "GiB of DRAM");
  refused(R"("layers": 2000000, "ffn": 2000000)", "than can be counted");

  write_graph(here, R"({"repeat": 1, "operators": [{"op": "relu", "in": "x", "out": "y"}]},
                       {"repeat": 2000000, "operators": [{"op": "gelu"}]})");
  check_graph_refused(here, "--workload g.json", "over 512 operators");
  write_graph(here, R"({"op": "relu", "in": "x", "out": "y"})");
  check_graph_refused(here,
                      "--workload g.json --set graph.rows=2000000 --set graph.sizes.n=2000000",
                      "GiB of DRAM");
}

}  // namespace
}  // namespace vp_npu::test
