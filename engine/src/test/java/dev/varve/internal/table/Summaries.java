package dev.varve.internal.table;

import dev.varve.internal.io.Decoder;
import dev.varve.internal.io.Encoder;
import java.util.Arrays;

/** Lets the fuzz targets reach the parser of summaries. */
public final class Summaries {
  private Summaries() {}

  /** Decodes a summary, and encodes it again. */
  public static byte[] recode(Decoder summary) {
    Encoder encoded = Summary.decode(summary).encode();
    return Arrays.copyOf(encoded.array(), encoded.length());
  }
}
