package dev.varve.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Range;
import dev.varve.options.Budget;
import dev.varve.options.KeyspaceOptions;
import dev.varve.options.Layout;
import dev.varve.options.Options;
import dev.varve.options.Tuning;
import dev.varve.spi.Merger;
import dev.varve.spi.StoreListener;
import dev.varve.testing.Rows;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Finds the public methods of a handle by reflection, so that a new one is tested unasked. */
final class Calls {
  private static final Set<String> OF_OBJECT = Set.of("equals", "hashCode", "toString");

  private final List<Object> samples;

  Calls(Keyspace keyspace, Path directory) {
    samples =
        List.of(
            keyspace,
            directory,
            "rows",
            Rows.key(1),
            new byte[][] {Rows.key(1)},
            new int[1],
            List.of(Rows.key(1)),
            MemorySegment.ofArray(Rows.key(1)),
            Range.all(),
            Layout.leveled(),
            new Batch().delete(keyspace, Rows.key(1)),
            Function.identity(),
            UnaryOperator.identity(),
            Duration.ZERO,
            Instant.MAX,
            InstantSource.system(),
            Budget.ofBytes(16 << 20),
            Options.defaults(),
            KeyspaceOptions.defaults(),
            Tuning.defaults(),
            Map.of(keyspace, List.of()),
            Merger.longSum(),
            new StoreListener() {});
  }

  /** A sound call of each instance method, by signature. */
  Map<String, ThrowingCallable> valid(Object handle, String... except) {
    Map<String, ThrowingCallable> calls = new TreeMap<>();
    for (Method method : methods(handle)) {
      if (!Modifier.isStatic(method.getModifiers())
          && !List.of(except).contains(method.getName())) {
        calls.put(method.toString(), call(handle, method, arguments(method)));
      }
    }
    assertThat(calls).isNotEmpty();
    return calls;
  }

  /** For each parameter of each method, a call in which it alone is null. */
  Map<String, ThrowingCallable> withOneNull(Object target) {
    Map<String, ThrowingCallable> calls = new TreeMap<>();
    for (Method method : methods(target)) {
      for (int i = 0; i < method.getParameterCount(); i++) {
        boolean standsForAbsent = method.getName().equals("compareAndSet") && i > 0;
        if (method.getParameterTypes()[i].isPrimitive() || standsForAbsent) {
          continue;
        }
        Object[] arguments = arguments(method);
        arguments[i] = null;
        calls.put("argument " + i + " of " + method, call(target, method, arguments));
      }
    }
    assertThat(calls).isNotEmpty();
    return calls;
  }

  private static List<Method> methods(Object target) {
    Class<?> type = target instanceof Class<?> named ? named : target.getClass();
    return Stream.of(type.getMethods())
        .filter(method -> method.getDeclaringClass() != Object.class)
        .filter(method -> !OF_OBJECT.contains(method.getName()))
        .filter(method -> !(target instanceof Class) || Modifier.isStatic(method.getModifiers()))
        .toList();
  }

  private Object[] arguments(Method method) {
    return Stream.of(method.getParameterTypes())
        .map(type ->
            type == int.class ? (Object) 1 : type == long.class ? (Object) 0L : sample(type))
        .toArray();
  }

  private Object sample(Class<?> type) {
    return Stream.concat(
            samples.stream(), Stream.ofNullable(type.getEnumConstants()).flatMap(Stream::of))
        .filter(type::isInstance)
        .findFirst()
        .orElseThrow(() -> new AssertionError("Add a sample of " + type));
  }

  private static ThrowingCallable call(Object target, Method method, Object[] arguments) {
    return () -> {
      try {
        method.invoke(target, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    };
  }
}
