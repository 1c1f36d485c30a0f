#include "input/event_pipe.h"

#include <system_error>

namespace aclprof {

void EventPipe::Batch::GiveTo(EventSink& sink) {
  const Task* task = tasks.data();
  const ApiRange* call = calls.data();
  const OverlapInterval* overlap = overlaps.data();
  const UserRange* range = ranges.data();
  const char* text = range_texts.data();
  const Other* other = others.data();
  const auto next_range = [&] {
    UserRange whole = *range++;
    for (std::string_view* view : {&whole.label.message, &whole.inputs})
      *view = {std::exchange(text, text + view->size()), view->size()};
    return whole;
  };
  for (const Kind kind : order) {
    switch (kind) {
      case Kind::kTask:
        sink.OnTask(*task++);
        break;
      case Kind::kCall:
        sink.OnApiRange(*call++);
        break;
      case Kind::kOverlap:
        sink.OnOverlap(*overlap++);
        break;
      case Kind::kRange:
        sink.OnUserRange(next_range());
        break;
      case Kind::kScopeBegin:
        sink.OnScopeBegin(next_range());
        break;
      case Kind::kScopeEnd:
        sink.OnScopeEnd(next_range());
        break;
      case Kind::kOther:
        (*other++)(sink);
        break;
    }
  }
  const auto clear = [](auto&... parts) { (parts.clear(), ...); };
  clear(order, tasks, calls, overlaps, ranges, range_texts, others);
}

void EventPipe::AddRange(const UserRange& range, Kind kind) {
  batch_.range_texts.append(range.label.message).append(range.inputs);
  Add(batch_.ranges, range, kind);
}

void EventPipe::OnNote(std::string_view note) {
  Later([text = std::string(note)](EventSink& sink) { sink.OnNote(text); });
}

void EventPipe::OnOperator(const Operator& op) {
  Later([&op](EventSink& sink) { sink.OnOperator(op); });
}

void EventPipe::OnModelName(uint32_t model, std::string_view name) {
  Later([model, text = std::string(name)](EventSink& sink) { sink.OnModelName(model, text); });
}

void EventPipe::OnGraphOfModel(uint32_t model, uint32_t graph) {
  Later([=](EventSink& sink) { sink.OnGraphOfModel(model, graph); });
}

void EventPipe::OnRequest(const RequestEvent& event) {
  Later([event, id = std::string(event.id), more = std::string(event.attributes)](EventSink& sink) {
    sink.OnRequest({event.kind, event.thread, event.host_ns, id, more, event.tokens});
  });
}

void EventPipe::OnFinish(const LossCounts& losses) {
  Flush();
  sink_.OnFinish(losses);
}

void EventPipe::Flush() {
  std::unique_lock lock(mutex_);
  AwaitFewerThan(1, lock);
  batch_.GiveTo(sink_);
}

void EventPipe::Abandon() noexcept {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void EventPipe::Submit() {
  if (!thread_.joinable()) {
    try {
      thread_ = std::thread([this] { Serve(); });
    } catch (const std::system_error&) {
      return batch_.GiveTo(sink_);
    }
  }
  std::unique_lock lock(mutex_);
  // Waiting for half to go halves the number of times that this thread is woken.
  AwaitFewerThan(queued_.size() < kMaxQueued ? kMaxQueued : kMaxQueued / 2, lock);
  queued_.push_back(std::exchange(batch_, {}));
  if (!spare_.empty()) {
    batch_ = std::move(spare_.back());
    spare_.pop_back();
  }
  lock.unlock();
  changed_.notify_all();
}

void EventPipe::AwaitFewerThan(size_t count, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return queued_.size() < count || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void EventPipe::Serve() {
  std::unique_lock lock(mutex_);
  try {
    for (;;) {
      changed_.wait(lock, [&] { return stopping_ || !queued_.empty(); });
      if (stopping_) return;
      Batch& batch = queued_.front();
      lock.unlock();
      batch.GiveTo(sink_);
      lock.lock();
      spare_.push_back(std::move(batch));
      queued_.pop_front();
      if (queued_.size() < kMaxQueued / 2) changed_.notify_all();
    }
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace aclprof
