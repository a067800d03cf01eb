package dev.varve.typed;

import dev.varve.error.StoreException;
import dev.varve.typed.internal.Shape;
import dev.varve.typed.internal.Shape.Choice;
import dev.varve.typed.internal.Shape.Component;
import dev.varve.typed.internal.Shape.Descending;
import dev.varve.typed.internal.Shape.Tuple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether a codec reads rightly all that a recorded one has written. */
final class Evolution {
  private Evolution() {}

  /**
   * Throws unless the codec is the recorded one, or has only grown.
   *
   * @param subject what the codec is for, such as "The values of the map orders"
   * @param mayGrow whether a record may have gained components at its end
   */
  static void check(String subject, Shape recorded, Shape given, boolean mayGrow) {
    String problem = difference("", recorded, given, mayGrow);
    if (problem != null) {
      throw new StoreException(
          "%s have the codec %s, and cannot be opened with %s%s"
              .formatted(subject, recorded, given, problem));
    }
  }

  /** Returns null, or the end of a sentence. The path names the component that is compared. */
  private static @Nullable String difference(
      String path, Shape recorded, Shape given, boolean mayGrow) {
    if (recorded instanceof Descending old && given instanceof Descending now) {
      return difference(path, old.ascending(), now.ascending(), mayGrow);
    } else if (recorded instanceof Tuple old && given instanceof Tuple now) {
      return ofComponents(path.isEmpty() ? "" : path + ".", old, now, mayGrow);
    } else if (recorded instanceof Choice old && given instanceof Choice now) {
      for (int i = 0; i < old.constants().size(); i++) {
        if (now.constants().indexOf(old.constants().get(i)) != i) {
          return problem(path, "has lost or moved its constant " + old.constants().get(i));
        }
      }
      return null;
    }
    return recorded.equals(given) ? null : path.isEmpty() ? "" : changedType(path);
  }

  private static @Nullable String ofComponents(
      String path, Tuple recorded, Tuple given, boolean mayGrow) {
    List<Component> components = given.components();
    int count = recorded.components().size();
    for (int i = 0; i < count; i++) {
      Component old = recorded.components().get(i);
      if (i == components.size()) {
        return problem(path + old.name(), "is missing");
      }
      Component now = components.get(i);
      String problem =
          !old.name().equals(now.name())
              ? problem(path + old.name(), "has " + now.name() + " in its place")
              : old.isNullable() != now.isNullable()
                  ? changedType(path + old.name())
                  : difference(path + old.name(), old.shape(), now.shape(), /* mayGrow= */ false);
      if (problem != null) {
        return problem;
      }
    }
    return mayGrow || components.size() == count
        ? null
        : problem(
            path + components.get(count).name(),
            "is new, and only the outermost record of a value may gain one");
  }

  private static String changedType(String path) {
    return problem(path, "has another type");
  }

  private static String problem(String path, String what) {
    return ": the component " + path + " " + what;
  }
}
