// `vp_npu dram`, against times that follow from the devices' timings.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"

namespace vp_npu::test {
namespace {

constexpr const char* kHeader = "op,address,run_bytes,stride_bytes,rows\n";

Finished drive(const std::string& list, const std::string& options = "") {
  const Workspace here;
  here.write("list.csv", list);
  return here.shell("vp_npu dram --transfers list.csv --json --set hardware.dram.channels=1 " +
                    options);
}

double figure(const char* name, const std::string& rows, const std::string& options = "") {
  const Finished run = drive(kHeader + rows, options);
  CAPTURE(run.err);
  REQUIRE(run.status == 0);
  return nlohmann::json::parse(run.out)[name];
}

TEST_CASE("dram gives the times that the timings imply") {
  // A closed bank: tRCD, the read latency and a burst are 39 + 44 + 8 clocks of 0.469 ns.
  CHECK(figure("time_ns", "R,0,32,0,1\n") == Approx(91 * 0.469).epsilon(0.001));

  // Every run in another row of one bank costs tRC, 129 clocks, and refresh takes 8.3% more.
  const std::string one_bank = "R,0,32,16384,4096\n";
  const std::string plain = "--set hardware.dram.bank_hash=false";
  CHECK(figure("efficiency", one_bank, plain) == Approx(8.0 / 129 * 0.917).epsilon(0.02));
  // The hash spreads them over the banks, where tRRD, 22 clocks, is the limit.
  CHECK(figure("efficiency", one_bank) == Approx(8.0 / 22 * 0.917).epsilon(0.02));

  // A partial write waits four bursts for the one before in its bank.
  CHECK(figure("time_ns", "W,0,31,32,64\n") - figure("time_ns", "W,0,32,32,64\n") ==
        Approx(63 * 3 * 8 * 0.469).epsilon(0.01));

  // A stream loses only refresh, on every device.
  for (const std::string device : {"lpddr4-4266", "lpddr5-6400", "lpddr5x-8533"}) {
    CHECK(figure("efficiency", "R,0,4096,4096,4096\n", "--set hardware.dram.device=" + device) ==
          Approx(0.917).epsilon(0.02));
  }
}

TEST_CASE("dram's address mappings put the banks where they say") {
  const auto activates = [](const std::string& mapping, std::int64_t other_address) {
    // Two addresses take turns, far enough apart in the list that the queue cannot group them.
    std::string rows;
    for (int turn = 0; turn < 4; ++turn) {
      rows += "R,0,128,0,16\nR," + std::to_string(other_address) + ",128,0,16\n";
    }
    return figure(
        "activates", rows,
        "--set hardware.dram.bank_hash=false --set hardware.dram.address_mapping=" + mapping);
  };
  // In one row they need one activate, in two banks two, and in two rows of one bank more.
  CHECK(activates("row_bank_column", 256) == 1);
  CHECK(activates("row_bank_column", 2048) == 2);
  CHECK(activates("row_column_bank", 256) == 2);
  CHECK(activates("row_column_bank", 2048) == 1);
  CHECK(activates("bank_row_column", 2048) > 2);
  CHECK(activates("bank_row_column", 1 << 27) == 2);
}

TEST_CASE("dram reads a list as spreadsheets write it, and names a bad line") {
  const Finished saved = drive(
      "\xEF\xBB\xBFRows;OP;address;run_bytes;stride_bytes\r\n\r\n8; \"w\";0x100;64.0;128\r\n");
  REQUIRE(saved.status == 0);
  CHECK(nlohmann::json::parse(saved.out)["time_ns"] == figure("time_ns", "W,256,64,128,8\n"));

  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "there are no transfers"},
      {"R,0,1,1,1\nX,0,1,1,1\n", "list.csv:3: op = X"},
      {"R,0,0,1,1\n", "run_bytes = 0"},
      {"R,-4,1,1,1\n", "address = -4"},
      {"R,0,4k,1,1\n", "run_bytes = 4k"},
      {"R,0,1,1\n", "it has 4 values"},
      {"R,0,1,9000000000000000000,3\n", "beyond the DRAM"},
      {"R,0,4096,0,9000000000000000000\n", "more bytes than can be counted"}};
  for (const auto& [rows, message] : mistakes) {
    const Finished run = drive(kHeader + rows);
    CAPTURE(run.err);
    CHECK(run.status == 2);
    CHECK(contains(run.err, message));
  }
  CHECK(contains(drive("R,0,1,1,1\n").err, "the header needs one column op"));
}

}  // namespace
}  // namespace vp_npu::test
