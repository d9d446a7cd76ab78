#ifndef VP_NPU_LITTLE_ENDIAN_H
#define VP_NPU_LITTLE_ENDIAN_H

#include <stdint.h>

static inline uint32_t vp_npu_read32(const uint8_t* bytes) {
  return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
         (uint32_t)bytes[3] << 24;
}

static inline void vp_npu_write32(uint8_t* bytes, uint32_t value) {
  for (int i = 0; i < 4; ++i) bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline uint64_t vp_npu_read64(const uint8_t* bytes) {
  return vp_npu_read32(bytes) | (uint64_t)vp_npu_read32(bytes + 4) << 32;
}

static inline void vp_npu_write64(uint8_t* bytes, uint64_t value) {
  vp_npu_write32(bytes, (uint32_t)value);
  vp_npu_write32(bytes + 4, (uint32_t)(value >> 32));
}

#endif
