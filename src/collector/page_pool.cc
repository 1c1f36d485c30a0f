#include "collector/page_pool.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/fork.h"

namespace aclprof {
namespace {

// Mapped ahead of the furthest page in use, so that producers do not take the page faults.
constexpr uint32_t kPrefaultPages = 32;
// The largest memory page of the hosts we run on; the system can only take back whole ones.
constexpr uintptr_t kSystemPageBytes = 64 << 10;

std::vector<PagePool*>* g_pools = nullptr;
const ResetInChild kForgetPoolsInChild([] { g_pools = nullptr; });  // It has none of the mappings.

size_t MappedBytes(uint32_t pages) { return (size_t{pages} + 1) * rings::kPageBytes; }

uint32_t PagesIn(size_t bytes) { return std::max<size_t>(bytes / rings::kPageBytes, 9) - 1; }

// Elsewhere (copy-on-write and network file systems) a write to a mapping can fail even after
// fallocate, and the failure is a SIGBUS.
bool KeepsReservations(int fd) {
  struct statfs info {};
  return fstatfs(fd, &info) == 0 &&
         (info.f_type == EXT4_SUPER_MAGIC || info.f_type == XFS_SUPER_MAGIC ||
          info.f_type == TMPFS_MAGIC || info.f_type == OVERLAYFS_SUPER_MAGIC);
}

uint64_t WithTop(uint64_t head, uint32_t index) { return ((head >> 32) + 1) << 32 | index; }

}  // namespace

absl::StatusOr<PoolRef> PagePool::InMemory(const Options& options) { return Map(options, {}); }

absl::StatusOr<PoolRef> PagePool::InFile(const Options& options,
                                         const std::filesystem::path& path) {
  const size_t bytes = MappedBytes(PagesIn(options.bytes));
  // Past this limit, fallocate would raise SIGXFSZ on the caller's thread.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes) {
    return absl::ResourceExhaustedError("the limit on file sizes is below that of the rings");
  }
  UniqueFd file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!file) return FileError("create", path);
  absl::Status status;
  if (!KeepsReservations(file.get())) {
    status = absl::FailedPreconditionError("this file system cannot reserve space for a mapping");
  } else if (fallocate(file.get(), 0, 0, static_cast<off_t>(bytes)) != 0) {
    status = FileError("reserve", path);
  }
  if (!status.ok()) {
    unlink(path.c_str());
    return status;
  }
  // Tells a reader that we are alive. Unlike flock, this is not inherited by a child.
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  fcntl(file.get(), F_SETLK, &lock);
  return Map(options, std::move(file));
}

absl::StatusOr<PoolRef> PagePool::Map(const Options& options, UniqueFd file) {
  UnmapUnused();
  const uint32_t count = PagesIn(options.bytes);
  auto links = std::make_unique<Links[]>(count);
  void* memory = mmap(nullptr, MappedBytes(count), PROT_READ | PROT_WRITE,
                      file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file.get(), 0);
  if (memory == MAP_FAILED) return FileError("map", "the rings");
  madvise(memory, MappedBytes(count), MADV_DONTFORK);
  // Reading ahead would fill the page cache with zeros that most captures never use.
  if (file) madvise(memory, MappedBytes(count), MADV_RANDOM);

  if (g_pools == nullptr) g_pools = new std::vector<PagePool*>;
  const auto spare = std::find_if(g_pools->begin(), g_pools->end(),
                                  [](const PagePool* pool) { return pool->header_ == nullptr; });
  PagePool* pool = spare != g_pools->end() ? *spare : g_pools->emplace_back(new PagePool);
  pool->file_ = std::move(file);
  pool->header_ = static_cast<rings::RingsHeader*>(memory);
  pool->header_->magic = rings::kMagic;
  pool->pages_ = static_cast<rings::Page*>(memory) + 1;
  pool->page_count_ = count;
  pool->lossless_ = options.lossless;
  pool->links_ = std::move(links);
  for (uint32_t i = 0; i < count; ++i) pool->links_[i].next = i + 1 < count ? i + 1 : kNone;
  pool->free_ = 0;
  pool->opened_ = kNone;
  pool->in_use_ = 0;
  pool->unsealed_ = 0;
  pool->prefaulted_ = 0;
  pool->Prefault(1);
  return PoolRef(pool);
}

void PagePool::UnmapUnused() {
  if (g_pools == nullptr) return;
  for (PagePool* pool : *g_pools) {
    if (pool->header_ == nullptr || pool->users_.load() != 0) continue;
    munmap(std::exchange(pool->header_, nullptr), MappedBytes(pool->page_count_));
    pool->file_ = {};
    pool->links_.reset();
  }
}

rings::Page* PagePool::Borrow() {
  uint64_t head = free_.load(std::memory_order_acquire);
  uint32_t index = kNone;
  do {
    index = static_cast<uint32_t>(head);
    if (index == kNone) return nullptr;
  } while (!free_.compare_exchange_weak(
      head, WithTop(head, links_[index].next.load(std::memory_order_relaxed)),
      std::memory_order_acquire));
  in_use_.fetch_add(1, std::memory_order_relaxed);
  return &pages_[index];
}

void PagePool::Open(rings::Page& page, uint32_t thread) {
  const auto index = static_cast<uint32_t>(&page - pages_);
  page.header.serial = serial_.fetch_add(1, std::memory_order_relaxed) + 1;
  page.header.thread = thread;
  unsealed_.fetch_add(1, std::memory_order_relaxed);
  links_[index].holds.store(1, std::memory_order_relaxed);
  uint32_t top = opened_.load(std::memory_order_relaxed);
  do {
    links_[index].next.store(top, std::memory_order_relaxed);
  } while (!opened_.compare_exchange_weak(top, index, std::memory_order_release,
                                          std::memory_order_relaxed));
}

void PagePool::Seal(rings::Page& page) {
  unsealed_.fetch_sub(1, std::memory_order_relaxed);
  // This release pairs with the acquire load in Collector::Snapshot(): `committed` is then final.
  std::atomic_ref(page.header.sealed).store(1, std::memory_order_release);
}

void PagePool::TakeOpened(std::vector<uint32_t>& indices) {
  const size_t before = indices.size();
  uint32_t furthest = 0;
  for (uint32_t index = opened_.exchange(kNone, std::memory_order_acquire); index != kNone;
       index = links_[index].next.load(std::memory_order_relaxed)) {
    indices.push_back(index);
    furthest = std::max(furthest, index);
  }
  std::reverse(indices.begin() + static_cast<ptrdiff_t>(before), indices.end());
  if (furthest != 0) Prefault(std::min(2 * furthest, furthest + kPrefaultPages) + 2);
}

void PagePool::Prefault(uint32_t pages) {
  pages = std::min(pages | 1, page_count_);  // With the header's, whole system pages.
  if (pages <= prefaulted_) return;
  const size_t from = prefaulted_ == 0 ? 0 : MappedBytes(prefaulted_);
  madvise(reinterpret_cast<char*>(header_) + from, MappedBytes(pages) - from, MADV_POPULATE_WRITE);
  prefaulted_ = pages;
}

void PagePool::Hold(uint32_t index) { links_[index].holds.fetch_add(1, std::memory_order_relaxed); }

void PagePool::Release(uint32_t index) {
  // Each holder's release pairs with the last one's acquire, so all are done before it is reset.
  if (links_[index].holds.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  rings::PageHeader& header = pages_[index].header;
  header.committed = 0;
  // `committed` first, or recovery after a kill in between would read these events twice.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  header.written = 0;
  header.sealed = 0;

  in_use_.fetch_sub(1, std::memory_order_relaxed);
  uint64_t head = free_.load(std::memory_order_relaxed);
  do {
    links_[index].next.store(static_cast<uint32_t>(head), std::memory_order_relaxed);
  } while (!free_.compare_exchange_weak(head, WithTop(head, index), std::memory_order_release,
                                        std::memory_order_relaxed));
}

void PagePool::Retire() {
  uint64_t head = free_.load(std::memory_order_relaxed);
  while (!free_.compare_exchange_weak(head, WithTop(head, kNone), std::memory_order_acquire,
                                      std::memory_order_relaxed)) {
  }
  std::vector<bool> is_free(page_count_ + 1);
  for (auto index = static_cast<uint32_t>(head); index != kNone;
       index = links_[index].next.load(std::memory_order_relaxed)) {
    is_free[index] = true;
  }
  for (uint32_t first = 0, end = 0; first < page_count_; first = end + 1) {
    for (end = first; is_free[end];) ++end;
    const uintptr_t from = (reinterpret_cast<uintptr_t>(pages_ + first) + kSystemPageBytes - 1) &
                           ~(kSystemPageBytes - 1);
    const uintptr_t to = reinterpret_cast<uintptr_t>(pages_ + end) & ~(kSystemPageBytes - 1);
    if (from < to) {
      madvise(reinterpret_cast<void*>(from), to - from, file_ ? MADV_REMOVE : MADV_DONTNEED);
    }
  }
  file_ = {};
}

// Relaxed, like loss(): a count is read exactly only after its producers have been waited for.
void PagePool::CountLoss(Loss cause, uint64_t count) {
  std::atomic_ref(header_->losses[static_cast<size_t>(cause)])
      .fetch_add(count, std::memory_order_relaxed);
}

uint64_t PagePool::loss(Loss cause) const {
  return std::atomic_ref(header_->losses[static_cast<size_t>(cause)])
      .load(std::memory_order_relaxed);
}

}  // namespace aclprof
