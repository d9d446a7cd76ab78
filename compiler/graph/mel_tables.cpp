#include "compiler/graph/mel_tables.hpp"

#include <algorithm>
#include <cmath>

namespace vp_npu {
namespace {

// Slaney's scale is linear up to 1 kHz, which is 15 mel. From there 27 mel are a factor of 6.4.
constexpr double kKneeHz = 1000;
constexpr double kKneeMel = 15;
const double kLogStepOfMel = std::log(6.4) / 27;

double hertz_of(double mel) {
  return kKneeHz * (mel < kKneeMel ? mel / kKneeMel : std::exp((mel - kKneeMel) * kLogStepOfMel));
}

Constant exact_matrix(const char* name, std::int64_t rows, std::int64_t cols) {
  Constant table{name, rows, cols, {DataType::kFp32, DataType::kFp32}};
  table.in_panels = true;
  return table;
}

}  // namespace

Constant fourier_table() {
  Constant table = exact_matrix("fourier", 2 * kSpectrumBins, kFrameSamples);
  table.formula = [](const WeightSource& /*source*/, std::int64_t row, float* values) {
    for (std::int64_t sample = 0; sample < kFrameSamples; ++sample) {
      const double window = (1 - std::cos(kTurn * sample / kFrameSamples)) / 2;
      const double angle = kTurn * (row % kSpectrumBins * sample % kFrameSamples) / kFrameSamples;
      values[sample] =
          static_cast<float>(window * (row < kSpectrumBins ? std::cos(angle) : std::sin(angle)));
    }
  };
  return table;
}

Constant mel_filters(std::int64_t bins) {
  Constant table = exact_matrix("mel_filters", bins, kSpectrumBins);
  table.formula = [bins](const WeightSource& /*source*/, std::int64_t row, float* values) {
    const double highest_mel = kKneeMel + std::log(kSampleRate / 2.0 / kKneeHz) / kLogStepOfMel;
    const auto corner = [&](std::int64_t index) {
      return hertz_of(highest_mel * (row + index) / (bins + 1));
    };
    const double left = corner(0);
    const double peak = corner(1);
    const double right = corner(2);
    for (std::int64_t bin = 0; bin < kSpectrumBins; ++bin) {
      const double hertz = static_cast<double>(bin) * kSampleRate / kFrameSamples;
      const double height =
          std::min((hertz - left) / (peak - left), (right - hertz) / (right - peak));
      values[bin] = static_cast<float>(std::max(0.0, height) * 2 / (right - left));
    }
  };
  return table;
}

}  // namespace vp_npu
