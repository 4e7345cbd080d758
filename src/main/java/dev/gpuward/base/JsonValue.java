package dev.gpuward.base;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/** JSON that was read. Asking for the wrong type is a {@link Failure} that names the place. */
public final class JsonValue {
  private static final int MAX_NESTING = 64;
  private static final int MAX_TOKENS = 2_000_000;
  private static final JsonFactory STRICT =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_NESTING)
                  .maxTokenCount(MAX_TOKENS)
                  .build())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private final String document;
  private final String place;
  private final @Nullable Object value;

  private JsonValue(String document, String place, @Nullable Object value) {
    this.document = document;
    this.place = place;
    this.value = value;
  }

  /** Reads one value. Errors call it by the document's name. */
  public static JsonValue parse(String document, byte[] json) {
    try (JsonParser in = STRICT.createParser(ObjectReadContext.empty(), json)) {
      if (in.nextToken() == null) {
        throw new Failure(document + " is empty");
      }
      var value = new JsonValue(document, "", read(in));
      if (in.nextToken() != null) {
        throw new Failure(document + " has more text after its JSON");
      }
      return value;
    } catch (JacksonException e) {
      TokenStreamLocation at = e.getLocation();
      String line = at == null || at.getLineNr() < 1 ? "" : " at line " + at.getLineNr();
      throw new Failure(document + " is not valid JSON" + line + ": " + complaint(e), e);
    }
  }

  /** Jackson's message, without its advice to programmers. */
  public static String complaint(JacksonException e) {
    return e.getOriginalMessage()
        .replaceAll(
            "(?s), from `[^`]*`|( \\(start marker| \\(not recognized as one|: enable `).*", "");
  }

  private static @Nullable Object read(JsonParser in) {
    return switch (in.currentToken()) {
      case START_OBJECT -> {
        var fields = new LinkedHashMap<String, @Nullable Object>();
        for (String key; (key = in.nextName()) != null; ) {
          in.nextToken();
          fields.put(key, read(in));
        }
        yield fields;
      }
      case START_ARRAY -> {
        var items = new ArrayList<@Nullable Object>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(in));
        }
        yield items;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> in.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> null;
      default -> in.getString();
    };
  }

  /** A field that may be missing or null. */
  public Optional<JsonValue> find(String key) {
    return Optional.ofNullable(as(Map.class, "an object").get(key)).map(field -> child(key, field));
  }

  public JsonValue get(String key) {
    return find(key).orElseThrow(() -> child(key, null).invalid("is missing"));
  }

  public Map<String, JsonValue> fields() {
    var fields = new LinkedHashMap<String, JsonValue>();
    Map<?, ?> object = as(Map.class, "an object");
    object.forEach((key, field) -> fields.put(key.toString(), child(key.toString(), field)));
    return fields;
  }

  public List<JsonValue> items() {
    List<?> items = as(List.class, "a list");
    return IntStream.range(0, items.size())
        .mapToObj(i -> new JsonValue(document, place + "[" + i + "]", items.get(i)))
        .toList();
  }

  /** The items of a list that may be left out. */
  public List<JsonValue> items(String key) {
    return find(key).map(JsonValue::items).orElse(List.of());
  }

  public boolean isList() {
    return value instanceof List;
  }

  public String text() {
    return as(String.class, "text");
  }

  public boolean asBoolean() {
    return as(Boolean.class, "true or false");
  }

  public long asLong() {
    return value instanceof Integer small ? small : as(Long.class, "a whole number");
  }

  /** A whole number that must lie in that range. */
  public long asLong(long least, long most) {
    if (asLong() < least || asLong() > most) {
      throw invalid("must be from " + least + " to " + most);
    }
    return asLong();
  }

  /** The constant that this text names, as its toString does. */
  public <T> T oneOf(T[] constants) {
    for (T constant : constants) {
      if (constant.toString().equals(text())) {
        return constant;
      }
    }
    throw invalid("must be one of " + Text.and(List.of(constants)));
  }

  /** A flag that may be left out. */
  public boolean isSet(String key) {
    return find(key).filter(JsonValue::asBoolean).isPresent();
  }

  Optional<Object> content() {
    return Optional.ofNullable(value);
  }

  /** An error about this value, such as {@code invalid("must be a path")}. */
  public Failure invalid(String complaint) {
    return new Failure(document + (place.isEmpty() ? "" : ": " + place) + " " + complaint);
  }

  private JsonValue child(String key, @Nullable Object field) {
    return new JsonValue(document, place.isEmpty() ? key : place + "." + key, field);
  }

  private <T> T as(Class<T> type, String description) {
    if (value == null || !type.isInstance(value)) {
      throw invalid("must be " + description);
    }
    return type.cast(value);
  }
}
