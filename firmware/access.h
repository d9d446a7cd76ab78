/* How the driver's own files use the hooks. */
#ifndef VP_NPU_ACCESS_H
#define VP_NPU_ACCESS_H

#include "firmware/driver.h"
#include "firmware/registers.h"

/* With either bit of STATUS, the device takes no launch, model or cache. */
enum { UNAVAILABLE = VP_NPU_STATUS_BUSY | VP_NPU_STATUS_FAULT };

static inline uint32_t read_register(const struct vp_npu_device* device, uint32_t offset) {
  return device->hooks.read_register(device->hooks.context, offset);
}

static inline void write_register(const struct vp_npu_device* device, uint32_t offset,
                                  uint32_t value) {
  device->hooks.write_register(device->hooks.context, offset, value);
}

/* The low word is read first, which holds a counter's high word still. */
static inline uint64_t read_pair(const struct vp_npu_device* device, uint32_t low, uint32_t high) {
  const uint64_t first = read_register(device, low);
  return first | (uint64_t)read_register(device, high) << 32;
}

static inline void write_pair(const struct vp_npu_device* device, uint32_t low, uint32_t high,
                              uint64_t value) {
  write_register(device, low, (uint32_t)value);
  write_register(device, high, (uint32_t)(value >> 32));
}

static inline enum vp_npu_status write_memory(const struct vp_npu_device* device, uint64_t address,
                                              const uint8_t* bytes, size_t length) {
  const bool written = device->hooks.write_memory(device->hooks.context, address, bytes, length);
  return written ? VP_NPU_OK : VP_NPU_MEMORY_ERROR;
}

#endif
