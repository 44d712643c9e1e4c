#include "core/thread_pool.hpp"

#include <algorithm>
#include <utility>

#include "core/numbers.hpp"

namespace psilab {

ThreadPool::ThreadPool(std::size_t threads) {
  for (std::size_t i = 1; i < threads; ++i) {
    workers_.emplace_back([this] {
      std::unique_lock lock(mutex_);
      while (!stopping_) {
        run_tasks(lock);
        work_arrived_.wait(lock, [this] { return stopping_ || next_ < count_; });
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run_tasks(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    const std::size_t index = next_++;
    ++running_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      (*task_)(index);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --running_;
    if (failure && !failure_) {
      failure_ = failure;
      next_ = count_;
    }
  }
  if (running_ == 0) work_done_.notify_one();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::unique_lock lock(mutex_);
  if (count <= 1 || task_ != nullptr) {
    lock.unlock();
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  task_ = &task;
  next_ = 0;
  count_ = count;
  work_arrived_.notify_all();
  run_tasks(lock);
  work_done_.wait(lock, [this] { return running_ == 0; });
  task_ = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::for_ranges(std::size_t count, std::size_t chunk,
                            const std::function<void(std::size_t, std::size_t)>& task) {
  for_each(divide_up(count, chunk),
           [&](std::size_t index) { task(index * chunk, std::min(count, (index + 1) * chunk)); });
}

}  // namespace psilab
