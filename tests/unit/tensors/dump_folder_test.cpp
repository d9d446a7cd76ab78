#include "models/arch/config/files.hpp"
#include "platform/tensors/dump_writer.hpp"
#include "tests/unit/tensors/dump_files.hpp"

namespace vp_npu::test {
namespace {

using Tokens = std::vector<std::int32_t>;

const TensorId kEmbed{0, {}, "embed"};
const TensorId kKeys{0, 0, "k_cache"};

Floats npy_values(const std::string& bytes) {
  const DumpFiles files;
  files.write("step0.embed.npy", bytes);
  return files.open().read(kEmbed).values;
}

std::string npy_refusal(const std::string& bytes) {
  const DumpFiles files;
  files.write("step0.embed.npy", bytes);
  return files.refusal();
}

void describe_keys(const DumpFiles& files, const std::string& keys) {
  files.write("tensors.json",
              R"([{"file": "k.raw", "step": 0, "layer": 0, "name": "k_cache", )" + keys + "}]");
}

TEST_CASE("a dump that arrives in chunks is what numpy.save writes", "[tensors]") {
  const DumpFiles files;
  files.write("step9.token.npy", "from an earlier run");
  files.write("notes.txt", "the user's own");
  const DumpWriter writer(files.path());
  writer.append(kEmbed, {1, 2, {1.5, -2}});
  writer.append({0, {}, "token"}, {2, 1, {7, 262143}});
  writer.append(kEmbed, {2, 2, {3, 4, 5, 6}});
  writer.append({0, 1, "mask"}, {1, 2, {1, 0}});

  const auto saved = [](const std::string& descr, const std::string& shape) {
    std::string header = std::string("\x93NUMPY\1\0v\0", 10) + "{'descr': '" + descr +
                         "', 'fortran_order': False, 'shape': (" + shape + "), }";
    header.resize(127, ' ');
    return header + '\n';
  };
  CHECK(read_file(files.path() / "step0.embed.npy") ==
        saved("<f4", "3, 2") + raw_bytes<float>({1.5, -2, 3, 4, 5, 6}));
  CHECK(read_file(files.path() / "step0.token.npy") ==
        saved("<i4", "2, 1") + raw_bytes<std::int32_t>({7, 262143}));
  CHECK(read_file(files.path() / "step0.layer1.mask.npy") ==
        saved("|u1", "1, 2") + raw_bytes<char>({1, 0}));
  CHECK_THROWS_AS(writer.append(kEmbed, {1, 3, {1, 2, 3}}), std::logic_error);
  CHECK_THROWS_AS(DumpWriter(files.path() / "notes.txt"), InputError);

  const DumpFolder folder = files.open();
  CHECK(folder.ids().size() == 3);
  REQUIRE(folder.notices().size() == 1);
  CHECK(contains(folder.notices()[0], "ignored notes.txt"));
}

TEST_CASE(".npy files may have any ordinary type, byte order and memory order", "[tensors]") {
  const Floats expected{1, -2};
  CHECK(npy_values(npy_file("<f2", "2,", raw_bytes<std::uint16_t>({0x3C00, 0xC000}))) == expected);
  CHECK(npy_values(npy_file(">f4", "2,", raw_bytes<std::uint32_t>({0x803F, 0xC0}))) == expected);
  CHECK(npy_values(npy_file("<f8", "1, 1, 1, 2", raw_bytes<double>({1, -2}))) == expected);
  CHECK(npy_values(npy_file("|i1", "2, 1", "\x01\xFE")) == expected);
  CHECK(npy_values(npy_file(">i2", "2,", raw_bytes<std::uint8_t>({0, 1, 255, 254}))) == expected);
  CHECK(npy_values(npy_file("<i8", "2,", raw_bytes<std::int64_t>({1, -2}))) == expected);
  CHECK(npy_values(npy_file("<u2", "", "\xFF\xFF")) == Floats{65535});
  CHECK(npy_values(npy_file("|b1", "2,", raw_bytes<char>({1, 0}))) == Floats{1, 0});
  CHECK(npy_values(npy_file("|u1", "2, 3", "\1\4\2\5\3\6", "True")) == Floats{1, 2, 3, 4, 5, 6});

  std::string version_2 = npy_file("|u1", "1,", "\7");
  version_2.insert(10, 2, '\0')[6] = 2;
  CHECK(npy_values(version_2) == Floats{7});
}

TEST_CASE("a damaged .npy file is refused by name", "[tensors]") {
  const std::string good = npy_file("<f4", "2, 2", raw_bytes<float>({1, 2, 3, 4}));
  for (std::size_t size = 0; size < good.size(); ++size) {
    CHECK(contains(npy_refusal(good.substr(0, size)), "step0.embed.npy: "));
  }
  for (std::size_t at = 0; at < good.size(); ++at) {
    for (const char byte : {'\0', '9', ',', '\'', '\xFF'}) {
      CHECK_NOTHROW(npy_refusal(std::string(good).replace(at, 1, 1, byte)));
    }
  }
  CHECK(contains(npy_refusal(good + "\n"), "1 bytes more"));
  CHECK(contains(npy_refusal("PK\3\4 a zip archive"), "not a .npy file"));
  CHECK(contains(npy_refusal(npy_file("|O", "1,", "12345678")), "astype"));
  CHECK(contains(npy_refusal(npy_file("<f4", "0, 4", "")), "no values"));
  CHECK(contains(npy_refusal(npy_file("<f4", "-1, 4", "")), "damaged"));
  CHECK(contains(npy_refusal(npy_file("<f8", "2000000000, 2000000000, 2000000000", "")), "needs"));
  CHECK(contains(npy_refusal(npy_file("|u1", "2, 1, 2", "abcd")), "one sequence of the batch"));
}

TEST_CASE("raw files are read by their scale, offset, pitch and order", "[tensors]") {
  const DumpFiles files;
  const auto values = [&](const std::string& bytes, const std::string& keys) {
    files.write("k.raw", bytes);
    describe_keys(files, keys);
    const DumpFolder folder = files.open();
    CHECK(folder.notices().empty());
    return folder.read(kKeys).values;
  };
  CHECK(values(raw_bytes<std::uint8_t>({128, 130, 9, 0, 255, 9}),
               R"("type": "uint8", "rows": 2, "cols": 2, "scale": 0.5, "offset": -128,
                  "pitch_bytes": 3)") == Floats{0, 1, -64, 63.5});
  CHECK(values(raw_bytes<std::uint16_t>({1001, 1004, 9, 1002, 1005, 9, 1003, 65535}),
               R"("type": "uint16", "rows": 2, "cols": 3, "scale": 1, "zero_point": 1000,
                  "pitch_bytes": 6, "transposed": true)") == Floats{1, 2, 3, 4, 5, 64535});
  const std::string two_heads = R"("type": "int8", "rows": 2, "cols": 4, "scale": 1, "heads": 2)";
  CHECK(values("\1\2\5\6\3\4\7\10", two_heads) == Floats{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(values("..\1\5\2\6\3\7\4\10..", two_heads + R"(, "transposed": true, "start_bytes": 2)") ==
        Floats{1, 2, 3, 4, 5, 6, 7, 8});

  describe_keys(files, two_heads);
  CHECK(contains(files.open().notices().at(0), "has 12 bytes, of which tensors.json describes 8"));
}

TEST_CASE("a wrong tensors.json is refused with its key and a remedy", "[tensors]") {
  const DumpFiles files;
  files.write("k.raw", "1234");
  const auto refusal = [&](const std::string& keys) {
    describe_keys(files, R"("type": "uint8", "cols": 2, )" + keys);
    return files.refusal();
  };
  CHECK(contains(refusal(R"("rows": 2)"), "[0].scale: the key is missing"));
  CHECK(contains(refusal(R"("rows": 2, "scale": 1, "offset": 128)"), "scale * (q + offset)"));
  CHECK(contains(refusal(R"("rows": 2, "scale": 1, "pitch": 2)"), "did you mean pitch_bytes?"));
  CHECK(contains(refusal(R"("rows": 2, "scale": 1, "pitch_bytes": 1)"), "from 2 to"));
  CHECK(contains(refusal(R"("rows": 2000000000, "scale": 1)"), "the file has 4 bytes"));
  CHECK(contains(refusal(R"("rows": "2", "scale": 1)"), "not a number"));
  CHECK(contains(refusal(R"("rows": 2, "scale": 1, "heads": 3)"), "does not divide"));
  CHECK(refusal(R"("rows": 2, "scale": 1)").empty());
  files.save("step0.layer0.k_cache", "1,", {1});
  CHECK(contains(files.refusal(), "keep only one"));
  files.write("tensors.json", "{}");
  CHECK(contains(files.refusal(), "not a list"));
}

TEST_CASE("a dump gives the tokens to run, up to the first missing step", "[tensors]") {
  const DumpFiles files;
  CHECK(contains(files.refusal(), "holds no tensors"));
  CHECK_THROWS_AS(DumpFolder(files.path() / "absent"), InputError);
  files.save("step1.token", "", {8});
  CHECK(files.open().prompt().empty());
  files.write("step0.token.npy", npy_file("<i8", "1, 3", raw_bytes<std::int64_t>({5, 6, 7})));
  files.save("step2.token", "1, 1", {9});
  files.save("step4.token", "1,", {3});
  CHECK(files.open().prompt() == Tokens{5, 6, 7});
  CHECK(files.open().decode_tokens() == Tokens{8, 9});
  files.save("step2.token", "2,", {9, 9});
  CHECK(contains(files.refusal(), "it has 2 tokens"));
  files.save("step0.token", "1,", {-1});
  CHECK(contains(files.refusal(), "-1 is not a token id"));
}

}  // namespace
}  // namespace vp_npu::test
