package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.Strictness;
import dev.varve.cli.text.LdbText;
import dev.varve.typed.internal.Shape;
import dev.varve.typed.internal.Shape.Scalar;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The form of a built-in codec: a record as a JSON object, and anything else as its text. */
record TypedForm(Shape shape) implements Form {
  private static final Gson JSON = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  @Override
  public byte[] parse(String label, String argument) {
    return encode(label, argument, /* mayEndEarly= */ false);
  }

  @Override
  public byte[] parseBound(String label, String argument) {
    return encode(label, argument, /* mayEndEarly= */ true);
  }

  @Override
  public byte[] parsePrefix(String label, String argument) {
    byte[] whole = parseBound(label, argument);
    if (type() == Scalar.STRING || type() == Scalar.BYTES) {
      return Arrays.copyOf(whole, whole.length - 2); // A descending one, less its end mark.
    }
    UsageException.require(
        type() instanceof Shape.Tuple,
        label + " does not apply to keys of the type " + shape + "; give --from and --until");
    return whole;
  }

  @Override
  public byte[] ofCell(String label, byte[] cell) {
    return parse(label, new String(cell, UTF_8));
  }

  @Override
  public byte[] format(byte[] bytes) {
    JsonElement json = toJson(bytes);
    return (json.isJsonObject() ? json.toString() : json.getAsString()).getBytes(UTF_8);
  }

  @Override
  public JsonElement toJson(byte[] bytes) {
    try {
      return toJson(type(), shape.decode(bytes));
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "%s is not a %s; give --hex".formatted(Notation.hexadecimal().abbreviate(bytes), shape));
    }
  }

  @Override
  public String quote(byte[] bytes) {
    return toJson(bytes).toString();
  }

  boolean reads(byte[] bytes) {
    try {
      var _ = shape.decode(bytes);
      return true;
    } catch (IllegalArgumentException notOfThisShape) {
      return false;
    }
  }

  private Shape type() {
    return shape instanceof Shape.Descending(Shape ascending) ? ascending : shape;
  }

  private byte[] encode(String label, String argument, boolean mayEndEarly) {
    var _ = new Notation().parse(label, argument); // Refuses an argument that was not UTF-8.
    try {
      JsonElement json =
          type() instanceof Shape.Tuple
              ? JSON.fromJson(argument, JsonElement.class)
              : new JsonPrimitive(argument);
      return shape.encode(partOf(type(), json, label, mayEndEarly));
    } catch (JsonParseException e) {
      throw new UsageException(label + " must be a JSON object of " + type());
    }
  }

  private static Object partOf(
      Shape type, @Nullable JsonElement json, String label, boolean mayEndEarly) {
    if (type instanceof Shape.Tuple tuple && json instanceof JsonObject object) {
      return partsOf(tuple, object, label, mayEndEarly);
    }
    String problem = "%s must be of the type %s, and is %s".formatted(label, type, json);
    if (type instanceof Shape.Tuple || !(json instanceof JsonPrimitive primitive)) {
      throw new UsageException(problem);
    }
    String text = primitive.getAsString();
    try {
      if (type instanceof Shape.Choice(List<String> constants)) {
        return Objects.checkIndex(constants.indexOf(text), constants.size());
      }
      return switch ((Scalar) type) {
        case BOOLEAN -> Objects.checkIndex(List.of("false", "true").indexOf(text), 2) == 1;
        case INT -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case DOUBLE -> {
          UsageException.require(text.matches("NaN|-?Infinity|[-+.\\deE]+"), problem);
          yield Double.valueOf(text);
        }
        case STRING -> {
          UsageException.require(primitive.isString(), problem);
          yield text;
        }
        case BYTES -> Notation.hexadecimal().parse(label, text);
        case INSTANT -> Instant.parse(text);
        case UUID -> {
          UUID id = UUID.fromString(text); // It would pad groups that are too short.
          UsageException.require(id.toString().equalsIgnoreCase(text), problem);
          yield id;
        }
      };
    } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
      throw new UsageException(problem);
    }
  }

  private static Object partsOf(
      Shape.Tuple tuple, JsonObject object, String label, boolean mayEndEarly) {
    List<Shape.Component> components = tuple.components();
    for (String name : object.keySet()) {
      UsageException.require(
          components.stream().anyMatch(it -> it.name().equals(name)),
          "%s has no component '%s': it is a %s".formatted(label, name, tuple));
    }
    @Nullable Object[] parts = new Object[mayEndEarly ? object.size() : components.size()];
    for (int i = 0; i < parts.length; i++) {
      Shape.Component component = components.get(i);
      JsonElement json = object.get(component.name());
      UsageException.require(
          json != null, label + " lacks its component '" + component.name() + "'");
      parts[i] =
          json instanceof JsonNull && component.isNullable()
              ? null
              : partOf(
                  component.shape(),
                  json,
                  label + "." + component.name(),
                  /* mayEndEarly= */ false);
    }
    return parts;
  }

  private static JsonElement toJson(Shape type, @Nullable Object part) {
    return switch (part) {
      case null -> JsonNull.INSTANCE;
      case Object[] parts -> {
        JsonObject object = new JsonObject();
        for (int i = 0; i < parts.length; i++) {
          Shape.Component component = ((Shape.Tuple) type).components().get(i);
          object.add(component.name(), toJson(component.shape(), parts[i]));
        }
        yield object;
      }
      case Integer ordinal when type instanceof Shape.Choice(List<String> constants) ->
          new JsonPrimitive(constants.get(ordinal));
      case Number number when Double.isFinite(number.doubleValue()) -> new JsonPrimitive(number);
      case Boolean flag -> new JsonPrimitive(flag);
      case byte[] bytes -> new JsonPrimitive(LdbText.hex(bytes));
      default -> new JsonPrimitive(part.toString());
    };
  }
}
