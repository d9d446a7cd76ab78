/* What the registers keep between launches. */
#include "firmware/access.h"
#include "firmware/registers.h"

void vp_npu_set_token_interrupts(struct vp_npu_device* device, bool enabled) {
  device->polls = !enabled;
  write_register(device, VP_NPU_REG_IRQ_ENABLE,
                 enabled ? VP_NPU_IRQ_ALL : VP_NPU_IRQ_ALL - VP_NPU_IRQ_TOKEN_READY);
}

void vp_npu_set_gpu_layers(const struct vp_npu_device* device, uint32_t layers) {
  write_register(device, VP_NPU_REG_GPU_LAYERS, layers < UINT16_MAX ? layers : UINT16_MAX);
}

void vp_npu_set_watchdog(const struct vp_npu_device* device, uint32_t microseconds) {
  write_register(device, VP_NPU_REG_WATCHDOG, microseconds);
}

enum vp_npu_status vp_npu_set_cache(struct vp_npu_device* device,
                                    const struct vp_npu_cache* cache) {
  const uint32_t status = read_register(device, VP_NPU_REG_STATUS);
  if (status & UNAVAILABLE) return VP_NPU_BUSY;
  if (!(status & VP_NPU_STATUS_MODEL_LOADED)) return VP_NPU_NO_MODEL;
  if (cache->in_sram && cache->bytes > device->sram_bytes) return VP_NPU_WRONG_HARDWARE;
  write_pair(device, VP_NPU_REG_KV_CACHE_ADDR, VP_NPU_REG_KV_CACHE_ADDR_HI, cache->address);
  write_pair(device, VP_NPU_REG_KV_CACHE_SIZE, VP_NPU_REG_KV_CACHE_SIZE_HI, cache->bytes);
  write_register(device, VP_NPU_REG_CMD,
                 VP_NPU_CMD_ALLOC_KVCACHE | (cache->in_sram ? VP_NPU_CMD_KV_IN_SRAM : 0));
  return VP_NPU_OK;
}

void vp_npu_get_cache(const struct vp_npu_device* device, struct vp_npu_cache* cache) {
  const uint32_t status = read_register(device, VP_NPU_REG_STATUS);
  *cache = (struct vp_npu_cache){.in_sram = (status & VP_NPU_STATUS_KV_IN_SRAM) != 0};
  if (!(status & VP_NPU_STATUS_KV_CACHED)) return;
  cache->address = read_pair(device, VP_NPU_REG_KV_CACHE_ADDR, VP_NPU_REG_KV_CACHE_ADDR_HI);
  cache->bytes = read_pair(device, VP_NPU_REG_KV_CACHE_SIZE, VP_NPU_REG_KV_CACHE_SIZE_HI);
}

uint64_t vp_npu_read_counter(const struct vp_npu_device* device, uint32_t offset) {
  return read_pair(device, offset, offset + 4);
}
