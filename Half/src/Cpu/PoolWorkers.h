// SPDX-License-Identifier: MPL-2.0
// Workers drawn from a thread pool.

#ifndef HALF_CPU_POOL_WORKERS_H
#define HALF_CPU_POOL_WORKERS_H

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// Tasks that threads claim one by one. The caller claims them too and waits only for those that others have begun,
/// so it cannot deadlock when it is itself a thread of a busy pool.
class SharedTasks {
 public:
  SharedTasks(Index count, Task task) : count_(count), unfinished_(count), task_(task) {}

  void work(int thread) {
    Index finished = 0;
    for (Index i = next_++; i < count_; i = next_++, ++finished) task_(i, thread);
    if (finished == 0 || unfinished_.fetch_sub(finished) > finished) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    done_.notify_one();
  }

  /// The others are usually about to finish, and being woken takes as long as a small product.
  void wait() {
    constexpr std::chrono::microseconds kLongestSpin(100);
    const auto start = std::chrono::steady_clock::now();
    while (unfinished_ > 0 && std::chrono::steady_clock::now() - start < kLongestSpin) std::this_thread::yield();
    if (unfinished_ == 0) return;
    std::unique_lock<std::mutex> lock(mutex_);
    done_.wait(lock, [this] { return unfinished_ == 0; });
  }

 private:
  Index count_;
  std::atomic<Index> unfinished_;
  Task task_;
  std::atomic<Index> next_{0};
  std::mutex mutex_;
  std::condition_variable done_;
};

/// `pool->Schedule(f)` runs f on some thread.
template <class Pool>
Workers poolWorkers(Pool* pool, int count) {
  const auto launch = [](void* owner, int threads, Index taskCount, Task task) {
    const auto tasks = std::make_shared<SharedTasks>(taskCount, task);
    for (int thread = 1; thread < threads; ++thread) {
      static_cast<Pool*>(owner)->Schedule([tasks, thread] { tasks->work(thread); });
    }
    tasks->work(0);
    tasks->wait();
  };
  return {count, pool, launch};
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_POOL_WORKERS_H
