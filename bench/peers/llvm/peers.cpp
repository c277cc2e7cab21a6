// Times one start and end of LLVM's and MLIR's timers, inside an open outer
// one, and prints the results in Go's benchmark format.
//
// Usage: peers NANOSECONDS, the least time to spend on each benchmark.

#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/Support/Timing.h"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

// Each batch starts afresh, which bounds the memory of a kept timeline.
constexpr long BatchSize = 100000;

template <typename Operation> nanoseconds timeBatch(Operation Op) {
  auto Start = Clock::now();
  for (long I = 0; I < BatchSize; ++I)
    Op();
  return Clock::now() - Start;
}

uint64_t readCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t Ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(Ticks));
  return Ticks;
#else
  return Clock::now().time_since_epoch().count();
#endif
}

nanoseconds counterFloor() {
  static volatile uint64_t Sink;
  return timeBatch([] {
    uint64_t Start = readCounter();
    Sink = Sink + (readCounter() - Start);
  });
}

// The instrumentation asks only a pass's name, and nothing of its unit.
struct Pass {
  llvm::StringRef Name;
  llvm::StringRef name() const { return Name; }
};
struct Unit {};

nanoseconds timePassesHandler() {
  llvm::TimePassesHandler Handler(/*Enabled=*/true);
  Handler.setOutStream(llvm::nulls());
  llvm::PassInstrumentationCallbacks Callbacks;
  Handler.registerCallbacks(Callbacks);
  llvm::PassInstrumentation Instrumentation(&Callbacks);
  const Pass Outer{"outer"}, Inner{"pass"};
  const Unit IR;
  const auto Preserved = llvm::PreservedAnalyses::all();

  Instrumentation.runBeforePass(Outer, IR);
  nanoseconds Elapsed = timeBatch([&] {
    Instrumentation.runBeforePass(Inner, IR);
    Instrumentation.runAfterPass(Inner, IR, Preserved);
  });
  Instrumentation.runAfterPass(Outer, IR, Preserved);
  Handler.print(); // or else the timers are printed to stderr at exit
  return Elapsed;
}

nanoseconds timeTraceScope(unsigned GranularityMicros) {
  llvm::timeTraceProfilerInitialize(GranularityMicros, "peers");
  nanoseconds Elapsed;
  {
    llvm::TimeTraceScope Outer("outer");
    Elapsed = timeBatch([] { llvm::TimeTraceScope Inner("pass"); });
  }
  llvm::timeTraceProfilerCleanup();
  return Elapsed;
}

nanoseconds timingScope() {
  mlir::DefaultTimingManager Manager;
  Manager.setEnabled(true);
  nanoseconds Elapsed;
  {
    mlir::TimingScope Outer = Manager.getRootScope();
    auto Name = mlir::TimingIdentifier::get("pass", Manager);
    Elapsed = timeBatch([&] { mlir::TimingScope Inner = Outer.nest(Name); });
  }
  Manager.setEnabled(false); // or else its destructor prints a report
  return Elapsed;
}

void report(const char *Name, nanoseconds Least, nanoseconds (*Batch)()) {
  long long Operations = 0;
  nanoseconds Elapsed{0};
  do {
    Elapsed += Batch();
    Operations += BatchSize;
  } while (Elapsed < Least);
  std::printf("Benchmark%s %lld %.2f ns/op\n", Name, Operations,
              static_cast<double>(Elapsed.count()) / Operations);
}

} // namespace

int main(int Argc, char **Argv) {
  const nanoseconds Least(Argc == 2 ? std::atoll(Argv[1]) : 0);
  if (Least.count() <= 0) {
    std::fprintf(stderr, "usage: %s NANOSECONDS\n", Argv[0]);
    return 2;
  }
  report("Floor", Least, counterFloor);
  report("LLVM/TimePassesHandler", Least, timePassesHandler);
  report("LLVM/TimeTraceScopeDropped", Least, [] { return timeTraceScope(500); });
  report("LLVM/TimeTraceScopeKept", Least, [] { return timeTraceScope(0); });
  report("MLIR/TimingScope", Least, timingScope);
}
