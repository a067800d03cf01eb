package dev.varve.bench.jmh;

import dev.varve.internal.entry.Key;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One comparison of two keys in the CPU's caches. The keys have {@code keyBytes} bytes, and share
 * their first {@code sharedPercent}. With {@code order=RANDOM} either may be the greater, as in a
 * binary search, so a branch on the result is mispredicted half of the time.
 */
@Warmup(iterations = 2, time = 150, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 60, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls draw() first.
public class KeyBenchmark extends Microbenchmark {
  /** A way to order keys as unsigned bytes. */
  public enum Comparison {
    /** The engine's loop over eight bytes at a time. */
    VARVE {
      @Override
      int compare(Key left, Key right) {
        return left.compareTo(right);
      }
    },
    /** The JDK's vectorised search for the first difference: Java's memcmp. */
    JDK {
      @Override
      int compare(Key left, Key right) {
        return Arrays.compareUnsigned(
            left.array(), 0, left.length(), right.array(), 0, right.length());
      }
    },
    /** A loop over one byte at a time. */
    BYTEWISE {
      @Override
      int compare(Key left, Key right) {
        int common = Math.min(left.length(), right.length());
        for (int i = 0; i < common; i++) {
          int order = Byte.compareUnsigned(left.array()[i], right.array()[i]);
          if (order != 0) {
            return order;
          }
        }
        return left.length() - right.length();
      }
    };

    abstract int compare(Key left, Key right);
  }

  @Param({"16", "64", "256"})
  public int keyBytes;

  @Param({"0", "90"})
  public int sharedPercent;

  @Param public KeyPairs.Order order;
  @Param public Comparison comparison;

  private KeyPairs pairs;

  @Setup
  public void draw() {
    int sharedBytes = keyBytes * sharedPercent / 100;
    pairs = new KeyPairs(keyBytes, sharedBytes, order);
    for (int pair = 0; pair < KeyPairs.COUNT; pair++) {
      int found = compare();
      int expected =
          Byte.compareUnsigned(
              pairs.left().array()[sharedBytes], pairs.right().array()[sharedBytes]);
      check(Integer.signum(found) == Integer.signum(expected), "Two keys are in the wrong order");
    }
  }

  @Benchmark
  public int compare() {
    pairs.advance();
    return comparison.compare(pairs.left(), pairs.right());
  }
}
