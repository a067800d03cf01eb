package dev.varve.internal.state;

import dev.varve.spi.Merger;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What a merger's check of an operand looks at. Only one that reads the bytes needs arrays. */
enum OperandCheck {
  NOTHING,
  EIGHT_BYTES,
  CONTENT;

  static OperandCheck of(@Nullable Merger merger) {
    if (merger == null || merger.equals(Merger.sortedInts())) {
      return CONTENT;
    } else if (merger.equals(Merger.longSum()) || merger.equals(Merger.littleEndianSum())) {
      return EIGHT_BYTES;
    } else if (Merger.builtIn(merger.name()).filter(merger::equals).isPresent()) {
      return NOTHING;
    }
    try {
      Method check = merger.getClass().getMethod("checkOperand", byte[].class, byte[].class);
      return check.getDeclaringClass() == Merger.class ? NOTHING : CONTENT;
    } catch (NoSuchMethodException renamedByAnObfuscator) {
      return CONTENT;
    }
  }

  boolean acceptsUnseen(long operandBytes) {
    return this == NOTHING || (this == EIGHT_BYTES && operandBytes == Long.BYTES);
  }
}
