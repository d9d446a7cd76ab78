#include "firmware/driver.h"

#include "firmware/parameter_block.h"
#include "firmware/registers.h"
#include "firmware/stream_format.h"

static uint32_t read_register(const struct vp_npu_device* device, uint32_t offset) {
  return device->hooks.read_register(device->hooks.context, offset);
}

static void write_register(const struct vp_npu_device* device, uint32_t offset, uint32_t value) {
  device->hooks.write_register(device->hooks.context, offset, value);
}

static void write_address(const struct vp_npu_device* device, uint32_t offset, uint64_t address) {
  write_register(device, offset, (uint32_t)address);
  write_register(device, offset + 4, (uint32_t)(address >> 32));
}

static enum vp_npu_status write_memory(const struct vp_npu_device* device, uint64_t address,
                                       const uint8_t* bytes, size_t length) {
  const bool written = device->hooks.write_memory(device->hooks.context, address, bytes, length);
  return written ? VP_NPU_OK : VP_NPU_MEMORY_ERROR;
}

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
  write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
  write_register(device, VP_NPU_REG_IRQ_ENABLE, VP_NPU_IRQ_ALL);
  return VP_NPU_OK;
}

enum vp_npu_status vp_npu_load(struct vp_npu_device* device, const uint8_t* stream, size_t length,
                               uint64_t address, const char* entry,
                               struct vp_npu_program* program) {
  if (vp_npu_check_stream(stream, length) != VP_NPU_STREAM_OK) return VP_NPU_BAD_STREAM;
  const uint32_t cache_bytes = vp_npu_read32(stream + VP_NPU_HEADER_WEIGHT_CACHE_BYTES);
  if (vp_npu_read32(stream + VP_NPU_HEADER_CORES) > device->cores ||
      vp_npu_read32(stream + VP_NPU_HEADER_SRAM_BYTES) > device->sram_bytes ||
      vp_npu_read32(stream + VP_NPU_HEADER_DMA_ENGINES) > device->dma_engines ||
      (cache_bytes != 0 && cache_bytes > read_register(device, VP_NPU_REG_WEIGHT_CACHE_BYTES))) {
    return VP_NPU_WRONG_HARDWARE;
  }
  for (uint32_t index = 0; index < vp_npu_read32(stream + VP_NPU_HEADER_ENTRIES); ++index) {
    if (is_named(stream + vp_npu_entry_offset(stream, index), entry)) {
      *program = (struct vp_npu_program){address, index};
      return write_memory(device, address, stream, length);
    }
  }
  return VP_NPU_NO_SUCH_ENTRY;
}

static uint32_t bits_of(float value) {
  const union {
    float value;
    uint32_t bits;
  } both = {value};
  return both.bits;
}

void vp_npu_encode_request(const struct vp_npu_request* request, uint8_t* block) {
  for (size_t i = 0; i < VP_NPU_PARAM_BYTES; ++i) block[i] = 0;
  vp_npu_write64(block + VP_NPU_PARAM_WEIGHTS, request->weights);
  vp_npu_write64(block + VP_NPU_PARAM_ACTIVATIONS, request->activations);
  vp_npu_write32(block + VP_NPU_PARAM_FIRST_LAYER, request->first_layer);
  vp_npu_write32(block + VP_NPU_PARAM_LAYERS, request->layers);
  vp_npu_write32(block + VP_NPU_PARAM_STEPS, request->steps);
  vp_npu_write32(block + VP_NPU_PARAM_INVERSE_TEMPERATURE, bits_of(request->inverse_temperature));
  vp_npu_write32(block + VP_NPU_PARAM_TOP_P, bits_of(request->top_p));
  vp_npu_write32(block + VP_NPU_PARAM_SEED, request->seed);
  vp_npu_write32(block + VP_NPU_PARAM_SEQUENCE_INDEX, request->sequence);
  size_t stops = 0;
  for (; stops < request->stop_count && stops < VP_NPU_MAX_STOP_TOKENS; ++stops) {
    vp_npu_write32(block + VP_NPU_PARAM_STOP_TOKENS + 4 * stops, request->stop_tokens[stops]);
  }
  vp_npu_write32(block + VP_NPU_PARAM_STOP_COUNT, (uint32_t)stops);
  uint8_t* sequence = block + VP_NPU_PARAM_SEQUENCE;
  vp_npu_write64(sequence + VP_NPU_SEQUENCE_KV_CACHE, request->kv_cache);
  vp_npu_write64(sequence + VP_NPU_SEQUENCE_PROMPT, request->prompt);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_LENGTH, request->prompt_tokens);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_POSITION, request->position);
}

enum vp_npu_status vp_npu_prepare(struct vp_npu_device* device, uint64_t parameters,
                                  const struct vp_npu_request* request, const uint32_t* prompt) {
  uint8_t bytes[VP_NPU_PARAM_BYTES];
  vp_npu_encode_request(request, bytes);
  enum vp_npu_status status = write_memory(device, parameters, bytes, VP_NPU_PARAM_SEQUENCE);
  if (status != VP_NPU_OK) return status;
  const uint64_t record =
      VP_NPU_PARAM_SEQUENCE + (uint64_t)request->sequence * VP_NPU_SEQUENCE_BYTES;
  status = write_memory(device, parameters + record, bytes + VP_NPU_PARAM_SEQUENCE,
                        VP_NPU_SEQUENCE_BYTES);

  for (size_t done = 0; done < request->prompt_tokens && status == VP_NPU_OK;) {
    const uint64_t address = request->prompt + 4 * (uint64_t)done;
    size_t length = 0;
    for (; done < request->prompt_tokens && length < sizeof bytes; length += 4) {
      vp_npu_write32(bytes + length, prompt[done++]);
    }
    status = write_memory(device, address, bytes, length);
  }
  return status;
}

enum vp_npu_status vp_npu_launch(struct vp_npu_device* device, const struct vp_npu_program* program,
                                 uint64_t parameters) {
  if (read_register(device, VP_NPU_REG_STATUS) & (VP_NPU_STATUS_BUSY | VP_NPU_STATUS_FAULT)) {
    return VP_NPU_BUSY;
  }
  write_address(device, VP_NPU_REG_STREAM_ADDR, program->address);
  write_address(device, VP_NPU_REG_PARAM_ADDR, parameters);
  write_register(device, VP_NPU_REG_DOORBELL, program->entry);
  return VP_NPU_OK;
}

enum vp_npu_status vp_npu_wait(struct vp_npu_device* device, vp_npu_token_handler on_token,
                               void* user) {
  uint32_t status = read_register(device, VP_NPU_REG_STATUS);
  for (; status & (VP_NPU_STATUS_BUSY | VP_NPU_STATUS_TOKEN_READY);
       status = read_register(device, VP_NPU_REG_STATUS)) {
    if (status & VP_NPU_STATUS_TOKEN_READY) {
      const uint32_t token = read_register(device, VP_NPU_REG_TOKEN);
      if (on_token != NULL) on_token(user, token);
    } else {
      device->hooks.wait_for_interrupt(device->hooks.context);
    }
  }
  write_register(device, VP_NPU_REG_IRQ_STATUS, VP_NPU_IRQ_ALL);
  if (status & VP_NPU_STATUS_DONE) return VP_NPU_OK;
  if (!(status & VP_NPU_STATUS_FAULT)) return VP_NPU_CANCELLED;

  device->fault_code = read_register(device, VP_NPU_REG_FAULT_CODE);
  device->fault_offset = read_register(device, VP_NPU_REG_FAULT_OFFSET);
  write_register(device, VP_NPU_REG_CMD, VP_NPU_CMD_RESET);
  return VP_NPU_FAULTED;
}
