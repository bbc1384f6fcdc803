#include "race.hpp"

#include <latch>
#include <thread>

#include "support/process.hpp"

namespace treadle::test {

void on_threads(const ThreadWork& work) {
  std::latch start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      try {
        const Use use(thread % 2 == 0 ? Queue::current() : Queue(Device::current()));
        work(thread);
      } catch (const std::exception& error) {
        ADD_FAILURE() << "thread " << thread << ": " << error.what();
      }
    });
  }
}

void race(const ThreadWork& work) {
  if (is_child()) {
    for (int thread = 0; thread < thread_count; ++thread) work(thread);
    return;
  }
  if (!is_thorough()) Child(Environment()).output();
  on_threads(work);
}

Integers tabulated(int count, const std::function<int32_t(int)>& value) {
  Integers values(count);
  for (int i = 0; i < count; ++i) values[i] = value(i);
  return values;
}

}  // namespace treadle::test
