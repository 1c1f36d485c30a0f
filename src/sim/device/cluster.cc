#include "sim/device/cluster.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "base/file.h"

namespace aclprof::sim {
namespace {

struct ClusterEntry {
  Announcement announcement;
  int64_t pid;
};

}  // namespace

absl::StatusOr<Cluster*> Cluster::Join(const std::string& path, std::function<void()> on_news) {
  UniqueFd file(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return FileError("open ACLSIM_CLUSTER", path);
  // Members hold a shared lock. With none, what the file has is from an earlier run.
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 && ftruncate(file.get(), 0) != 0) {
    return FileError("empty ACLSIM_CLUSTER", path);
  }
  flock(file.get(), LOCK_SH);
  UniqueFd changes(inotify_init1(IN_CLOEXEC));
  if (inotify_add_watch(changes.get(), path.c_str(), IN_MODIFY) < 0) {
    return FileError("watch ACLSIM_CLUSTER", path);
  }
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread([changes = std::move(changes), on_news = std::move(on_news)] {
    pthread_setname_np(pthread_self(), "aclsim-cluster");
    for (char events[4096]; read(changes.get(), events, sizeof(events)) > 0;) on_news();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return new Cluster(std::move(file));
}

// If it cannot be written, the peers time out and name this device.
void Cluster::Announce(const Announcement& announcement) {
  const ClusterEntry entry{announcement, getpid()};
  [[maybe_unused]] const ssize_t written = write(file_.get(), &entry, sizeof(entry));
}

std::vector<Announcement> Cluster::TakeNews() {
  std::vector<Announcement> news;
  std::array<ClusterEntry, 64> entries;
  for (size_t count = entries.size(); count == entries.size();) {
    count = std::max<ssize_t>(pread(file_.get(), entries.data(), sizeof(entries), read_), 0) /
            sizeof(ClusterEntry);
    read_ += static_cast<off_t>(count * sizeof(ClusterEntry));
    for (const ClusterEntry& entry : std::span(entries).first(count)) {
      if (entry.pid != getpid()) news.push_back(entry.announcement);
    }
  }
  return news;
}

}  // namespace aclprof::sim
