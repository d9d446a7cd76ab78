#include "compiler/checkpoint/row_reader.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <set>

#include "models/arch/config/input_error.hpp"
#include "models/arch/units.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kReleaseEveryBytes = 8 * kMiB;
// Rows of a transposed matrix are gathered this many at a time, so that cache lines are read whole.
constexpr std::int64_t kBandRows = 32;

std::int64_t stored_channel(const BoundTensor& tensor, std::int64_t channel) {
  const std::int64_t head_dim = tensor.paired_head_dim;
  if (head_dim == 0) return tensor.first_channel + channel;
  const std::int64_t within = channel % head_dim;
  const std::int64_t half = head_dim / 2;
  return tensor.first_channel + channel - within + within % half * 2 + within / half;
}

class RowReader {
 public:
  RowReader(BoundTensors tensors, std::vector<float> rope_divisors, std::string source)
      : tensors_(std::move(tensors)),
        rope_divisors_(std::move(rope_divisors)),
        source_(std::move(source)) {}

  void read(const WeightRow& which, float* values) {
    if (!current_ || current_->first.second != which.layer || current_->first.first != which.name) {
      if (which.name == "rope_divisors") return read_divisors(which, values);
      select(which);
    }
    const BoundTensor& tensor = current_->second;
    if (which.row < 0 || which.row >= tensor.rows || which.cols != tensor.cols) {
      refuse(which, fmt::format("it has {} rows of {}", tensor.rows, tensor.cols));
    }
    const TensorType& type = *tensor.data.type;
    const std::int64_t row_bytes = type.bytes_of(tensor.cols);
    if (tensor.is_zero) {
      std::fill_n(values, tensor.cols, 0.0F);
    } else if (tensor.is_vector) {
      read_vector(tensor, values);
    } else if (!tensor.experts.empty()) {
      read_expert_row(tensor, which.row, values);
    } else if (tensor.transposed) {
      read_column(tensor, which.row, values);
    } else {
      type.decode(tensor.data.bytes() + stored_channel(tensor, which.row) * row_bytes, tensor.cols,
                  values);
    }
    unreleased_bytes_ += row_bytes;
    if (unreleased_bytes_ >= kReleaseEveryBytes) release();
  }

 private:
  [[noreturn]] void refuse(const WeightRow& which, const std::string& reason) const {
    throw InputError({source_},
                     fmt::format("the run needs row {} of {} in layer {}, {} wide, but {}",
                                 which.row, which.name, which.layer, which.cols, reason),
                     "leave the model's shape and options as the checkpoint sets them, or give its "
                     "config.json for a timing run");
  }

  void select(const WeightRow& which) {
    const auto found = tensors_.find({which.name, which.layer});
    if (found == tensors_.end()) refuse(which, "the checkpoint has no such tensor");
    current_ = &*found;
    touched_.insert(&found->second.data);
  }

  void read_divisors(const WeightRow& which, float* values) const {
    if (which.row != 0 || which.cols != static_cast<std::int64_t>(rope_divisors_.size())) {
      refuse(which, fmt::format("the checkpoint has {} of them", rope_divisors_.size()));
    }
    std::copy(rope_divisors_.begin(), rope_divisors_.end(), values);
  }

  static void read_vector(const BoundTensor& tensor, float* values) {
    std::vector<float> stored(tensor.stored_channels);
    tensor.data.type->decode(tensor.data.bytes(), tensor.stored_channels, stored.data());
    for (std::int64_t channel = 0; channel < tensor.cols; ++channel) {
      values[channel] = stored[stored_channel(tensor, channel)];
      if (tensor.add_one) values[channel] += 1;
    }
  }

  void read_expert_row(const BoundTensor& tensor, std::int64_t row, float* values) {
    const std::int64_t rows_each = tensor.rows / static_cast<std::int64_t>(tensor.experts.size());
    const TensorData& data = tensor.experts[row / rows_each];
    const std::int64_t channel = stored_channel(tensor, row % rows_each);
    touched_.insert(&data);
    data.type->decode(data.bytes() + channel * data.type->bytes_of(tensor.cols), tensor.cols,
                      values);
  }

  void read_column(const BoundTensor& tensor, std::int64_t row, float* values) {
    const std::int64_t first_row = row - row % kBandRows;
    if (band_tensor_ != &tensor || band_first_row_ != first_row) gather_band(tensor, first_row);
    std::copy_n(band_.begin() + (row - first_row) * tensor.cols, tensor.cols, values);
  }

  void gather_band(const BoundTensor& tensor, std::int64_t first_row) {
    const TensorType& type = *tensor.data.type;
    const std::int64_t rows = std::min(kBandRows, tensor.rows - first_row);
    const std::int64_t pitch = type.bytes_of(tensor.stored_channels);
    const std::uint8_t* start =
        tensor.data.bytes() + type.bytes_of(tensor.first_channel + first_row);
    band_.resize(rows * tensor.cols);
    std::array<float, kBandRows> run{};
    for (std::int64_t col = 0; col < tensor.cols; ++col) {
      type.decode(start + col * pitch, rows, run.data());
      for (std::int64_t row = 0; row < rows; ++row) band_[row * tensor.cols + col] = run[row];
    }
    band_tensor_ = &tensor;
    band_first_row_ = first_row;
  }

  void release() {
    for (const TensorData* data : touched_)
      data->file->release_pages(data->offset, data->size_bytes);
    touched_ = {&current_->second.data};
    unreleased_bytes_ = 0;
  }

  const BoundTensors tensors_;
  const std::vector<float> rope_divisors_;
  const std::string source_;
  const BoundTensors::value_type* current_ = nullptr;

  std::vector<float> band_;
  const BoundTensor* band_tensor_ = nullptr;
  std::int64_t band_first_row_ = 0;

  std::set<const TensorData*> touched_;  // since the last release
  std::int64_t unreleased_bytes_ = 0;
};

}  // namespace

WeightSource read_rows(BoundTensors tensors, std::vector<float> rope_divisors, std::string source) {
  const auto reader =
      std::make_shared<RowReader>(std::move(tensors), std::move(rope_divisors), std::move(source));
  return [reader](const WeightRow& which, float* values) { reader->read(which, values); };
}

}  // namespace vp_npu
