#include "observer/observe.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>

#include "core/cores.hpp"
#include "core/memory.hpp"
#include "observer/listeners.hpp"
#include "observer/process_tree.hpp"
#include "observer/program.hpp"

namespace psilab::observer {
namespace {

constexpr double kLookSeconds = 0.1;
constexpr double kSecondsToEnd = 1;
// Looking for a listener is then a small share of the set-up's time, and so is the error in that time.
constexpr double kListenShare = 0.005, kLeastListenSeconds = 0.001;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The two parties take theirs from opposite ends, so on one machine they share none unless they must.
std::vector<int> cores_of(const Job& job) {
  std::vector<int> cores = allowed_cores();
  if (cores.size() < job.threads)
    throw Error("it needs ", job.threads, " threads, and its machine has ", cores.size());
  if (job.role == "small") std::ranges::reverse(cores);
  cores.resize(job.threads);
  return cores;
}

class Observer {
 public:
  Observer(const Job& job, const std::vector<std::string>& words, Link& link)
      : job_(job), words_(words), link_(link) {}

  Observation run(double linger) {
    back_pages();
    barrier();
    if (job_.role == "large") {
      start();
      await_listening();
      // Real machines take several round trips to begin the query, in which work would go untimed.
      if (!link_.is_direct) tree_.send(SIGSTOP);
    }
    barrier();
    if (!link_.is_direct) tree_.send(SIGCONT);
    if (job_.role == "small") start();
    tell(job_.gets_output ? "state its program had not ended" : "state");
    follow();
    if (job_.gets_output) tell("all done");
    if (syncs_ == 0) barrier();
    wait_until([] { return false; }, linger);
    link_.start_together();
    stages_.back().bytes_received += link_.bytes_received() - bytes_;

    // A server may be waiting for its next client.
    is_over_ = true;
    tree_.send(SIGTERM);
    wait_until([&] { return tree_.look(), tree_.empty(); }, kSecondsToEnd);
    tree_.end();
    return {stages_, tree_.peak_rss_bytes()};
  }

 private:
  void back_pages() const {
    const OnOneCore as_the_program(cores_.front());
    back_free_pages(job_.backed_bytes);
  }

  void start() { program_.emplace(words_, job_.folder, cores_, link_.is_direct); }

  void await_listening() {
    const std::uint16_t port = link_.large.port;
    std::string state;
    while (!program_->waits_at_sync()) {
      std::string others;
      for (const Listener& listener : listeners()) {
        if (listener.port != port) {
          if (link_.is_direct) others = text(", only on port ", listener.port);
        } else if (listener.loopback_only && link_.is_direct) {
          throw Error(
              "its program listens on localhost only, where its peer cannot reach it. "
              "Have it listen on {large_host}");
        } else if (!listener.loopback_only && !link_.is_direct) {
          throw Error(
              "its program listens on every address, where strangers can reach it. Have it listen on "
              "{large_host}");
        } else {
          return;
        }
      }
      if (program_->has_exited() && (tree_.look(), tree_.empty()))
        throw Error("its program exited before it listened on {large_port}", quoted());
      if (const auto current = text("its program never listened on {large_port}", others); current != state)
        tell("state " + (state = current));
      wait(std::max(kLeastListenSeconds, kListenShare * (now() - began_)));
    }
  }

  // Until the result is there.
  void follow() {
    const std::size_t all_syncs = job_.queries + 2;
    for (;;) {
      wait_until([&] {
        const bool is_missed = job_.gets_output || (peer_syncs_ && syncs_ < all_syncs);
        return program_->waits_at_sync() || peer_done_ || (is_missed && program_->has_exited());
      });
      if (!program_->waits_at_sync()) break;
      if (++syncs_ > all_syncs) break;
      if (syncs_ == 1) tell("all restart");
      barrier(syncs_ == 1);
      if (peer_done_ && !peer_syncs_) throw Error("its program prints `sync` lines, but its peer's does not");
      program_->release();
    }
    if (syncs_ == 0 && peer_syncs_) throw Error("its program printed no `sync` line, but its peer's does");
    if (syncs_ == 0 ? job_.queries > 1 : syncs_ != all_syncs) {
      throw Error("its program printed `sync` ", syncs_, " times, and not ", all_syncs,
                  ": before the set-up, before each query, and after the last");
    }
  }

  // Ends a stage, and begins the next once the peer is ready too. A restart drops all but the bytes so far.
  void barrier(bool restart = false) {
    // Without `sync` lines a query ends with the output party, whatever the other still does.
    const double seconds = peer_done_ ? 0 : now() - began_;
    tell("sync");
    wait_until([&] { return releases_ > 0; });
    --releases_;
    const ProcessTree::Usage usage = tree_.look();
    const std::uint64_t bytes = link_.bytes_received();
    if (restart) {
      stages_.clear();
      bytes_ = 0;
    } else if (began_ > 0) {
      const double cpu = usage.cpu_seconds - usage_.cpu_seconds;
      // Its threads also wait for each other, so no more counts than others have used of its cores.
      const double held = std::min(usage.queued_seconds - usage_.queued_seconds,
                                   usage.busy_seconds - usage_.busy_seconds - cpu);
      stages_.push_back({seconds, cpu, std::max(0.0, held) / static_cast<double>(job_.threads),
                         bytes - std::exchange(bytes_, bytes)});
    }
    usage_ = usage;
    // No program goes on before both counts are taken, or its bytes could fall into the stage before.
    tell("all counted");
    wait_until([&] { return peer_counts_ > 0; });
    --peer_counts_;
    link_.start_together();
    began_ = now();
  }

  template <class Condition>
  void wait_until(Condition holds, double seconds = 1e9) {
    for (const double end = now() + seconds; !holds() && now() < end;) wait(end - now());
  }

  void wait(double seconds) {
    const auto [output, errors] = program_ ? program_->outputs() : std::array{-1, -1};
    std::array<pollfd, 4> watched{
        {{STDIN_FILENO, POLLIN}, {signals_.get(), POLLIN}, {output, POLLIN}, {errors, POLLIN}}};
    const timespec timeout{0, static_cast<long>(1e9 * std::clamp(seconds, 0.0, kLookSeconds))};
    ::ppoll(watched.data(), watched.size(), &timeout, nullptr);
    if (watched[0].revents != 0) hear_launcher();
    if (signalfd_siginfo got{}; watched[1].revents != 0 && ::read(signals_.get(), &got, sizeof got) > 0) {
      if (got.ssi_signo != SIGCHLD && got.ssi_signo != SIGPIPE) throw Error("it was told to stop");
    }
    if (!is_over_) link_.check();
    if (program_) {
      program_->attend();
      if (const auto failure = program_->failure(); failure && !is_over_ && !peer_done_)
        throw Error("its program ", *failure, quoted());
    }
    if (now() - looked_at_ >= kLookSeconds) {
      tree_.look();
      link_.bytes_received();
      looked_at_ = now();
    }
  }

  void hear_launcher() {
    std::array<char, 256> buffer{};
    const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (size <= 0) throw Error("the launcher went away");
    heard_.append(buffer.data(), static_cast<std::size_t>(size));
    for (std::size_t end = 0; (end = heard_.find('\n')) != std::string::npos; heard_.erase(0, end + 1)) {
      releases_ += end == 0 ? 1 : 0;
      peer_counts_ += heard_.starts_with("counted\n") ? 1 : 0;
      peer_syncs_ |= heard_.starts_with("restart\n");
      peer_done_ |= heard_.starts_with("done\n");
    }
  }

  static void tell(const std::string& line) { std::cout << line << '\n' << std::flush; }

  [[nodiscard]] std::string quoted() const {
    return job_.may_quote && !program_->last_line().empty() ? ": " + program_->last_line() : "";
  }

  const Job& job_;
  const std::vector<std::string>& words_;
  Link& link_;
  const sigset_t taken_ = taken_signals();
  const Descriptor signals_{checked(::signalfd(-1, &taken_, SFD_CLOEXEC), "take signals")};
  const std::vector<int> cores_ = cores_of(job_);
  ProcessTree tree_{cores_};
  std::optional<Program> program_;

  std::string heard_;
  std::size_t releases_ = 0, peer_counts_ = 0, syncs_ = 0;
  bool peer_syncs_ = false, peer_done_ = false, is_over_ = false;

  std::vector<Stage> stages_;
  double began_ = 0, looked_at_ = 0;
  ProcessTree::Usage usage_;  // when the stage began
  std::uint64_t bytes_ = 0;   // of the stages so far
};

}  // namespace

sigset_t taken_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM}) ::sigaddset(&signals, number);
  return signals;
}

Observation observe(const Job& job, const std::vector<std::string>& words, Link& link, double linger) {
  return Observer(job, words, link).run(linger);
}

}  // namespace psilab::observer
