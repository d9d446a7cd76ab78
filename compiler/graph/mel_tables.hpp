// The two matrices of Whisper's front end, which follow from formulas.
#pragma once

#include "compiler/graph/graph.hpp"

namespace vp_npu {

constexpr std::int64_t kSpectrumBins = kFrameSamples / 2 + 1;

// The Fourier transform of a frame under a Hann window: a row for each cosine, then for each sine.
Constant fourier_table();

// Triangles of equal area, evenly spaced on Slaney's mel scale up to half the sample rate.
Constant mel_filters(std::int64_t bins);

}  // namespace vp_npu
