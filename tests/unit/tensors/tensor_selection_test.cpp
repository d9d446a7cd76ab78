#include "platform/tensors/tensor_selection.hpp"

#include <algorithm>

#include "models/arch/config/input_error.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {
namespace {

const std::vector<TensorId> kInOrder{{0, {}, "token"},  {0, {}, "embed"},  {0, 0, "k_cache"},
                                     {0, 0, "hidden"},  {0, 2, "qkv"},     {0, 10, "k_cache"},
                                     {0, {}, "logits"}, {2, 0, "k_cache"}, {10, {}, "token"}};

// A mark for each tensor of kInOrder.
std::string chosen(const std::string& text) {
  const TensorSelection selection(text);
  std::string marks;
  for (const TensorId& id : kInOrder) marks += selection.contains(id) ? 'x' : '.';
  return marks;
}

std::string refusal(const std::string& text) {
  return message_of<InputError>([&] { chosen(text); });
}

TEST_CASE("tensors sort in the order of execution, and their file names read back", "[tensors]") {
  std::vector<TensorId> ids(kInOrder.rbegin(), kInOrder.rend());
  std::sort(ids.begin(), ids.end());
  CHECK(ids == kInOrder);
  for (const TensorId& id : ids) CHECK(parse_dump_file_name(dump_file_name(id)) == id);
  CHECK(dump_file_name({1, 0, "k_cache"}) == "step1.layer0.k_cache.npy");
  CHECK(dump_file_name({0, {}, "logits"}) == "step0.logits.npy");
  for (const char* name : {"step0.k_cache.npy", "step0.layer0.logits.npy", "step-1.token.npy",
                           "step0.layer0.keys.npy", "step0.token.raw", "token.npy", ""}) {
    CHECK_FALSE(parse_dump_file_name(name));
  }
}

TEST_CASE("A dump selects by step, layer and name", "[tensors]") {
  CHECK(TensorSelection().contains({7, 3, "mask"}));
  CHECK(chosen("all") == "xxxxxxxxx");
  CHECK(chosen("logits") == "......x..");
  CHECK(chosen("step=2,layer=0,k_cache") == ".......x.");
  CHECK(chosen(" step = 0-2, k_cache, token,") == "x.x..x.x.");
  CHECK(chosen("step=2-") == ".......xx");
  CHECK(chosen("layer=0,layer=10") == "..xx.x.x.");
  CHECK(chosen("layer=2,qkv,logits") == "....x.x..");

  const TensorSelection selection("step=0-3,step=1,layer=5-");
  CHECK(selection.highest_step() == 3);
  CHECK(selection.highest_layer() == 5);
  CHECK_FALSE(TensorSelection("mask").highest_step());
}

TEST_CASE("a bad --dump is refused with a remedy", "[tensors]") {
  CHECK(contains(refusal("kcache"), "did you mean k_cache?"));
  CHECK(contains(refusal("layers=1"), "did you mean layer?"));
  CHECK(contains(refusal("step=1,4"), "step=1,step=4"));
  CHECK(contains(refusal("step=3-1"), "ends before it starts"));
  CHECK(contains(refusal(""), "nothing is selected"));
  for (const char* text : {"step", "step=", "step=-1", "step=1-x", "layer=99999999999999999999"}) {
    CHECK(contains(refusal(text), "not a number or a range"));
  }
}

}  // namespace
}  // namespace vp_npu::test
