#pragma once

#include <map>
#include <mutex>

namespace psilab {

// Remembers a pure function's values. The search for parameters asks for the same few many times.
template <class Key, class Value>
class Memo {
 public:
  template <class Compute>
  Value operator()(const Key& key, Compute compute) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(key);
    return found != known_.end() ? found->second : known_.emplace(key, compute()).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> known_;
};

}  // namespace psilab
