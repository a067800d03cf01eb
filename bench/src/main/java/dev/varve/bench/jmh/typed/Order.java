package dev.varve.bench.jmh.typed;

import java.time.Instant;
import java.util.Base64;
import java.util.SplittableRandom;

/** A row of about 130 bytes, which is a function of its key. */
public record Order(String customer, Instant placed, long cents, String note) {
  static Order of(long key) {
    SplittableRandom random = new SplittableRandom(key);
    byte[] note = new byte[72];
    random.nextBytes(note);
    return new Order(
        "customer-" + random.nextInt(100_000),
        Instant.ofEpochSecond(1_700_000_000 + key, random.nextInt(1000) * 1_000_000L),
        key,
        Base64.getEncoder().encodeToString(note));
  }
}
