#include "platform/tensors/comparison.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "tests/unit/tensors/dump_files.hpp"

namespace vp_npu::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr const char* kKeysName = "step1.layer0.k_cache";
constexpr const char* kMask = "step1.layer0.mask";

struct Pair {
  DumpFiles ours;
  DumpFiles reference;

  void save_both(const std::string& stem, const std::string& shape, const Floats& values) const {
    ours.save(stem, shape, values);
    reference.save(stem, shape, values);
  }

  Comparison compare(const std::string& dump = "all", double tolerance = kDefaultTolerance) const {
    return compare_dumps(ours.open(), reference.open(), TensorSelection(dump), tolerance);
  }

  std::string text() const { return comparison_text(compare()); }

  bool agrees_with(const std::string& stem, const std::string& shape, const Floats& values) const {
    reference.save(stem, shape, values);
    return !compare().difference;
  }
};

std::string text_for(const std::string& stem, const std::string& shape, const Floats& ours,
                     const Floats& reference) {
  const Pair pair;
  pair.ours.save(stem, shape, ours);
  pair.reference.save(stem, shape, reference);
  return pair.text();
}

TEST_CASE("compare names the first tensor past the tolerance", "[tensors]") {
  const Pair pair;
  pair.save_both("step0.token", "2,", {4, 5});
  pair.reference.save("step0.embed", "2, 2", {3, 4, 6, 8});
  pair.ours.save("step0.embed", "2, 2", {3, 4, 6.25, 8});
  pair.reference.save("step0.layer2.hidden", "3, 2", {3, 4, 3, 4, 3, 4});
  pair.ours.save("step0.layer2.hidden", "3, 2", {3, 4, 3, 5, 0.5, 4});
  pair.reference.save("step0.layer10.qkv", "1,", {1});
  pair.ours.save("step0.layer10.qkv", "1,", {-1});
  pair.ours.save("step0.logits", "1,", {1});

  CHECK(pair.text() ==
        "First difference: step 0, layer 2, hidden\n"
        "  error     0.5 at worst; 2 of 3 rows past the tolerance of 0.05\n"
        "  first at  row 1, column 1: ours 5, reference 4\n"
        "  matched   2 tensors before it; worst error 0.025 in step 0, embed\n"
        "  skipped   1 tensor only in ours, 0 only in the reference\n");
  CHECK(comparison_json(pair.compare())["difference"].dump() ==
        R"({"step":0,"layer":2,"name":"hidden","shape":[3,2],"reference_shape":[3,2],"error":0.5,)"
        R"("bad_rows":2,"row":1,"column":1,"value":5.0,"reference_value":4.0,"hint":""})");
  CHECK(pair.compare("all", 0.02).matched == 1);
  CHECK(pair.compare("all", 0.5).matched == 3);
  CHECK(comparison_text(pair.compare("token")) ==
        "No difference past the tolerance of 0.05\n  steps     0\n  matched   1 tensor, exactly\n");
  CHECK(contains(message_of<InputError>([&] { pair.compare("logits"); }), "no selected tensor"));
  CHECK_THROWS_AS(pair.compare("all", std::nan("")), InputError);
}

TEST_CASE("noise in a row near zero is no difference, but NaN always is", "[tensors]") {
  const auto differs = [](const Floats& ours, const Floats& reference) {
    return contains(text_for("step0.embed", "3, 1", ours, reference), "First difference");
  };
  CHECK_FALSE(differs({1, 1, 1e-4}, {1, 1, 0}));
  CHECK(differs({1, 1, 1e-2}, {1, 1, 0}));
  CHECK(differs({1e6, 1, 1.1}, {1e6, 1, 1}));
  CHECK_FALSE(differs({0, 0, 0}, {0, 0, 0}));
  CHECK_FALSE(differs({1, 1, -kInfinity}, {1, 1, -kInfinity}));
  CHECK(differs({1, 1, 1}, {1, 1, kInfinity}));
  CHECK(differs({1, 1, std::nanf("")}, {1, 1, std::nanf("")}));
}

TEST_CASE("a cache may have three dimensions and unused positions", "[tensors]") {
  const Pair pair;
  pair.ours.save(kKeysName, "2, 4", {1, 2, 3, 4, 5, 6, 7, 8});
  SECTION("without the prompt") {}
  SECTION("with it") {
    pair.save_both("step0.token", "1,", {7});
  }
  CHECK(pair.agrees_with(kKeysName, "3, 4", {1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 9}));
  CHECK(pair.agrees_with(kKeysName, "1, 3, 2, 2", {1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 9}));
  CHECK(pair.agrees_with(kKeysName, "1, 2, 3, 2", {1, 2, 5, 6, 9, 9, 3, 4, 7, 8, 9, 9}));
  CHECK(pair.agrees_with(kKeysName, "2, 2, 3", {1, 5, 9, 2, 6, 9, 3, 7, 9, 4, 8, 9}));
  CHECK(pair.agrees_with(kKeysName, "2, 2, 2", {1, 2, 5, 6, 3, 4, 7, 8}));
  CHECK(pair.agrees_with(kKeysName, "2, 2, 2", {1, 2, 3, 4, 5, 6, 7, 8}));
  CHECK_FALSE(pair.agrees_with(kKeysName, "2, 3, 2", {1, 2, 5, 6, 9, 9, 3, 4, 9, 9, 7, 8}));
  CHECK_FALSE(pair.agrees_with(kKeysName, "2, 1, 2", {1, 2, 3, 4}));
  CHECK(contains(pair.text(), "ours [2, 4], reference [1, 4]"));
  CHECK(contains(pair.text(), "too few positions"));
}

TEST_CASE("a mask may be additive or uint16, and longer than the positions in use", "[tensors]") {
  const Pair pair;
  pair.save_both("step0.token", "2,", {7, 7});
  pair.ours.save(kMask, "1, 3", {1, 1, 1});
  CHECK(pair.agrees_with(kMask, "1, 1, 1, 3", {0, 0, 0}));
  CHECK(pair.agrees_with(kMask, "5,", {0, 0, 0, -kInfinity, -100}));
  CHECK(pair.agrees_with(kMask, "5,", {1, 1, 0, 0, 1}));
  CHECK_FALSE(pair.agrees_with(kMask, "5,", {1, 1, 0, 0, 0}));
  CHECK_FALSE(pair.agrees_with(kMask, "2,", {1, 1}));
  CHECK_FALSE(pair.agrees_with(kMask, "5,", {1, 1, 1, 1, 0}));
  CHECK(contains(pair.text(), "row 0, column 3: ours 0, reference 1"));
  CHECK(contains(pair.text(), "ours sees 3 positions and the reference 4"));

  const auto agrees_with_uint16 = [&](const std::vector<std::uint16_t>& codes) {
    pair.reference.write(kMask + std::string(".npy"), npy_file("<u2", "4,", raw_bytes(codes)));
    return !pair.compare().difference &&
           !compare_dumps(pair.reference.open(), pair.ours.open()).difference;
  };
  CHECK(agrees_with_uint16({65535, 65535, 65535, 0}));
  CHECK_FALSE(agrees_with_uint16({0, 0, 0, 0}));
}

TEST_CASE("the prefill's logits may have a row for every token", "[tensors]") {
  const Pair pair;
  pair.ours.save("step0.token", "2,", {7, 7});
  pair.ours.save("step0.logits", "1, 2", {3, 4});
  CHECK(pair.agrees_with("step0.logits", "1, 2, 2", {1, 2, 3, 4}));
  CHECK_FALSE(pair.agrees_with("step0.logits", "1, 3, 2", {1, 2, 3, 4, 3, 4}));
}

TEST_CASE("the pattern of a difference gives a hint", "[tensors]") {
  const Floats cache{1, 2, -3, 4, 5, -6, 7, 8};
  const auto cache_text = [&](const Floats& ours) {
    return text_for(kKeysName, "4, 2", ours, cache);
  };
  CHECK(contains(cache_text({1, 2, 5, -6, 9, 9, 9, 9}), "our row 1 is the reference's row 2"));
  CHECK(contains(cache_text({1, 2, -3, 4, 5, -6, 0, 0}), "row 3 of ours is all zeros"));
  CHECK(contains(cache_text({1, 2, -3, 4, 5, -6, 8, -7}), "the row that this step wrote"));
  CHECK(contains(cache_text({1, 2, 4, 3, 6, 5, 8, -7}), "rotary"));
  CHECK(contains(cache_text({1, 2, 4, 3, 5, -6, 7, 8}), "only some positions"));
  CHECK(contains(cache_text({3, 5, -5, 9, 11, -11, 15, 17}), "ours is 2 * reference +1"));
  CHECK(contains(cache_text({1, 2, -3, 4.3, 5, -6, 7, 8}), "may be rounding"));
  CHECK(contains(cache_text({1, 2, -3, kInfinity, 5, -6, 7, 8}), "row 1 of ours has NaN"));
  CHECK(contains(text_for("step1.position", "1,", {1001}, {1000}), "1 ahead of the reference's"));
  CHECK(contains(text_for("step1.token", "1,", {1001}, {1000}), "chose different tokens"));
}

}  // namespace
}  // namespace vp_npu::test
