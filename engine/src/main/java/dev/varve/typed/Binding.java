package dev.varve.typed;

import static java.util.Objects.requireNonNull;

import dev.varve.typed.internal.Shape;
import dev.varve.typed.internal.Shape.Scalar;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts the objects of one Java type to and from the parts of its {@link Shape}. */
record Binding(Shape shape, UnaryOperator<Object> toPart, UnaryOperator<Object> fromPart) {
  private static final Map<Class<?>, Scalar> SCALARS =
      Map.of(
          Boolean.class, Scalar.BOOLEAN,
          Integer.class, Scalar.INT,
          Long.class, Scalar.LONG,
          Double.class, Scalar.DOUBLE,
          String.class, Scalar.STRING,
          byte[].class, Scalar.BYTES,
          Instant.class, Scalar.INSTANT,
          UUID.class, Scalar.UUID);

  static Binding of(Scalar scalar) {
    return new Binding(scalar, UnaryOperator.identity(), UnaryOperator.identity());
  }

  /** All reflection happens here. Later calls go through method handles. */
  static Binding ofRecord(Class<?> type, List<Class<?>> enclosing) {
    if (!type.isRecord()) {
      throw new IllegalArgumentException(type.getName() + " is not a record");
    }
    RecordComponent[] declared = type.getRecordComponents();
    List<Class<?>> path = Stream.concat(enclosing.stream(), Stream.of(type)).toList();
    List<Shape.Component> components = new ArrayList<>();
    Binding[] bindings = new Binding[declared.length];
    MethodHandle[] accessors = new MethodHandle[declared.length];
    Class<?>[] types = new Class<?>[declared.length];
    MethodHandle constructor;
    try {
      for (int i = 0; i < declared.length; i++) {
        types[i] = declared[i].getType();
        bindings[i] = ofComponent(declared[i], path);
        components.add(
            new Shape.Component(declared[i].getName(), bindings[i].shape, !types[i].isPrimitive()));
        accessors[i] =
            MethodHandles.lookup()
                .unreflect(accessible(declared[i].getAccessor()))
                .asType(MethodType.genericMethodType(1));
      }
      constructor =
          MethodHandles.lookup()
              .unreflectConstructor(accessible(type.getDeclaredConstructor(types)))
              .asSpreader(Object[].class, types.length)
              .asType(MethodType.genericMethodType(1));
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw new IllegalArgumentException(
          "The record %s is out of reach: add 'opens %s to dev.varve;' to its module"
              .formatted(type.getName(), type.getPackageName()),
          e);
    }
    return new Binding(
        new Shape.Tuple(List.copyOf(components)),
        record -> takeApart(type.cast(record), accessors, bindings),
        parts -> putTogether((@Nullable Object[]) parts, constructor, bindings));
  }

  @SuppressWarnings("EnumOrdinal") // The store records the order of the constants.
  private static Binding ofComponent(RecordComponent component, List<Class<?>> path) {
    Class<?> type = MethodType.methodType(component.getType()).wrap().returnType();
    Scalar scalar = SCALARS.get(type);
    if (scalar != null) {
      return of(scalar);
    } else if (type.isEnum()) {
      Object[] constants = type.getEnumConstants();
      return new Binding(
          new Shape.Choice(Stream.of(constants).map(it -> ((Enum<?>) it).name()).toList()),
          constant -> ((Enum<?>) constant).ordinal(),
          ordinal -> constants[(Integer) ordinal]);
    } else if (type.isRecord() && !path.contains(type)) {
      return ofRecord(type, path);
    }
    throw new IllegalArgumentException(
        ("The component %s of %s is a %s. A tuple takes boolean, int, long, double, their boxes,"
                + " String, byte[], Instant, UUID, enums, and records that do not contain"
                + " themselves. For any other value use Codec.of")
            .formatted(
                component.getName(),
                path.getLast().getName(),
                component.getGenericType().getTypeName()));
  }

  private static Object takeApart(Object record, MethodHandle[] accessors, Binding[] bindings) {
    @Nullable Object[] parts = new Object[accessors.length];
    for (int i = 0; i < parts.length; i++) {
      Object value = call(accessors[i], record);
      parts[i] = value == null ? null : bindings[i].toPart.apply(value);
    }
    return parts;
  }

  private static Object putTogether(
      @Nullable Object[] parts, MethodHandle constructor, Binding[] bindings) {
    for (int i = 0; i < parts.length; i++) {
      Object part = parts[i];
      parts[i] = part == null ? null : bindings[i].fromPart.apply(part);
    }
    return requireNonNull(call(constructor, parts));
  }

  private static @Nullable Object call(MethodHandle handle, Object argument) {
    try {
      return (Object) handle.invokeExact(argument);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable undeclared) {
      throw new IllegalStateException(undeclared);
    }
  }

  private static <T extends AccessibleObject> T accessible(T member) {
    member.setAccessible(true);
    return member;
  }
}
