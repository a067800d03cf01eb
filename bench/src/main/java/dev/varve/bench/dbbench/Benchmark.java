package dev.varve.bench.dbbench;

import dev.varve.bench.engine.Client;
import dev.varve.bench.workload.Workload.Operation;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * One of db_bench's benchmarks that make requests.
 *
 * @param request what its histogram calls one
 * @param count the operations of each thread
 * @param remark ends its result line, given the sums of its threads
 */
record Benchmark(
    String request,
    long count,
    Function<Requests, Operation> operations,
    Function<Outcome, String> remark,
    Set<Trait> traits) {
  /** How a benchmark departs from the usual. */
  enum Trait {
    /** It starts from a new store. */
    FRESH,
    /** {@code --duration} does not replace its count. */
    ALWAYS_COUNTED,
    ONE_THREAD,
    SYNCED,
    BESIDE_WRITER,
    /** It merges, or its background writer does. */
    MERGES,
    /** The sums of its counters are compared afterwards. */
    VERIFIED
  }

  private static final int FILL_BATCH_ROWS = 1000;

  /** The benchmarks by name. */
  static SortedMap<String, Benchmark> all(Traffic traffic) {
    SortedMap<String, Benchmark> all = new TreeMap<>();
    addWrites(traffic, all);
    addReads(traffic, all);
    return all;
  }

  private static void addWrites(Traffic traffic, Map<String, Benchmark> all) {
    Function<Requests.Order, Benchmark> puts =
        order -> of("write", traffic.writes(), it -> it.puts(order, traffic.batchSize()));
    Benchmark random = puts.apply(Requests.Order.RANDOM);
    all.put("overwrite", random);
    all.put("fillrandom", random.with(Trait.FRESH));
    all.put("fillsync", random.with(Trait.FRESH, Trait.SYNCED));
    all.put(
        "fillseq", puts.apply(Requests.Order.SEQUENTIAL).with(Trait.FRESH, Trait.ALWAYS_COUNTED));
    all.put(
        "filluniquerandom",
        puts.apply(Requests.Order.UNIQUE_RANDOM)
            .with(Trait.FRESH, Trait.ALWAYS_COUNTED, Trait.ONE_THREAD));
    all.put(
        "fillbatch",
        of("write", traffic.writes(), it -> it.puts(Requests.Order.SEQUENTIAL, FILL_BATCH_ROWS))
            .with(Trait.FRESH, Trait.ALWAYS_COUNTED));
    all.put(
        "deleterandom", of("delete", traffic.deletes(), it -> it.deletes(Requests.Order.RANDOM)));
    all.put(
        "deleteseq",
        of("delete", traffic.deletes(), it -> it.deletes(Requests.Order.SEQUENTIAL))
            .with(Trait.ALWAYS_COUNTED));
    all.put(
        "mergerandom",
        of("merge", traffic.mixed(), it -> it.merges(traffic.mergedRows()))
            .saying(it -> "( updates:" + it.writes() + ")")
            .with(Trait.MERGES));
    Benchmark counts = of("op", traffic.mixed(), Requests::transactions);
    all.put(
        "randomtransaction",
        traffic.hasTransactions()
            ? counts
                .saying(it -> "( transactions:" + it.writes() + " aborts:" + it.reruns() + ")")
                .with(Trait.VERIFIED)
            : counts.saying(it -> "( batches:" + it.writes() + " )"));
    all.put(
        "updaterandom",
        of("update", traffic.mixed(), Requests::updates)
            .saying(it -> "( updates:" + it.writes() + " found:" + it.found() + ")"));
    all.put(
        "readrandomwriterandom",
        of("op", traffic.mixed(), Requests::getsAndPuts)
            .saying(it ->
                "( reads:%s writes:%s total:%s found:%s)"
                    .formatted(it.reads(), it.writes(), it.reads() + it.writes(), it.found())));
  }

  private static void addReads(Traffic traffic, Map<String, Benchmark> all) {
    Function<Outcome, String> found = it -> "(" + it.found() + " of " + it.reads() + " found)";
    Benchmark gets = of("read", traffic.reads(), Requests::gets).saying(found);
    Benchmark seeks = of("seek", traffic.reads(), Requests::seeks).saying(found);
    all.put("readrandom", gets);
    all.put("readwhilewriting", gets.with(Trait.BESIDE_WRITER));
    all.put("readwhilemerging", gets.with(Trait.BESIDE_WRITER, Trait.MERGES));
    all.put("seekrandom", seeks);
    all.put("seekrandomwhilemerging", seeks.with(Trait.BESIDE_WRITER, Trait.MERGES));
    all.put("seekrandomwhilewriting", seeks.with(Trait.BESIDE_WRITER));
    all.put("readmissing", of("read", traffic.reads(), Requests::missingGets).saying(found));
    Benchmark batches = of("read", traffic.reads(), Requests::batchedGets).saying(found);
    all.put("multireadrandom", batches);
    all.put("multireadwhilewriting", batches.with(Trait.BESIDE_WRITER));
    all.put(
        "readseq",
        of("read", traffic.reads(), it -> it.steps(Client.Direction.FORWARD))
            .with(Trait.ALWAYS_COUNTED));
    all.put(
        "readreverse",
        of("read", traffic.reads(), it -> it.steps(Client.Direction.REVERSE))
            .with(Trait.ALWAYS_COUNTED));
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  private static Benchmark of(
      String request, long count, Function<Requests, Operation> operations) {
    return new Benchmark(request, count, operations, _ -> "", Set.of());
  }

  private Benchmark with(Trait... own) {
    return new Benchmark(request, count, operations, remark, Set.of(own));
  }

  private Benchmark saying(Function<Outcome, String> words) {
    return new Benchmark(request, count, operations, words, traits);
  }
}
