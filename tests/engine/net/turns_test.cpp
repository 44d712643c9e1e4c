#include "net/turns.hpp"

#include <unistd.h>

#include <atomic>
#include <fstream>
#include <future>
#include <set>
#include <thread>

#include "net/socket.hpp"
#include "net/stream.hpp"
#include "support.hpp"

namespace psilab::net {
namespace {

class TakingTurns : public ::testing::Test {
 protected:
  void SetUp() override { std::ofstream{file_}.flush(); }
  void TearDown() override { std::filesystem::remove(file_); }

  // Runs `party` at both ends of a connection, each with the turn.
  template <class Party>
  void run_both(bool one_core, Party party) {
    const std::string endpoint = text("127.0.0.1:", listen_on("127.0.0.1:0").port());
    const auto run = [&](auto connect) {
      Turns turns(file_, one_core);
      const std::unique_ptr<Stream> stream = connect(endpoint, &turns);
      turns.take();
      party(*stream);
    };
    auto other = std::async(std::launch::async, run, tcp_accept);
    run(tcp_connect);
    other.get();
  }

  std::filesystem::path file_ = std::filesystem::path(::testing::TempDir()) / text("turns-", ::getpid());
};

// The last message is more than the sockets hold, and both write it before either reads.
TEST_F(TakingTurns, OnlyOnePartyComputesAndNeitherWaitsForGood) {
  std::atomic<int> computing = 0;
  run_both(false, [&](Stream& stream) {
    for (const std::size_t size : {1, 1000, 100'000, 64 << 20}) {
      EXPECT_EQ(++computing, 1);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      --computing;
      const std::vector sent(size, std::byte{7});
      stream.write({}, sent);
      std::vector<std::byte> received(size);
      stream.read(received);
      EXPECT_TRUE(received == sent);
    }
  });
}

TEST_F(TakingTurns, BothStayOnOneCoreAndLeaveTheFileForAnotherRun) {
  cpu_set_t before{};
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  std::mutex mutex;
  std::set<int> cores;
  run_both(true, [&](Stream& /*stream*/) {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    EXPECT_EQ(CPU_COUNT(&allowed), 1);
    const std::scoped_lock lock(mutex);
    cores.insert(sched_getcpu());
  });
  EXPECT_EQ(cores.size(), 1);
  EXPECT_EQ(std::filesystem::file_size(file_), 0);
  cpu_set_t after{};
  ASSERT_EQ(sched_getaffinity(0, sizeof after, &after), 0);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST_F(TakingTurns, AFileWithContentsIsLeftAlone) {
  std::ofstream(file_) << "a user's file";
  EXPECT_CONTAINS(testing::message_of([&] { const Turns turns(file_, true); }), "must be an empty file");
  EXPECT_EQ(std::filesystem::file_size(file_), 13);
}

}  // namespace
}  // namespace psilab::net
