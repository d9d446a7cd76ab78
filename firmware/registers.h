/* The NPU's registers: 32 bits each, at these offsets from its base. */
#ifndef VP_NPU_REGISTERS_H
#define VP_NPU_REGISTERS_H

#define VP_NPU_ID_VALUE 0x55504E56u /* "VNPU" */

/* X(name, offset, access, meaning). 0x2C to 0x3C are reserved by the specification. */
/* clang-format off */
#define VP_NPU_REGISTERS(X) \
  X(ID,             0x00, RO,  "reads \"VNPU\"") \
  X(CMD,            0x04, WO,  "bit 0 RESET: cancels a launch, and clears a fault, pending interrupts and the token FIFO") \
  X(STATUS,         0x08, RO,  "bit 0 BUSY, 1 DONE, 2 FAULT, 3 TOKEN_READY") \
  X(IRQ_ENABLE,     0x0C, RW,  "bit 0 DONE, 1 FAULT, 2 TOKEN_READY") \
  X(IRQ_STATUS,     0x10, W1C, "the same bits; TOKEN_READY stays set until the FIFO is empty") \
  X(STREAM_ADDR,    0x14, RW,  "the stream's address, low word") \
  X(STREAM_ADDR_HI, 0x18, RW,  "high word") \
  X(PARAM_ADDR,     0x1C, RW,  "the parameter block's address, low word") \
  X(PARAM_ADDR_HI,  0x20, RW,  "high word") \
  X(DOORBELL,       0x24, WO,  "launches the entry point with this index; ignored while busy or faulted") \
  X(TOKEN,          0x28, RO,  "takes the oldest token from the FIFO; 0 if it is empty") \
  X(FAULT_CODE,     0x40, RO,  "why the device stopped") \
  X(FAULT_OFFSET,   0x44, RO,  "the faulting instruction's offset in its stream") \
  X(CORES,          0x48, RO,  "cores") \
  X(SRAM_BYTES,     0x4C, RO,  "SRAM per core") \
  X(DMA_ENGINES,    0x50, RO,  "DMA engines per core") \
  X(WEIGHT_CACHE_BYTES, 0x54, RO, "the weight cache's size")
/* clang-format on */

#define VP_NPU_REGISTER_OFFSET(name, offset, access, meaning) VP_NPU_REG_##name = (offset),
enum { VP_NPU_REGISTERS(VP_NPU_REGISTER_OFFSET) VP_NPU_REGISTER_SPACE_BYTES = 0x1000 };

enum { VP_NPU_CMD_RESET = 1 << 0 };

enum {
  VP_NPU_STATUS_BUSY = 1 << 0,
  VP_NPU_STATUS_DONE = 1 << 1,
  VP_NPU_STATUS_FAULT = 1 << 2,
  VP_NPU_STATUS_TOKEN_READY = 1 << 3
};

enum {
  VP_NPU_IRQ_DONE = 1 << 0,
  VP_NPU_IRQ_FAULT = 1 << 1,
  VP_NPU_IRQ_TOKEN_READY = 1 << 2,
  VP_NPU_IRQ_ALL = (1 << 3) - 1
};

enum vp_npu_fault {
  VP_NPU_FAULT_NONE,
  VP_NPU_FAULT_BAD_STREAM,  /* its header, or the hardware that it needs */
  VP_NPU_FAULT_BAD_COMMAND, /* an opcode, a field or the nesting of loops */
  VP_NPU_FAULT_OUT_OF_RANGE,
  VP_NPU_FAULT_MEMORY_ERROR,
  VP_NPU_FAULT_DEADLOCK
};

#endif
