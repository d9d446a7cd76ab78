// A model in device memory, and its conversation. All of it runs as firmware.
#pragma once

#include "platform/runtime/device/board.hpp"
#include "platform/runtime/device/model_source.hpp"
#include "platform/runtime/device/resident_adapters.hpp"

namespace vp_npu {

// The turns so far. If the cache is lost, the next turn prefills them again.
struct Conversation {
  TokenIds tokens;
  std::uint32_t cached = 0;
  bool met_stop_token = false;
  vp_npu_adapter cached_with{};
};

class ResidentModel {
 public:
  // Only takes memory. Null if there is no room.
  static std::unique_ptr<ResidentModel> place(const OpenedModel& model, Board& board);
  static std::int64_t bytes_of(const OpenedModel& model);

  // The device keeps its old model unless all weights and streams could be written.
  void load();

  // Throws InputError if there is no room for a cache of its own.
  void start_conversation(bool prefers_sram);
  void end_conversation();
  // Before work that overwrites a cache in SRAM, or moves layers to or from it.
  void disturb_sram();

  const OpenedModel& opened() const { return opened_; }
  const vp_npu_model& for_driver() const { return model_; }
  std::optional<Conversation> conversation;
  ResidentAdapters adapters;

  ResidentModel(OpenedModel model, Board& board)
      : adapters(board), opened_(std::move(model)), board_(board) {}

 private:
  void load_program();
  void prepare_cache(Address address, std::int64_t bytes);
  DeviceMemory::Block allocate(std::int64_t bytes, const char* what);

  OpenedModel opened_;
  Board& board_;
  // The program is all of the context but its weights. A batch leaves the conversation's cache
  // alone.
  DeviceMemory::Block weights_, program_, cache_;
  vp_npu_model model_{};
  bool was_compiled_for_sram_ = false;  // because a conversation asked
};

}  // namespace vp_npu
