#include "platform/cli/result.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "platform/cli/console.hpp"

namespace vp_npu {
namespace {

const auto process_start = std::chrono::steady_clock::now();

double seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

// getrusage would count the memory of the program that started this one too.
double peak_resident_kb(const rusage& usage) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  return status >> kilobytes ? kilobytes : static_cast<double>(usage.ru_maxrss);
}

}  // namespace

void add_host_usage(Result& result) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - process_start;
  result["host"] = {{"cpu_s", seconds(usage.ru_utime) + seconds(usage.ru_stime)},
                    {"wall_s", wall.count()},
                    {"peak_rss_mb", peak_resident_kb(usage) / kKiB}};
}

void warn_of_overflow(const std::string& finding, const Options& options, Result& result) {
  const std::string warning = finding + "; if fp16 overflowed, try model.activation_precision=bf16";
  log_line(options, LogLevel::kWarning, warning);
  result["notices"].push_back(warning);
}

bool misses_a_constraint(const Result& result) {
  const Result& verdicts = result["constraints"];
  return std::any_of(verdicts.begin(), verdicts.end(),
                     [](const Result& verdict) { return verdict["met"] == false; });
}

}  // namespace vp_npu
