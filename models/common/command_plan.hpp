// What an engine works out from a command's fields alone. Loops issue the same few commands again
// and again, so it remembers that.
#pragma once

#include <cstddef>
#include <cstring>

#include "models/arch/isa/footprint.hpp"
#include "models/arch/memo.hpp"
#include "models/common/sram_claim.hpp"
#include "models/probe/listener.hpp"

namespace vp_npu {

struct CommandPlan {
  Work work;  // but for the SRAM's part
  SramDemand demand;
  Footprint footprint;  // empty if the command does nothing
};

// Of the fields with these offsetof. Command::as would copy all the others too.
template <class... Offsets>
std::uint64_t hash_of_fields(const Command& command, Offsets... offsets) {
  return hash_of(command.fields[offsets / sizeof(std::int64_t)]...);
}

template <class Fields>
class CommandPlans {
 public:
  struct Entry : CommandPlan {
    Opcode opcode{};  // none, until the plan is complete
    Fields fields;
  };

  // Unless this is called, each command is planned anew.
  void remember() { remembers_ = true; }

  // Gives the command's fields with their plan, until the next call. `hash` covers the fields that
  // loops usually change. `free_field` is the offsetof one on which no plan depends.
  // `make_plan(fields, plan)` may throw.
  template <class MakePlan>
  Entry& find(const Command& command, std::uint64_t hash, std::size_t free_field,
              MakePlan&& make_plan) {
    Entry& entry = entries_[remembers_ ? hash + command.offset : 0];
    auto* known = reinterpret_cast<unsigned char*>(&entry.fields);
    const auto* fields = reinterpret_cast<const unsigned char*>(command.fields.data());
    std::memcpy(known + free_field, fields + free_field, sizeof(std::int64_t));
    if (remembers_ && entry.opcode == command.opcode() &&
        std::memcmp(known, fields, sizeof(Fields)) == 0) {
      return entry;
    }
    plan_anew(entry, command, make_plan);
    return entry;
  }

 private:
  template <class MakePlan>
  [[gnu::noinline]] static void plan_anew(Entry& entry, const Command& command,
                                          MakePlan& make_plan) {
    entry.opcode = {};
    entry.fields = command.as<Fields>();
    entry.work = {};
    entry.demand.is_known = false;
    entry.footprint.clear();
    make_plan(entry.fields, entry);
    entry.opcode = command.opcode();
  }

  bool remembers_ = false;
  Memo<Entry, 1024> entries_;
};

}  // namespace vp_npu
