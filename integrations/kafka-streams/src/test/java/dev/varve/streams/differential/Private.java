package dev.varve.streams.differential;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.stream.Stream;

/** Reaches members that Kafka hides. If one has moved, that is an error and never an answer. */
final class Private {
  private Private() {}

  static <T> T get(Object owner, String name, Class<T> type) {
    try {
      return type.cast(field(owner, name).get(owner));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  static void set(Object owner, String name, Object value) {
    try {
      field(owner, name).set(owner, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  static Object call(Object owner, String name, Object... arguments) {
    Method method =
        Stream.of(owner.getClass().getDeclaredMethods(), owner.getClass().getMethods())
            .flatMap(Stream::of)
            .filter(it -> it.getName().equals(name) && it.getParameterCount() == arguments.length)
            .findFirst()
            .orElseThrow(() -> new LinkageError(name));
    method.setAccessible(true);
    try {
      return method.invoke(owner, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof RuntimeException thrown) {
        throw thrown;
      }
      throw new AssertionError(name, e);
    } catch (IllegalAccessException e) {
      throw new LinkageError(name, e);
    }
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
