#include "traces/timeline/trace_recorder.hpp"

#include <cstdlib>
#include <fstream>
#include <unistd.h>

#include "models/arch/config/input_error.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/file_size_limit.hpp"
#include "tests/unit/traces/synthetic_run.hpp"
#include "tests/unit/traces/trace_readers.hpp"

namespace vp_npu::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr Picoseconds kUs = 1'000'000;

struct Folder {
  fs::path path = fs::temp_directory_path() / ("vp_npu_traces_" + std::to_string(getpid()));

  Folder() { fs::create_directories(path); }
  ~Folder() { fs::remove_all(path); }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path / name).rdbuf();
    return text.str();
  }
};

struct Recording {
  Folder folder;
  TraceRecorder recorder;
  SyntheticRun run{recorder};

  explicit Recording(const std::string& window = "", std::int64_t budget_bytes = 1'000'000)
      : recorder({folder.path / "vcd", folder.path / "json", parse_trace_window(window),
                  budget_bytes}) {}

  Vcd vcd() const { return Vcd(folder.read("vcd")); }
  Perfetto perfetto() const { return Perfetto(folder.read("json")); }
  std::size_t size_bytes() const { return folder.read("vcd").size() + folder.read("json").size(); }

  // A step loads 3000 bytes in 1 us for each layer, all ahead, and multiplies them in 4 us.
  // So it takes 1 + 4 * `layers` us.
  void phase(const std::string& name, std::int64_t steps, std::int64_t layers,
             std::int64_t first_layer = 0) {
    run.launch(name, {"control", "q_proj"});
    for (std::int64_t step = 0; step < steps; ++step) {
      if (name == "decode") write_token(100 + step);
      for (std::int64_t layer = first_layer; layer < first_layer + layers; ++layer) {
        Work load;
        load.dram_read_bytes = 3000;
        Work multiply;
        multiply.sram_conflict_cycles = 12;
        const Scope scope{step, layer};
        run.issue(Job(Opcode::kLoad, kDma0).in(1, scope).lasting(kUs, load).signal(0));
        run.issue(Job(Opcode::kMatmul, kMacQueue).in(1, scope).lasting(4 * kUs, multiply).wait(0));
      }
      run.run(run.now() + kUs);
      recorder.interrupt_changed(false, run.now());
      run.drain();
    }
    run.end();
  }

  void write_token(std::uint32_t token) {
    recorder.token_written(token, run.now());
    recorder.interrupt_changed(true, run.now());
  }

  // Prefill has two chunks and ends at 26 us; three tokens follow.
  TraceSummary inference() {
    phase("prefill", 2, 3);
    phase("decode", 3, 3);
    return recorder.finish();
  }
};

}  // namespace

TEST_CASE("Trace windows are read") {
  const TraceWindow window = parse_trace_window("phase=decode, token=5,layer=2-7,time=1.5-");
  CHECK(window.phase == "decode");
  CHECK(window.tokens.value_or(IndexRange{}).first == 5);
  CHECK(window.tokens.value_or(IndexRange{}).last == 5);
  CHECK(window.layers.value_or(IndexRange{}).last == 7);
  CHECK(window.time_ps.value_or(IndexRange{}).first == 1500 * kUs);
  CHECK(window.time_ps.value_or(IndexRange{0, 0}).contains(INT64_MAX));
}

TEST_CASE("A bad trace window is refused with its key, its value and a remedy") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"phase=decod", "--trace-window: phase = decod: there is no such phase; use prefill, "},
      {"tokn=5", "tokn = 5: unknown key"},
      {"layer", "layer: this is not a number"},
      {"layer=-1", "not a number"},
      {"layer=1.5", "not a number"},
      {"token=99999999999999999999", "not a number"},
      {"token=7-2", "ends before it starts"},
      {"token=1,token=2", "given twice"},
      {"time=5", "only an instant"},
      {"time=nan-3", "not a number"},
      {"time=0-1e30", "not a number"},
  }));
  const std::string window = text;
  CHECK(contains(message_of<InputError>([&] { parse_trace_window(window); }), message));
}

TEST_CASE("The overview follows the MAC array, not the DMA that runs ahead") {
  Recording recording;
  recording.inference();
  Perfetto perfetto = recording.perfetto();
  CHECK(perfetto.names("phase") == Names{"prefill", "decode"});
  CHECK(perfetto.names("step") == Names{"chunk 0", "chunk 1", "token 0", "token 1", "token 2"});
  CHECK(perfetto.names("output") == Names{"id 100", "id 101", "id 102"});
  CHECK(perfetto.slices["step"].at(3).start_ns == 39'000);
  CHECK(perfetto.slices["step"].at(3).end_ns == 52'000);
  REQUIRE(perfetto.slices["layer"].size() == 15);
  CHECK(perfetto.slices["layer"][1].name == "layer 1");
  CHECK(perfetto.slices["layer"][1].start_ns == 5000);

  const Vcd vcd = recording.vcd();
  CHECK(vcd.at("phase", 25 * kUs) == "prefill");
  CHECK(vcd.at("phase", 26 * kUs) == "decode");
  CHECK(vcd.at("step", 39 * kUs) == "1");
  CHECK(vcd.at("layer", 39 * kUs) == "z");
  CHECK(vcd.at("layer", 44 * kUs - 1) == "0");
  CHECK(vcd.at("layer", 44 * kUs) == "1");
  CHECK(vcd.at("interrupt_line", 39 * kUs) == "1");
  CHECK(vcd.at("interrupt_line", 40 * kUs) == "0");

  // Layer 0 lasts 4 us, in which the other two layers are loaded.
  CHECK(vcd.at("mac_busy_percent", 40 * kUs) == "100");
  CHECK(vcd.at("dma0_busy_percent", 40 * kUs) == "50");
  CHECK(vcd.at("dram_read_mb_per_s", 40 * kUs) == "1500");
  CHECK(vcd.at("sram_conflict_cycles_per_ms", 40 * kUs) == "3000");
  CHECK(perfetto.counter("dram read_mb_per_s", 40 * kUs) == 1500);
  CHECK(perfetto.counter("dram read_mb_per_s", 44 * kUs) == 0);
}

TEST_CASE("A transfer that crosses layers counts in each by its time there") {
  Recording recording;
  recording.run.launch("prefill");
  Work store;
  store.dram_write_bytes = 10'000;
  recording.run.issue(Job(Opcode::kStore, kDma1).lasting(5 * kUs, store));
  for (std::int64_t layer = 0; layer < 3; ++layer) {
    recording.run.issue(Job(Opcode::kAdd, kVectorQueue).in(0, {0, layer}).lasting(2 * kUs));
  }
  recording.run.end();
  recording.recorder.finish();
  const Vcd vcd = recording.vcd();
  CHECK(vcd.at("dram_write_mb_per_s", 0) == "2000");
  CHECK(vcd.at("dram_write_mb_per_s", 2 * kUs) == "2000");
  CHECK(vcd.at("dram_write_mb_per_s", 4 * kUs) == "1000");
  CHECK(vcd.at("dma1_busy_percent", 4 * kUs) == "50");
}

TEST_CASE("A command in the window shows in both files, and one outside in neither") {
  Recording recording("token=1,layer=0");
  recording.inference();
  const Vcd vcd = recording.vcd();
  CHECK(vcd.at("dma0_busy", 39 * kUs - 1) == "z");
  CHECK(vcd.at("dma0_opcode", 39 * kUs) == "LOAD");
  CHECK(vcd.at("dma0_dram_mb_per_s", 39 * kUs) == "3000");
  CHECK(vcd.at("dma0_busy", 40 * kUs) == "z");
  CHECK(vcd.at("mac_busy", 40 * kUs) == "1");
  CHECK(vcd.at("mac_operator", 40 * kUs) == "q_proj");
  CHECK(vcd.at("mac_conflict_cycles", 40 * kUs) == "12");
  CHECK(vcd.at("mac_queue_depth", 40 * kUs) == "3");
  CHECK(vcd.at("program_counter", 40 * kUs) == "192");  // two steps of six commands are issued
  CHECK(vcd.at("mac_operator", 44 * kUs).empty());
  CHECK(vcd.at("mac_queue_depth", 44 * kUs) == "z");

  Perfetto perfetto = recording.perfetto();
  REQUIRE(perfetto.names("mac") == Names{"q_proj"});
  const Perfetto::Slice& slice = perfetto.slices["mac"][0];
  CHECK(slice.start_ns == 40'000);
  CHECK(slice.end_ns == 44'000);
  CHECK(slice.arguments.dump() ==
        R"({"conflict_cycles":12,"layer":0,"offset":"0x80","opcode":"MATMUL","step":1})");
  CHECK(perfetto.counter("dma0 dram_mb_per_s", 39 * kUs) == 3000);
  CHECK(perfetto.counter("mac queue_depth", 40 * kUs) == 3);
}

TEST_CASE("The window selects commands, and the summary says which") {
  const auto [window, traced, words] = GENERATE(table<std::string, std::size_t, std::string>({
      {"", 6, "all 4 commands of prefill layer 0 and all 2 commands of decode token 0 layer 0"},
      {"layer=1-2", 20, "all 12 commands of decode layers 1-2"},
      {"token=1-", 12, "all 12 commands of decode tokens from 1"},
      {"phase=prefill,token=1", 6, "all 6 commands of prefill chunk 1"},
      {"time=0.013-0.0145", 3, "all 3 commands of the run from 0.013 ms to 0.0145 ms"},
      {"token=3", 0, "nothing of decode token 3 (no command matches); the other 30 commands"},
  }));
  Recording recording(window);
  const TraceSummary summary = recording.inference();
  Perfetto perfetto = recording.perfetto();
  CHECK(perfetto.slices["mac"].size() + perfetto.slices["dma0"].size() == traced);
  CHECK(summary.commands_traced == static_cast<std::int64_t>(traced));
  CHECK(summary.commands_total == 30);
  INFO(summary.coverage);
  CHECK(contains(summary.coverage, words));
}

TEST_CASE("The default window takes the first layer that runs, and leaves decode its share") {
  Recording recording("", 600'000);
  recording.phase("prefill", 1000, 1, 4);
  recording.phase("decode", 2, 2, 4);
  const std::string coverage = recording.recorder.finish().coverage;
  CHECK(contains(coverage, "of 2000 commands of prefill layer 4 (the size budget ends at"));
  CHECK(contains(coverage, "all 2 commands of decode token 0 layer 4"));
  CHECK(recording.size_bytes() < 600'000);
}

TEST_CASE("Long runs are coarsened to fit the budget, and are covered to their end") {
  const auto [launches, tokens] = GENERATE(table<int, int>({{1, 10'000}, {10'000, 1}}));
  Recording recording("time=0-", 300'000);
  for (int launch = 0; launch < launches; ++launch) {
    recording.phase(launch % 2 == 0 ? "decode" : "prefill", tokens, 2);
  }
  const std::string coverage = recording.recorder.finish().coverage;
  CHECK(contains(coverage, "by layer until"));
  CHECK(contains(coverage, "without the interrupt"));
  CHECK(recording.size_bytes() < 320'000);

  Perfetto perfetto = recording.perfetto();
  CHECK(perfetto.slices["phase"].back().end_ns == 90'000'000);
  CHECK(recording.vcd().at("mac_busy_percent", 89'999 * kUs) == "89");  // 8 of 9 us
  if (launches == 1) CHECK(contains(perfetto.names("step").back(), "-9999"));
}

TEST_CASE("Names stay text, and slices do not overlap when times are rounded") {
  Recording recording("time=0-");
  const std::string name = "a \"b\"\n$end \\ \xc3\xa9";
  recording.run.launch(name, {name, "\xff"});
  for (std::uint16_t id = 0; id < 30; ++id) {
    recording.run.issue(Job(Opcode::kAdd, kVectorQueue).in(id).lasting(1499));
  }
  recording.run.end();
  recording.recorder.finish();
  Perfetto perfetto = recording.perfetto();
  CHECK(perfetto.names("phase") == Names{name});
  CHECK(perfetto.names("vector").at(1) == "\xef\xbf\xbd");
  CHECK(perfetto.names("vector").at(2) == "operator_2");
  CHECK(recording.vcd().at("vector_operator", 0) == R"(a\040"b"\012$end\040\134\040\303\251)");
}

TEST_CASE("The files are complete wherever the run stops") {
  Recording recording;
  SECTION("before any launch") {
    recording.recorder.interrupt_changed(true, 5);
    CHECK(recording.recorder.finish().commands_total == 0);
    CHECK(recording.vcd().at("interrupt_line", 5) == "1");
    CHECK(recording.perfetto().slices.empty());
  }
  SECTION("within a command") {
    const bool faults = GENERATE(true, false);
    recording.run.launch("prefill");
    recording.run.issue(Job(Opcode::kLoad, kDma0).in(0, {0, 0}).lasting(9 * kUs));
    recording.run.issue(Job(Opcode::kAdd, kVectorQueue).in(0, {0, 0}).lasting(kUs));
    recording.run.run(kUs);
    if (faults) recording.recorder.launch_finished(true, 2, kUs);
    CHECK(recording.recorder.finish().commands_traced == 2);
    Perfetto perfetto = recording.perfetto();
    CHECK(perfetto.names("phase") == Names{faults ? "prefill (faulted)" : "prefill"});
    CHECK(perfetto.slices["dma0"].at(0).end_ns == 1000);
    CHECK(recording.vcd().at("dma0_busy", kUs) == "z");
  }
}

TEST_CASE("A trace file that cannot be written is an error, and no path is no file") {
  const Folder folder;
  CHECK(contains(message_of<std::runtime_error>([&] { TraceRecorder({folder.path / "no/vcd"}); }),
                 "no/vcd: cannot write: No such file"));

  TraceRecorder none({});
  SyntheticRun run(none);
  run.launch("prefill");
  run.issue(Job(Opcode::kAdd, kVectorQueue).in(0, {0, 0}));
  run.end();
  CHECK(none.finish().commands_traced == 0);
  CHECK(none.finish().commands_total == 1);

  TraceRecorder cramped({{}, folder.path / "json"});
  const std::string message =
      message_without_room<std::runtime_error>(16, [&] { cramped.finish(); });
  CHECK(contains(message, "json: cannot write: File too large"));
}

TEST_CASE("Equal runs give equal files") {
  const auto record = [] {
    Recording recording;
    recording.inference();
    return recording.folder.read("vcd") + recording.folder.read("json");
  };
  const std::string first = record();
  CHECK(record() == first);
}

TEST_CASE("GTKWave's converters read the VCD and give its values back") {
  if (std::system("command -v vcd2fst fst2vcd >/dev/null") != 0) {
    WARN("GTKWave is not installed");
    return;
  }
  Recording recording("time=0-", 10'000'000);
  recording.phase("two words", 200, 3);  // several times the writer's buffer
  recording.recorder.finish();
  const std::string command = "cd '" + recording.folder.path.string() +
                              "' && vcd2fst vcd fst >/dev/null && fst2vcd fst >back";
  REQUIRE(std::system(command.c_str()) == 0);
  const Vcd back(recording.folder.read("back"));
  CHECK(back.at("mac_operator", kUs) == "q_proj");
  CHECK(back.at("phase", 0) == R"(two\040words)");
  for (std::int64_t step = 0; step < 100; ++step) {
    CHECK(back.at("dram_read_mb_per_s", (13 * step + 1) * kUs) == "1500");
  }
}

}  // namespace vp_npu::test
