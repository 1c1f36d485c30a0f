// Descriptors in a process that can close them, and give their numbers to files of its own.
#pragma once

#include <sys/types.h>

#include <utility>

namespace aclprof {

// Gives the calling thread an empty table of descriptors that no other thread shares. It can then
// use neither stderr nor the driver. Before Linux 5.9 this does nothing, and the checks below are
// the only guard.
void UsePrivateDescriptors();

// A number, with the file that it stood for at first.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd);

  int get() const { return fd_; }
  // Whether the number still stands for that file.
  bool is_unchanged() const;

 private:
  int fd_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

class UniqueFd : public Descriptor {
 public:
  UniqueFd() = default;
  // Moves it above the standard streams, which a host writes to even if they are closed.
  explicit UniqueFd(int fd);
  UniqueFd(UniqueFd&& other) noexcept { std::swap<Descriptor>(*this, other); }
  UniqueFd& operator=(UniqueFd other) noexcept {
    std::swap<Descriptor>(*this, other);
    return *this;
  }
  ~UniqueFd();

  explicit operator bool() const { return get() >= 0; }
};

}  // namespace aclprof
