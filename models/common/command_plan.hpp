// What an engine works out from a command's fields alone. Loops issue the same few commands again
// and again, so it remembers that.
#pragma once

#include <cstddef>
#include <cstring>

#include "models/arch/isa/footprint.hpp"
#include "models/arch/memo.hpp"
#include "models/common/command_extension.hpp"
#include "models/common/sram_claim.hpp"

namespace vp_npu {

struct CommandPlan {
  Work work;  // but for the SRAM's part
  SramDemand demand;
  Footprint footprint;  // empty if the command does nothing
};

template <class Fields>
class CommandPlans {
 public:
  struct Entry : CommandPlan {
    Opcode opcode{};                           // none, until the plan is complete
    std::uint64_t serial = Kinship::kUnknown;  // of the last command that it served
    Entry* successor = this;                   // the one that served the command after that
    Fields fields;
  };

  // Unless this is called, each command is planned anew.
  void remember() { remembers_ = true; }

  // Gives the command's fields with their plan, until the next call. `free_field` is the offsetof
  // one on which no plan depends. `make_plan(fields, plan)` may throw.
  template <class MakePlan>
  Entry& find(const CommandExtension& request, std::size_t free_field, MakePlan&& make_plan) {
    const Command& command = *request.command;
    const std::size_t free_index = free_field / sizeof(std::int64_t);
    const std::uint64_t telling =
        request.kinship.variable_fields & kAllFields & ~(std::uint64_t{1} << free_index);
    Entry* entry = last_->successor;
    if (!serves_kin(*entry, request, telling)) {
      entry = last_->successor = &look_up(request, telling, free_index, make_plan);
    }
    last_ = entry;
    std::memcpy(reinterpret_cast<unsigned char*>(&entry->fields) + free_field,
                &command.fields[free_index], sizeof(std::int64_t));
    return *entry;
  }

 private:
  static constexpr std::uint64_t kAllFields =
      (std::uint64_t{1} << sizeof(Fields) / sizeof(std::int64_t)) - 1;

  // `fields` has a bit for each, like `telling` above.
  static bool agrees(const Entry& entry, const Command& command, std::uint64_t fields) {
    const auto* known = reinterpret_cast<const unsigned char*>(&entry.fields);
    for (; fields != 0; fields &= fields - 1) {
      const std::size_t index = __builtin_ctzll(fields);
      if (std::memcmp(known + index * sizeof(std::int64_t), &command.fields[index],
                      sizeof(std::int64_t)) != 0) {
        return false;
      }
    }
    return true;
  }

  static bool serves_kin(const Entry& entry, const CommandExtension& request,
                         std::uint64_t telling) {
    return entry.serial == request.kinship.serial && entry.serial != Kinship::kUnknown &&
           agrees(entry, *request.command, telling);
  }

  template <class MakePlan>
  [[gnu::noinline]] Entry& look_up(const CommandExtension& request, std::uint64_t telling,
                                   std::size_t free_index, MakePlan& make_plan) {
    const Command& command = *request.command;
    if (!remembers_) return plan_anew(*last_, command, make_plan);
    std::uint64_t hash = command.offset;
    for (std::uint64_t left = telling; left != 0; left &= left - 1)
      hash = hash_of(hash, command.fields[__builtin_ctzll(left)]);
    Entry& entry = entries_[hash];
    if (serves_kin(entry, request, telling)) return entry;
    if (entry.opcode != command.opcode() ||
        !agrees(entry, command, kAllFields & ~(std::uint64_t{1} << free_index))) {
      plan_anew(entry, command, make_plan);
    }
    entry.serial = request.kinship.serial;
    return entry;
  }

  template <class MakePlan>
  static Entry& plan_anew(Entry& entry, const Command& command, MakePlan& make_plan) {
    entry.opcode = {};
    entry.serial = Kinship::kUnknown;
    entry.fields = command.as<Fields>();
    entry.work = {};
    entry.demand.is_known = false;
    entry.footprint.clear();
    make_plan(entry.fields, entry);
    entry.opcode = command.opcode();
    return entry;
  }

  bool remembers_ = false;
  Memo<Entry, 1024> entries_;
  Entry* last_ = &entries_[0];
};

}  // namespace vp_npu
