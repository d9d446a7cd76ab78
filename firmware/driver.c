/* Opens the device, and loads, launches and awaits streams. */
#include "firmware/driver.h"

#include "firmware/access.h"
#include "firmware/registers.h"
#include "firmware/stream_format.h"

static bool is_named(const uint8_t* entry, const char* name) {
  for (; *entry == (uint8_t)*name; ++entry, ++name) {
    if (*name == 0) return true;
  }
  return false;
}

enum vp_npu_status vp_npu_open(struct vp_npu_device* device, const struct vp_npu_hooks* hooks) {
  *device = (struct vp_npu_device){.hooks = *hooks};
  if (read_register(device, VP_NPU_REG_ID) != VP_NPU_ID_VALUE) return VP_NPU_NO_DEVICE;
  device->cores = read_register(device, VP_NPU_REG_CORES);
  device->sram_bytes = read_register(device, VP_NPU_REG_SRAM_BYTES);
  device->dma_engines = read_register(device, VP_NPU_REG_DMA_ENGINES);
  write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_RESET | VP_NPU_CMD_UNLOAD_MODEL);
  write_register(device, VP_NPU_REG_BATCH_SIZE, 0);
  write_register(device, VP_NPU_REG_BATCH_IDX, 0);
  vp_npu_set_gpu_layers(device, 0);
  vp_npu_set_watchdog(device, 0);
  vp_npu_set_token_interrupts(device, true);
  return VP_NPU_OK;
}

void vp_npu_reset(const struct vp_npu_device* device) {
  write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
}

static bool fits(const struct vp_npu_device* device, const uint8_t* stream) {
  const uint32_t cache_bytes = vp_npu_read32(stream + VP_NPU_HEADER_WEIGHT_CACHE_BYTES);
  return vp_npu_read32(stream + VP_NPU_HEADER_CORES) <= device->cores &&
         vp_npu_read32(stream + VP_NPU_HEADER_SRAM_BYTES) <= device->sram_bytes &&
         vp_npu_read32(stream + VP_NPU_HEADER_DMA_ENGINES) <= device->dma_engines &&
         (cache_bytes == 0 || cache_bytes <= read_register(device, VP_NPU_REG_WEIGHT_CACHE_BYTES));
}

enum vp_npu_status vp_npu_find_entry(const struct vp_npu_device* device, const uint8_t* stream,
                                     size_t length, const char* entry, uint32_t* index) {
  if (vp_npu_check_stream(stream, length) != VP_NPU_STREAM_OK) return VP_NPU_BAD_STREAM;
  if (!fits(device, stream)) return VP_NPU_WRONG_HARDWARE;
  for (*index = 0; *index < vp_npu_read32(stream + VP_NPU_HEADER_ENTRIES); ++*index) {
    if (is_named(stream + vp_npu_entry_offset(stream, *index), entry)) return VP_NPU_OK;
  }
  return VP_NPU_NO_SUCH_ENTRY;
}

enum vp_npu_status vp_npu_load(struct vp_npu_device* device, const uint8_t* stream, size_t length,
                               uint64_t address, const char* entry,
                               struct vp_npu_program* program) {
  uint32_t index = 0;
  const enum vp_npu_status found = vp_npu_find_entry(device, stream, length, entry, &index);
  if (found != VP_NPU_OK) return found;

  const uint32_t status = read_register(device, VP_NPU_REG_STATUS);
  const bool is_first = !(status & VP_NPU_STATUS_MODEL_LOADED);
  if (is_first && (status & UNAVAILABLE)) return VP_NPU_BUSY;
  if (write_memory(device, address, stream, length) != VP_NPU_OK) return VP_NPU_MEMORY_ERROR;
  if (is_first) write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL);
  *program = (struct vp_npu_program){.address = address, .entry = index};
  return VP_NPU_OK;
}

enum vp_npu_status vp_npu_unload(struct vp_npu_device* device) {
  if (read_register(device, VP_NPU_REG_STATUS) & UNAVAILABLE) return VP_NPU_BUSY;
  write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_UNLOAD_MODEL);
  return VP_NPU_OK;
}

enum vp_npu_status vp_npu_launch(struct vp_npu_device* device, const struct vp_npu_program* program,
                                 uint64_t parameters) {
  if (device->hooks.before_launch != NULL) device->hooks.before_launch(device->hooks.context);
  const uint32_t status = read_register(device, VP_NPU_REG_STATUS);
  if (status & UNAVAILABLE) return VP_NPU_BUSY;
  if (!(status & VP_NPU_STATUS_MODEL_LOADED)) return VP_NPU_NO_MODEL;
  device->parameters = parameters;
  device->launched = *program;
  write_pair(device, VP_NPU_REG_STREAM_ADDR, VP_NPU_REG_STREAM_ADDR_HI, program->address);
  write_pair(device, VP_NPU_REG_PARAM_ADDR, VP_NPU_REG_PARAM_ADDR_HI, parameters);
  write_register(device, VP_NPU_REG_DOORBELL, program->entry);
  return VP_NPU_OK;
}

static enum vp_npu_status collect_fault(struct vp_npu_device* device) {
  device->fault_code = read_register(device, VP_NPU_REG_FAULT_CODE);
  device->fault_offset = read_register(device, VP_NPU_REG_FAULT_OFFSET);
  vp_npu_reset(device);
  return VP_NPU_FAULTED;
}

/* Takes tokens until the launch ends or calls, and returns STATUS. */
static uint32_t await_stop(struct vp_npu_device* device, vp_npu_token_handler on_token,
                           void* user) {
  for (;;) {
    const uint32_t status = read_register(device, VP_NPU_REG_STATUS);
    if (status & VP_NPU_STATUS_TOKEN_READY) {
      const uint32_t token = read_register(device, VP_NPU_REG_TOKEN);
      if (on_token != NULL) on_token(user, token);
    } else if ((status & VP_NPU_STATUS_CALLING) || !(status & VP_NPU_STATUS_BUSY)) {
      return status;
    } else if (!device->polls) {
      device->hooks.wait_for_interrupt(device->hooks.context);
    } else if (device->hooks.pause != NULL) {
      device->hooks.pause(device->hooks.context);
    }
  }
}

static enum vp_npu_status end_launch(struct vp_npu_device* device, uint32_t status) {
  write_register(device, VP_NPU_REG_IRQ_STATUS, VP_NPU_IRQ_ALL);
  if (status & VP_NPU_STATUS_FAULT) return collect_fault(device);
  return status & VP_NPU_STATUS_DONE ? VP_NPU_OK : VP_NPU_CANCELLED;
}

static enum vp_npu_status serve_call(const struct vp_npu_device* device) {
  const uint32_t service = read_register(device, VP_NPU_REG_CALL);
  const bool on_host = service == VP_NPU_CALL_HOST;
  struct vp_npu_device* helper = on_host ? device->host : device->gpu;
  const struct vp_npu_program program = {.address = on_host ? device->launched.host_address
                                                            : device->launched.gpu_address};
  if (helper == NULL || program.address == 0 || (!on_host && service != VP_NPU_CALL_GPU) ||
      vp_npu_launch(helper, &program, device->parameters) != VP_NPU_OK) {
    return on_host ? VP_NPU_NO_HOST_EXECUTOR : VP_NPU_NO_GPU;
  }
  if (end_launch(helper, await_stop(helper, NULL, NULL)) == VP_NPU_OK) return VP_NPU_OK;
  vp_npu_reset(helper);
  return on_host ? VP_NPU_HOST_FAULTED : VP_NPU_GPU_FAULTED;
}

enum vp_npu_status vp_npu_wait(struct vp_npu_device* device, vp_npu_token_handler on_token,
                               void* user) {
  for (;;) {
    const uint32_t status = await_stop(device, on_token, user);
    if (!(status & VP_NPU_STATUS_CALLING)) return end_launch(device, status);
    const enum vp_npu_status served = serve_call(device);
    if (served != VP_NPU_OK) {
      vp_npu_reset(device);
      return served;
    }
    write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_RESUME);
  }
}

bool vp_npu_take_token(const struct vp_npu_device* device, uint32_t* token) {
  if (read_register(device, VP_NPU_REG_TOKEN_COUNT) == 0) return false;
  *token = read_register(device, VP_NPU_REG_TOKEN);
  return true;
}
