package dev.balboa.io;

import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.UINT8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.internal.files.Float8;
import dev.balboa.internal.tensor.Axes;
import dev.balboa.internal.tensor.ComplexTensor;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Spec;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The start of a safetensors file: the length of a JSON object, and that object.
 *
 * @param entries the tensors, in the header's order
 * @param metadata free text by key
 * @param dataStart the position in the file that the entries' offsets count from
 */
record SafetensorsHeader(Map<String, Entry> entries, Map<String, String> metadata, long dataStart) {
  static final String METADATA = "__metadata__";

  /** The safetensors package's own limit. */
  private static final int LONGEST = 100_000_000;

  private static final int LONGEST_STRING = 20_000_000;
  private static final int LONGEST_ENTRY = 1 << 16;

  /** The format needs 3. More can come only in a field that readers skip. */
  private static final int DEEPEST = 128;

  static final JsonFactory JSON =
      JsonFactory.builder()
          // Buffers that stay with the thread would keep our class loader alive.
          .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxNameLength(LONGEST_STRING)
                  .maxStringLength(LONGEST_STRING)
                  .build())
          .build();

  /**
   * Where a tensor lies.
   *
   * @param name its name
   * @param type its dtype as the file spells it, which may be one that we lack
   * @param sizes its shape
   * @param begin the offset of its first byte
   * @param end the offset after its last byte
   */
  record Entry(String name, String type, List<Long> sizes, long begin, long end) {
    /** Returns its format, if that is one of 8-bit floats. */
    Optional<Float8> float8() {
      return Arrays.stream(Float8.values()).filter(format -> type.equals("F8_" + format)).findAny();
    }

    /** Returns the type and shape of the tensor that it gives. */
    Spec spec(Source file) throws IOException {
      Spec stored = stored(file);
      return float8().isPresent() ? new Spec(BFLOAT16, stored.shape()) : stored;
    }

    /** Returns the tensor, given the {@link #stored} one. */
    Tensor decoded(Dense stored) {
      return float8()
          .map(format -> format.widen(stored))
          .orElseGet(() -> ComplexTensor.unpacked(stored));
    }

    /** Returns the type and shape of its bytes, if they account for them. */
    Spec stored(Source file) throws IOException {
      if (float8().isPresent()) {
        return checked(file.entry(name), UINT8);
      }
      for (DType dtype : DType.values()) {
        if (code(dtype).equals(type)) {
          return checked(file.entry(name), dtype);
        }
      }
      throw file.entry(name).error("the dtype %s is not supported.".formatted(Source.quote(type)));
    }

    private Spec checked(Source source, DType dtype) throws IOException {
      Spec spec = Limits.spec(source, dtype, sizes);
      if (TensorBytes.size(spec) != end - begin) {
        throw source.error(
            "the header claims %s, which takes %s bytes, but its data_offsets span %s."
                .formatted(spec, TensorBytes.size(spec), end - begin));
      }
      return spec;
    }
  }

  static SafetensorsHeader read(Source source, FileChannel in) throws IOException {
    long length = length(source, in);
    try (JsonParser json = JSON.createParser(next(in, length))) {
      SafetensorsHeader header = parse(source, json, Long.BYTES + length);
      if (json.nextToken() != null) {
        throw source.error("the header goes on after its JSON object.");
      }
      header.checkOffsets(source, in.size() - header.dataStart());
      return header;
    } catch (JsonProcessingException e) {
      String place =
          e.getLocation() == null
              ? ""
              : " at byte " + (Long.BYTES + e.getLocation().getByteOffset());
      throw source.error(
          "the header's JSON is damaged%s: %s"
              .formatted(place, Source.quote(e.getOriginalMessage())),
          e);
    } catch (CharConversionException e) {
      throw source.error("the header's JSON is not UTF-8.", e);
    }
  }

  /** Returns the bytes before the data, padded so that the data is aligned. */
  static ByteBuffer encode(String op, List<Entry> entries, Map<String, String> metadata)
      throws IOException {
    Limits.requireFewToWrite(op, entries.size() + metadata.size());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.writeBytes(new byte[Long.BYTES]);
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      if (!metadata.isEmpty()) {
        json.writeObjectFieldStart(METADATA);
        for (Map.Entry<String, String> note : metadata.entrySet()) {
          json.writeStringField(shortText(op, note.getKey()), shortText(op, note.getValue()));
        }
        json.writeEndObject();
      }
      for (Entry entry : entries) {
        json.writeObjectFieldStart(shortText(op, entry.name()));
        json.writeStringField("dtype", entry.type());
        writeNumbers(json, "shape", entry.sizes());
        writeNumbers(json, "data_offsets", List.of(entry.begin(), entry.end()));
        json.writeEndObject();
      }
      json.writeEndObject();
    }
    while (bytes.size() % Long.BYTES != 0) {
      bytes.write(' ');
    }
    long length = (long) bytes.size() - Long.BYTES;
    if (length > LONGEST) {
      throw new IllegalArgumentException(
          "%s: the header would take %s bytes, and the limit is %s."
              .formatted(op, length, LONGEST));
    }
    return ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN).putLong(0, length);
  }

  static String code(DType dtype) {
    String kind =
        dtype.isComplex() ? "C" : dtype.isFloating() ? "F" : dtype.isUnsigned() ? "U" : "I";
    return switch (dtype) {
      case BOOL -> "BOOL";
      case BFLOAT16 -> "BF16";
      default -> kind + dtype.byteSize() * Byte.SIZE;
    };
  }

  private static long length(Source source, FileChannel in) throws IOException {
    ByteBuffer start = TensorBytes.read(source, in, Long.BYTES, "the header");
    long length = start.getLong(0);
    if (StandardCharsets.ISO_8859_1.decode(start).toString().equals("version ")) {
      throw source.error("is a Git LFS pointer, with no header. Fetch the data with git lfs pull.");
    }
    if (length < 0 || length > in.size() - Long.BYTES) {
      throw source.error(
          "is cut short, or is not a safetensors file: the header claims %s bytes, and the file has %s."
              .formatted(Long.toUnsignedString(length), in.size()));
    }
    if (length > LONGEST) {
      throw source.error(
          "the header claims to be %s bytes long, and the limit is %s.".formatted(length, LONGEST));
    }
    return length;
  }

  private static SafetensorsHeader parse(Source source, JsonParser json, long dataStart)
      throws IOException {
    Map<String, Entry> entries = new LinkedHashMap<>();
    Map<String, String> metadata = new LinkedHashMap<>();
    json.nextToken();
    expect(source, json, JsonToken.START_OBJECT, "a JSON object");
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String name = json.currentName();
      JsonToken value = json.nextToken();
      if (!name.equals(METADATA)) {
        entries.put(name, parseEntry(source.entry(name), json, name));
        Limits.requireFew(source, entries.size() + metadata.size());
      } else if (value != JsonToken.VALUE_NULL) {
        expect(source, json, JsonToken.START_OBJECT, "an object of metadata");
        while (json.nextToken() == JsonToken.FIELD_NAME) {
          json.nextToken();
          expect(source, json, JsonToken.VALUE_STRING, "a string of metadata");
          metadata.put(json.currentName(), json.getText());
          Limits.requireFew(source, entries.size() + metadata.size());
        }
      }
    }
    return new SafetensorsHeader(entries, metadata, dataStart);
  }

  private static Entry parseEntry(Source source, JsonParser json, String name) throws IOException {
    expect(source, json, JsonToken.START_OBJECT, "an object");
    long start = json.currentTokenLocation().getByteOffset();
    String type = null;
    List<Long> sizes = null;
    List<Long> offsets = List.of();
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String field = json.currentName();
      json.nextToken();
      switch (field) {
        case "dtype" -> {
          expect(source, json, JsonToken.VALUE_STRING, "a dtype's name");
          type = json.getText();
        }
        case "shape" -> sizes = parseNumbers(source, json, field);
        case "data_offsets" -> offsets = parseNumbers(source, json, field);
        default -> skipValue(source, json, start);
      }
    }
    if (type == null || sizes == null || offsets.size() != 2) {
      String lacking = type == null ? "dtype" : sizes == null ? "shape" : "pair of data_offsets";
      throw source.error("the header gives it no " + lacking + ".");
    }
    if (sizes.size() > Axes.MAX_RANK) {
      throw Limits.tooManyAxes(source);
    }
    return new Entry(name, type, sizes, offsets.get(0), offsets.get(1));
  }

  /** Skips a field that the format lacks. The parser keeps its names, to look for duplicates. */
  private static void skipValue(Source source, JsonParser json, long entryStart)
      throws IOException {
    int depth = 0;
    do {
      if (json.currentTokenLocation().getByteOffset() - entryStart > LONGEST_ENTRY) {
        throw source.error("its unknown fields take more than %s bytes.".formatted(LONGEST_ENTRY));
      }
      depth += json.currentToken().isStructStart() ? 1 : json.currentToken().isStructEnd() ? -1 : 0;
    } while (depth > 0 && json.nextToken() != null);
  }

  private static List<Long> parseNumbers(Source source, JsonParser json, String field)
      throws IOException {
    expect(source, json, JsonToken.START_ARRAY, "an array for " + field);
    List<Long> numbers = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      expect(source, json, JsonToken.VALUE_NUMBER_INT, "an integer in " + field);
      // One too many is enough for the caller to refuse them.
      if (numbers.size() <= Axes.MAX_RANK) {
        numbers.add(json.getLongValue());
      }
    }
    return numbers;
  }

  private static void expect(Source source, JsonParser json, JsonToken token, String phrase)
      throws IOException {
    if (json.currentToken() != token) {
      long at = Long.BYTES + Math.max(0, json.currentTokenLocation().getByteOffset());
      throw source.error("the header should have %s at byte %s.".formatted(phrase, at));
    }
  }

  /** Returns the next bytes as a stream, so that a long header is never held whole. */
  private static InputStream next(FileChannel in, long length) throws IOException {
    long end = in.position() + length;
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] into, int offset, int count) throws IOException {
        long left = end - in.position();
        return left == 0 ? -1 : in.read(ByteBuffer.wrap(into, offset, (int) Math.min(count, left)));
      }
    };
  }

  /** The format has tensors tile the data, so a small file cannot unpack into many copies. */
  private void checkOffsets(Source source, long dataSize) throws IOException {
    List<Entry> ordered = new ArrayList<>(entries.values());
    ordered.sort(Comparator.comparingLong(Entry::begin).thenComparingLong(Entry::end));
    long end = 0;
    for (Entry entry : ordered) {
      String problem = misplacement(entry, end, dataSize);
      if (problem != null) {
        throw source
            .entry(entry.name())
            .error("its data_offsets [%s, %s] %s.".formatted(entry.begin(), entry.end(), problem));
      }
      end = entry.end();
    }
    if (end < dataSize) {
      throw source.error(
          "the %s bytes from byte %s on belong to no tensor."
              .formatted(dataSize - end, dataStart + end));
    }
  }

  private static @Nullable String misplacement(Entry entry, long previousEnd, long dataSize) {
    if (entry.begin() < 0 || entry.end() < entry.begin()) {
      return "are negative or reversed";
    }
    if (entry.end() > dataSize) {
      return "reach past the " + dataSize + " bytes of data. The file may be cut short";
    }
    if (entry.begin() != previousEnd) {
      return entry.begin() < previousEnd ? "overlap another tensor's" : "leave a gap before them";
    }
    return null;
  }

  private static void writeNumbers(JsonGenerator json, String field, List<Long> numbers)
      throws IOException {
    json.writeArrayFieldStart(field);
    for (long number : numbers) {
      json.writeNumber(number);
    }
    json.writeEndArray();
  }

  private static String shortText(String op, String text) {
    Entries.requireText(op, text);
    if (text.length() > LONGEST_STRING) {
      throw new IllegalArgumentException(
          "%s: %s is longer than %s characters.".formatted(op, Source.quote(text), LONGEST_STRING));
    }
    return text;
  }
}
