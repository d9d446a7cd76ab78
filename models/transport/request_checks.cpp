#include "models/transport/request_checks.hpp"

namespace vp_npu {
namespace {

// More than any DRAM holds, and little enough that no count or time overflows.
constexpr double kMostTileBytes = 0x1p44;

double product(std::int64_t count, std::int64_t bytes) {
  return static_cast<double>(count) * static_cast<double>(bytes);
}

}  // namespace

bool is_malformed(const Shape& shape) {
  return (shape.run_bytes | shape.rows | shape.row_pitch | shape.planes | shape.plane_pitch) < 0 ||
         product(shape.rows, shape.run_bytes) * static_cast<double>(shape.planes) >
             kMostTileBytes ||
         extent_bytes(shape, shape.planes - 1) > kMostTileBytes;
}

double extent_bytes(const Shape& shape, std::int64_t last_plane) {
  return product(last_plane, shape.plane_pitch) + product(shape.rows - 1, shape.row_pitch) +
         static_cast<double>(shape.run_bytes);
}

tlm::tlm_response_status check_plain_access(const tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  // A width of 0 is a payload's default, and by common use means no streaming.
  const unsigned bytes = payload.get_data_length();
  const unsigned streaming_width = payload.get_streaming_width();
  if (bytes == 0 || (streaming_width != 0 && streaming_width < bytes)) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  return payload.get_data_ptr() == nullptr ? tlm::TLM_GENERIC_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE;
}

}  // namespace vp_npu
