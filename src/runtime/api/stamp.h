// What the stamp calls, and other annotation interfaces built on them, have in common.
#pragma once

#include <array>
#include <cstdint>

#include "acl/acl_prof_base.h"
#include "collector/stamp_label.h"

namespace aclprof {

// What aclprofCreateStamp gives.
struct StampObject {
  StampObject* Reuse() {
    in_use = true;
    label.Clear();
    return this;
  }

  bool in_use = true;  // Makes a second destroy harmless, while the stamp is spare.
  StampLabel label;
};

// Stamps that a thread has destroyed, kept so that creating the next needs no allocation.
struct SpareStamps {
  ~SpareStamps() {
    while (count != 0) delete stamps[--count];
  }

  size_t count = 0;
  std::array<StampObject*, 32> stamps;
};

inline StampLabel Declaring(Declaration what, std::string_view message, uint64_t payload,
                            uint32_t category = 0) {
  StampLabel label;
  label.SetMessage(message);
  label.SetFields(
      {.payload = payload, .payload_type = static_cast<int32_t>(what), .category = category});
  return label;
}

// Each gives -1 while stamps are off. With a stream, each also puts a mark on it.
aclError PushLabel(const StampLabel& label);
aclError PopLabel();
aclError MarkLabel(const StampLabel& label, aclrtStream stream = nullptr);
aclError StartRange(const StampLabel& label, uint32_t& id, aclrtStream stream = nullptr);
aclError StopRange(uint32_t id);

}  // namespace aclprof
