/* The NPU's registers: 32 bits each, at these offsets from its base. The model, the driver and the
 * manual's tables all follow from these lists. */
#ifndef VP_NPU_REGISTERS_H
#define VP_NPU_REGISTERS_H

#define VP_NPU_ID_VALUE 0x55504E56u /* "VNPU" */

/* X(name, offset, access, reset value, writable bits, meaning). HW is read-only, and has its value
 * from the hardware description. */
/* clang-format off */
#define VP_NPU_REGISTERS(X) \
  X(ID,                 0x00, RO,  0x55504E56, 0x0,        "reads \"VNPU\"") \
  X(CMD,                0x04, WO,  0x0,        0x7F,       "each bit that is written as 1 is a command") \
  X(STATUS,             0x08, RO,  0x0,        0x0,        "what the device is doing") \
  X(IRQ_ENABLE,         0x0C, RW,  0x0,        0xF,        "the causes that raise the interrupt line") \
  X(IRQ_STATUS,         0x10, W1C, 0x0,        0x3,        "the causes that are pending") \
  X(STREAM_ADDR,        0x14, RW,  0x0,        0xFFFFFFFF, "the stream's address") \
  X(STREAM_ADDR_HI,     0x18, RW,  0x0,        0xFFFFFFFF, "its high word") \
  X(PARAM_ADDR,         0x1C, RW,  0x0,        0xFFFFFFFF, "the parameter block's address") \
  X(PARAM_ADDR_HI,      0x20, RW,  0x0,        0xFFFFFFFF, "its high word") \
  X(DOORBELL,           0x24, WO,  0x0,        0xFFFFFFFF, "launches the entry point with this index") \
  X(TOKEN,              0x28, RO,  0x0,        0x0,        "takes the oldest token from the FIFO; 0 if it is empty") \
  X(GPU_LAYERS,         0x2C, RW,  0x0,        0xFFFF,     "how many of the last layers a launch hands to the GPU") \
  X(KV_CACHE_ADDR,      0x30, RW,  0x0,        0xFFFFFFFF, "the KV cache's system address, or its offset in core 0's SRAM") \
  X(KV_CACHE_SIZE,      0x34, RW,  0x0,        0xFFFFFFFF, "its bytes") \
  X(BATCH_SIZE,         0x38, RW,  0x0,        0xFFFFFFFF, "requests in the host's queue") \
  X(BATCH_IDX,          0x3C, RW,  0x0,        0xFFFFFFFF, "the request that a launch starts with; after a read of TOKEN, that token's request") \
  X(FAULT_CODE,         0x40, RO,  0x0,        0x0,        "why the device stopped") \
  X(FAULT_OFFSET,       0x44, RO,  0x0,        0x0,        "the faulting instruction's offset in its stream") \
  X(CORES,              0x48, HW,  0x0,        0x0,        "cores") \
  X(SRAM_BYTES,         0x4C, HW,  0x0,        0x0,        "SRAM per core") \
  X(DMA_ENGINES,        0x50, HW,  0x0,        0x0,        "DMA engines per core") \
  X(WEIGHT_CACHE_BYTES, 0x54, HW,  0x0,        0x0,        "the weight cache's size") \
  X(KV_CACHE_ADDR_HI,   0x58, RW,  0x0,        0xFFFFFFFF, "the high word of KV_CACHE_ADDR") \
  X(KV_CACHE_SIZE_HI,   0x5C, RW,  0x0,        0xFFFFFFFF, "the high word of KV_CACHE_SIZE") \
  X(WATCHDOG,           0x60, RW,  0x0,        0xFFFFFFFF, "microseconds that a launch may work without a token or a call; 0 for no limit") \
  X(CALL,               0x64, RO,  0x0,        0x0,        "while CALLING, the service that the stream asks for") \
  X(TOKEN_COUNT,        0x68, RO,  0x0,        0x0,        "tokens in the FIFO") \
  X(CYCLES,             0x80, RO,  0x0,        0x0,        "counts the cycles for which the device was busy") \
  X(CYCLES_HI,          0x84, RO,  0x0,        0x0,        "its high word") \
  X(COMMANDS,           0x88, RO,  0x0,        0x0,        "counts the commands that engines finished") \
  X(COMMANDS_HI,        0x8C, RO,  0x0,        0x0,        "its high word") \
  X(MACS,               0x90, RO,  0x0,        0x0,        "counts useful multiply-accumulates") \
  X(MACS_HI,            0x94, RO,  0x0,        0x0,        "its high word") \
  X(MAC_CYCLES,         0x98, RO,  0x0,        0x0,        "counts the cycles for which MAC arrays worked, over all cores") \
  X(MAC_CYCLES_HI,      0x9C, RO,  0x0,        0x0,        "its high word") \
  X(READ_BYTES,         0xA0, RO,  0x0,        0x0,        "counts the bytes that DMA read from system memory") \
  X(READ_BYTES_HI,      0xA4, RO,  0x0,        0x0,        "its high word") \
  X(WRITE_BYTES,        0xA8, RO,  0x0,        0x0,        "counts the bytes that DMA wrote to system memory") \
  X(WRITE_BYTES_HI,     0xAC, RO,  0x0,        0x0,        "its high word") \
  X(TOKENS,             0xB0, RO,  0x0,        0x0,        "counts the tokens that entered the FIFO") \
  X(TOKENS_HI,          0xB4, RO,  0x0,        0x0,        "its high word")

/* X(register, name, bit, meaning). IRQ stands for both IRQ_ENABLE and IRQ_STATUS. */
#define VP_NPU_REGISTER_BITS(X) \
  X(CMD,    RESET,          0, "cancels a launch, and clears a fault, pending interrupts and the token FIFO") \
  X(CMD,    LOAD_MODEL,     1, "says that a model is in memory, which allows launches") \
  X(CMD,    CLEAR_COUNTERS, 2, "sets the counters to 0") \
  X(CMD,    RESUME,         3, "ends a call; without one it does nothing") \
  X(CMD,    UNLOAD_MODEL,   4, "frees the KV cache, clears the stream's and the parameters' addresses, and forbids launches") \
  X(CMD,    ALLOC_KVCACHE,  5, "makes KV_CACHE_SIZE bytes at KV_CACHE_ADDR the persistent cache; a size of 0 frees it") \
  X(CMD,    KV_IN_SRAM,     6, "with ALLOC_KVCACHE: takes the bytes from the top of the SRAM, and sets KV_CACHE_ADDR") \
  X(STATUS, BUSY,           0, "from the doorbell to the launch's end") \
  X(STATUS, DONE,           1, "the last launch ended well") \
  X(STATUS, FAULT,          2, "until RESET; the doorbell and the commands for a model or a cache are ignored") \
  X(STATUS, TOKEN_READY,    3, "the FIFO is not empty") \
  X(STATUS, MODEL_LOADED,   4, "from LOAD_MODEL to UNLOAD_MODEL") \
  X(STATUS, KV_CACHED,      5, "a KV cache is allocated") \
  X(STATUS, GPU_ACTIVE,     6, "a model is loaded, and GPU_LAYERS is not 0") \
  X(STATUS, KV_IN_SRAM,     7, "the cache is in SRAM") \
  X(STATUS, CALLING,        8, "the stream waits for RESUME") \
  X(IRQ,    DONE,           0, "every section reached END; writing 1 clears it") \
  X(IRQ,    FAULT,          1, "the device faulted; writing 1 clears it") \
  X(IRQ,    TOKEN_READY,    2, "pending until the FIFO is empty") \
  X(IRQ,    CALL,           3, "pending until RESUME")

/* X(name, code, cause) */
#define VP_NPU_FAULTS(X) \
  X(NONE,         0, "There is no fault.") \
  X(BAD_STREAM,   1, "A damaged header, an unknown entry point, or a stream that needs more hardware than there is, or than the KV cache leaves.") \
  X(BAD_COMMAND,  2, "An unknown opcode, engine or operator, a senseless field, broken loop nesting, or a section without END.") \
  X(OUT_OF_RANGE, 3, "An on-chip address or a gather's index is out of range.") \
  X(MEMORY_ERROR, 4, "System memory refused an access.") \
  X(DEADLOCK,     5, "Every core that has not ended waits for a semaphore. The offset is the oldest one's.") \
  X(WATCHDOG,     6, "The launch worked for longer than WATCHDOG allows.") \
  X(BUSY,         7, "The doorbell, LOAD_MODEL, UNLOAD_MODEL or ALLOC_KVCACHE came during a launch.") \
  X(NO_MODEL,     8, "The doorbell or ALLOC_KVCACHE came without a model.") \
  X(BAD_REGISTER, 9, "The cache is larger than the SRAM, or the doorbell came with BATCH_IDX beyond a BATCH_SIZE that is not 0.")
/* clang-format on */

#define VP_NPU_REGISTER_OFFSET(name, offset, access, reset, bits, meaning) \
  VP_NPU_REG_##name = (offset),
enum { VP_NPU_REGISTERS(VP_NPU_REGISTER_OFFSET) VP_NPU_REGISTER_SPACE_BYTES = 0x1000 };

#define VP_NPU_REGISTER_BIT(owner, name, bit, meaning) VP_NPU_##owner##_##name = 1 << (bit),
enum { VP_NPU_REGISTER_BITS(VP_NPU_REGISTER_BIT) VP_NPU_IRQ_ALL = 0xF };

#define VP_NPU_FAULT_CODE(name, code, cause) VP_NPU_FAULT_##name = (code),
enum vp_npu_fault { VP_NPU_FAULTS(VP_NPU_FAULT_CODE) };

enum {
  VP_NPU_TOKEN_FIFO_DEPTH = 16,
  VP_NPU_TOKEN_BITS = 24, /* of a word in the FIFO; its sequence is in the rest */
  VP_NPU_CALL_GPU = 1,    /* run the GPU's stream on the parameter block */
  VP_NPU_CALL_HOST = 2    /* likewise the stream of the host's CPU */
};

#endif
