/* The layout of a command stream file. All integers are little-endian. */
#ifndef VP_NPU_STREAM_FORMAT_H
#define VP_NPU_STREAM_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include "firmware/little_endian.h"

#ifdef __cplusplus
extern "C" {
#endif

#define VP_NPU_STREAM_MAGIC 0x534E5056u /* "VPNS" */
#define VP_NPU_STREAM_VERSION 1u
#define VP_NPU_STREAM_MAX_BYTES (16u << 20)
#define VP_NPU_STREAM_MAX_CORES 255u

/* Byte offsets of the header's 32-bit words. */
enum {
  VP_NPU_HEADER_MAGIC = 0,
  VP_NPU_HEADER_VERSION = 4,
  VP_NPU_HEADER_LENGTH = 8,    /* of the whole file */
  VP_NPU_HEADER_CHECKSUM = 12, /* CRC-32 of everything after this word */
  VP_NPU_HEADER_CORES = 16,    /* these three: the least hardware that runs it correctly */
  VP_NPU_HEADER_SRAM_BYTES = 20,
  VP_NPU_HEADER_DMA_ENGINES = 24,
  VP_NPU_HEADER_ENTRIES = 28,
  VP_NPU_HEADER_NAMES_OFFSET = 32,       /* operator names by id, each ending in a zero byte */
  VP_NPU_HEADER_CODE_OFFSET = 36,        /* the end of the names, and the start of the sections */
  VP_NPU_HEADER_WEIGHT_CACHE_BYTES = 40, /* the least that it needs */
  VP_NPU_HEADER_BYTES = 48               /* the entry points follow */
};

/* An entry point is a zero-padded name, then for each core its section's offset and length. */
enum { VP_NPU_ENTRY_NAME_BYTES = 24, VP_NPU_SECTION_BYTES = 8 };

enum vp_npu_stream_problem {
  VP_NPU_STREAM_OK,
  VP_NPU_STREAM_NOT_A_STREAM,
  VP_NPU_STREAM_OTHER_VERSION,
  VP_NPU_STREAM_WRONG_LENGTH,
  VP_NPU_STREAM_WRONG_CHECKSUM,
  VP_NPU_STREAM_BAD_TABLES
};

/* What belongs in the checksum word of a stream of at least VP_NPU_HEADER_BYTES. */
uint32_t vp_npu_stream_checksum(const uint8_t* stream, size_t length);

/* Where entry point `entry` starts. */
size_t vp_npu_entry_offset(const uint8_t* stream, uint32_t entry);

/* Checks what precedes the code; `available` bytes of the stream are at hand. */
enum vp_npu_stream_problem vp_npu_check_tables(const uint8_t* stream, size_t available);

/* Checks a whole file. */
enum vp_npu_stream_problem vp_npu_check_stream(const uint8_t* stream, size_t length);

const char* vp_npu_stream_problem_text(enum vp_npu_stream_problem problem);

#ifdef __cplusplus
}
#endif

#endif
