package dev.varve.typed.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Reads the text of a {@link Shape}. Names in it are URL-encoded, so they hold no punctuation. */
final class ShapeText {
  private static final String PUNCTUATION = "(),:?";

  private final String text;
  private int position;

  private ShapeText(String text) {
    this.text = text;
  }

  /** Throws {@link IllegalArgumentException} for text that no shape has. */
  static Shape parse(String text) {
    Shape shape = new ShapeText(text).shape();
    if (!shape.toString().equals(text)) {
      throw new IllegalArgumentException("Not a codec: " + text);
    }
    return shape;
  }

  static String escape(String name) {
    return URLEncoder.encode(name, UTF_8);
  }

  static String unescape(String name) {
    return URLDecoder.decode(name, UTF_8);
  }

  private Shape shape() {
    String kind = word();
    return switch (kind) {
      case "tuple" -> new Shape.Tuple(list(this::component));
      case "enum" -> new Shape.Choice(list(this::word));
      case "descending" -> new Shape.Descending(only(this::shape));
      case "custom" -> new Shape.Custom(only(this::word));
      default -> Shape.Scalar.valueOf(kind.toUpperCase(Locale.ROOT));
    };
  }

  private Shape.Component component() {
    String name = word();
    take(':');
    return new Shape.Component(name, shape(), take('?'));
  }

  private <T> T only(Supplier<T> element) {
    take('(');
    T found = element.get();
    take(')');
    return found;
  }

  private <T> List<T> list(Supplier<T> element) {
    List<T> elements = new ArrayList<>();
    take('(');
    if (!take(')')) {
      do {
        elements.add(element.get());
      } while (take(','));
      take(')');
    }
    return List.copyOf(elements);
  }

  private String word() {
    int start = position;
    while (position < text.length() && PUNCTUATION.indexOf(text.charAt(position)) < 0) {
      position++;
    }
    return unescape(text.substring(start, position));
  }

  /** A mark that is missing shows when {@link #parse} prints the result again. */
  private boolean take(char mark) {
    boolean isNext = position < text.length() && text.charAt(position) == mark;
    position += isNext ? 1 : 0;
    return isNext;
  }
}
