#include "firmware/stream_format.h"

uint32_t vp_npu_stream_checksum(const uint8_t* stream, size_t length) {
  uint32_t crc = 0xFFFFFFFFu;
  for (size_t i = VP_NPU_HEADER_CHECKSUM + 4; i < length; ++i) {
    crc ^= stream[i];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1u ? 0xEDB88320u : 0u);
  }
  return ~crc;
}

static uint64_t entry_bytes(const uint8_t* stream) {
  return VP_NPU_ENTRY_NAME_BYTES +
         (uint64_t)vp_npu_read32(stream + VP_NPU_HEADER_CORES) * VP_NPU_SECTION_BYTES;
}

size_t vp_npu_entry_offset(const uint8_t* stream, uint32_t entry) {
  return (size_t)(VP_NPU_HEADER_BYTES + entry * entry_bytes(stream));
}

static enum vp_npu_stream_problem check_identity(const uint8_t* stream, size_t available) {
  if (available < 4 || vp_npu_read32(stream + VP_NPU_HEADER_MAGIC) != VP_NPU_STREAM_MAGIC) {
    return VP_NPU_STREAM_NOT_A_STREAM;
  }
  if (available < VP_NPU_HEADER_BYTES) return VP_NPU_STREAM_WRONG_LENGTH;
  if (vp_npu_read32(stream + VP_NPU_HEADER_VERSION) != VP_NPU_STREAM_VERSION) {
    return VP_NPU_STREAM_OTHER_VERSION;
  }
  return VP_NPU_STREAM_OK;
}

enum vp_npu_stream_problem vp_npu_check_tables(const uint8_t* stream, size_t available) {
  const enum vp_npu_stream_problem problem = check_identity(stream, available);
  if (problem != VP_NPU_STREAM_OK) return problem;

  const uint32_t length = vp_npu_read32(stream + VP_NPU_HEADER_LENGTH);
  const uint32_t cores = vp_npu_read32(stream + VP_NPU_HEADER_CORES);
  const uint32_t entries = vp_npu_read32(stream + VP_NPU_HEADER_ENTRIES);
  const uint32_t names = vp_npu_read32(stream + VP_NPU_HEADER_NAMES_OFFSET);
  const uint32_t code = vp_npu_read32(stream + VP_NPU_HEADER_CODE_OFFSET);
  if (length > VP_NPU_STREAM_MAX_BYTES || code > length || code > available || names > code ||
      cores == 0 || cores > VP_NPU_STREAM_MAX_CORES ||
      VP_NPU_HEADER_BYTES + entries * entry_bytes(stream) > names ||
      (names < code && stream[code - 1] != 0)) {
    return VP_NPU_STREAM_BAD_TABLES;
  }
  uint64_t end = code; /* sections come in order, and do not overlap */
  for (uint32_t entry = 0; entry < entries; ++entry) {
    const uint8_t* section = stream + vp_npu_entry_offset(stream, entry) + VP_NPU_ENTRY_NAME_BYTES;
    if (section[-1] != 0) return VP_NPU_STREAM_BAD_TABLES; /* the name's end */
    for (uint32_t core = 0; core < cores; ++core, section += VP_NPU_SECTION_BYTES) {
      const uint64_t start = vp_npu_read32(section);
      if (start < end) return VP_NPU_STREAM_BAD_TABLES;
      end = start + vp_npu_read32(section + 4);
      if (end > length) return VP_NPU_STREAM_BAD_TABLES;
    }
  }
  return VP_NPU_STREAM_OK;
}

enum vp_npu_stream_problem vp_npu_check_stream(const uint8_t* stream, size_t length) {
  const enum vp_npu_stream_problem problem = check_identity(stream, length);
  if (problem != VP_NPU_STREAM_OK) return problem;
  if (vp_npu_read32(stream + VP_NPU_HEADER_LENGTH) != length) return VP_NPU_STREAM_WRONG_LENGTH;
  if (vp_npu_read32(stream + VP_NPU_HEADER_CHECKSUM) != vp_npu_stream_checksum(stream, length)) {
    return VP_NPU_STREAM_WRONG_CHECKSUM;
  }
  return vp_npu_check_tables(stream, length);
}

const char* vp_npu_stream_problem_text(enum vp_npu_stream_problem problem) {
  switch (problem) {
    case VP_NPU_STREAM_OK:
      return "the stream is sound";
    case VP_NPU_STREAM_NOT_A_STREAM:
      return "this is not a command stream: it does not start with \"VPNS\"";
    case VP_NPU_STREAM_OTHER_VERSION:
      return "the stream has a format version that this build does not know";
    case VP_NPU_STREAM_WRONG_LENGTH:
      return "the stream is damaged: its length is not the one in its header";
    case VP_NPU_STREAM_WRONG_CHECKSUM:
      return "the stream is damaged: its checksum does not match its contents";
    default:
      return "the stream is damaged: its entry points or names lie outside it";
  }
}
