// Audio as a speech model hears it: one channel, 16000 samples a second, full scale at 1.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace vp_npu {

using Samples = std::vector<float>;

// Any format of libsndfile, at any rate; its channels are averaged. A file that ends early gives
// what it has, and a notice. Throws InputError if it has no samples, or none that can be read.
Samples read_recording(const std::filesystem::path& path, std::vector<std::string>& notices);

// The audio of a run that is given none.
Samples rising_tone(std::int64_t count);

}  // namespace vp_npu
