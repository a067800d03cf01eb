package dev.varve.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.lang.reflect.Field;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EngineConstantsTest {
  static Stream<Arguments> copies() {
    return Stream.of(
        arguments("policy.LayoutPolicy", "NEARLY_FULL", EngineConstants.NEARLY_FULL),
        arguments("policy.BlobGarbageCollection", "ROUND_SHARE", EngineConstants.ROUND_SHARE),
        arguments("table.Frame", "POINTER_BYTES", EngineConstants.BLOCK_POINTER_BYTES),
        arguments("table.BlobPointer", "BYTES", EngineConstants.BLOB_POINTER_BYTES));
  }

  @ParameterizedTest
  @MethodSource("copies")
  void eachEqualsTheEnginesOwn(String owner, String name, Number copy)
      throws ReflectiveOperationException {
    Field original = Class.forName("dev.varve.internal." + owner).getDeclaredField(name);
    original.setAccessible(true);

    assertThat(copy).as("the copy of %s.%s", owner, name).isEqualTo(original.get(null));
  }
}
