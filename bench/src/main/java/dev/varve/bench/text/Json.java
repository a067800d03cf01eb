package dev.varve.bench.text;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import dev.varve.bench.Labels;
import dev.varve.options.Layout;
import java.util.Arrays;

/** The JSON that users see: fields in snake case, constants by their labels, and nulls kept. */
public final class Json {
  private static final JsonSerializer<Enum<?>> TO_LABEL =
      (constant, _, _) -> new JsonPrimitive(Labels.of(constant));
  private static final JsonDeserializer<Enum<?>> FROM_LABEL =
      (json, type, _) ->
          Arrays.stream(((Class<?>) type).getEnumConstants())
              .<Enum<?>>map(constant -> (Enum<?>) constant)
              .filter(constant -> Labels.of(constant).equals(json.getAsString()))
              .findFirst()
              .orElseThrow(() -> new JsonParseException("unknown name " + json));
  private static final JsonSerializer<Layout> AS_TEXT =
      (layout, _, _) -> new JsonPrimitive(layout.toString());

  public static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .registerTypeHierarchyAdapter(Enum.class, TO_LABEL)
          .registerTypeHierarchyAdapter(Enum.class, FROM_LABEL)
          .registerTypeAdapter(Layout.class, AS_TEXT)
          .serializeNulls()
          .disableHtmlEscaping()
          .setPrettyPrinting()
          .create();

  private Json() {}

  public static JsonObject objectOf(Record value) {
    return GSON.toJsonTree(value).getAsJsonObject();
  }
}
