package dev.balboa.tensorflow.model;

import dev.balboa.relocated.proto.GraphDef;
import dev.balboa.relocated.proto.GraphSchema;
import dev.balboa.relocated.proto.MetaGraphDef;
import dev.balboa.relocated.proto.MetaGraphSchema;
import dev.balboa.relocated.proto.SavedModel;
import dev.balboa.relocated.protobuf.ByteString;
import dev.balboa.relocated.protobuf.CodedInputStream;
import dev.balboa.relocated.protobuf.Descriptors.Descriptor;
import dev.balboa.relocated.protobuf.Message;
import dev.balboa.relocated.protobuf.TextFormat;
import dev.balboa.relocated.protobuf.UnsafeByteOperations;
import dev.balboa.relocated.protobuf.WireFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a GraphDef, a MetaGraphDef and a SavedModel apart, in binary or in text, and parses it. */
final class Messages {
  private static final int SNIFFED_BYTES = 4096;

  /** The parser takes the square of an integer's length to find that it is too large. */
  private static final int LONGEST_WORD = 1000;

  private Messages() {}

  /** Returns the graphs that a file holds. They keep referring to its bytes. */
  static List<MetaGraphDef> parse(byte[] bytes) throws IOException {
    return isText(bytes)
        ? parseText(new String(bytes, StandardCharsets.UTF_8))
        : parseBinary(UnsafeByteOperations.unsafeWrap(bytes));
  }

  /** A binary message has a control character among its first tags: 0x08, or 0x12 for field 2. */
  private static boolean isText(byte[] bytes) {
    for (int i = 0; i < Math.min(bytes.length, SNIFFED_BYTES); i++) {
      if (bytes[i] >= 0 && bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r')) {
        return false;
      }
    }
    return true;
  }

  private static List<MetaGraphDef> parseText(String text) throws IOException {
    checkWords(text);
    return switch (firstWord(text)) {
      case "saved_model_schema_version", "meta_graphs" ->
          merged(text, SavedModel.newBuilder()).getMetaGraphsList();
      case "meta_info_def", "graph_def", "saver_def", "collection_def", "signature_def" ->
          List.of(merged(text, MetaGraphDef.newBuilder()).build());
      default -> alone(merged(text, GraphDef.newBuilder()).build());
    };
  }

  /** Refuses a long run of letters and digits, unless it lies in a string or a comment. */
  private static void checkWords(String text) throws IOException {
    int length = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      length = Character.isLetterOrDigit(c) ? length + 1 : 0;
      if (length > LONGEST_WORD) {
        throw new IOException("a number or a word has more than " + LONGEST_WORD + " characters.");
      }
      if (c == '"' || c == '\'' || c == '#') {
        at = endOfQuote(text, at);
      }
    }
  }

  /** Returns where a string or a comment ends, which is at the latest where its line does. */
  private static int endOfQuote(String text, int start) {
    char quote = text.charAt(start);
    boolean isEscaped = false;
    for (int at = start + 1; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == '\n' || (c == quote && quote != '#' && !isEscaped)) {
        return at;
      }
      isEscaped = c == '\\' && !isEscaped;
    }
    return text.length();
  }

  private static String firstWord(String text) {
    String line =
        text.lines()
            .map(String::strip)
            .filter(one -> !one.isEmpty() && !one.startsWith("#"))
            .findFirst()
            .orElse("");
    return line.split("\\W", 2)[0];
  }

  private static <B extends Message.Builder> B merged(String text, B message) throws IOException {
    try {
      TextFormat.merge(text, message);
    } catch (TextFormat.ParseException failure) {
      refuseUnlessReserved(failure);
    } catch (StackOverflowError tooDeep) {
      // The parser limits the depth of the fields that it keeps, but not of those that it skips.
      throw new IOException("its text is nested too deeply.", tooDeep);
    }
    return message;
  }

  /**
   * The parser reads on past unknown fields, and lists them at the end. Those that our schema
   * reserves are TensorFlow's own. Any other is a misspelling, which must not change the graph.
   */
  private static void refuseUnlessReserved(TextFormat.ParseException failure) throws IOException {
    List<String> lines = String.valueOf(failure.getMessage()).lines().toList();
    if (!lines.getFirst().contains("Input contains unknown fields")) {
      throw failure;
    }
    Set<String> reserved = new HashSet<>();
    addReserved(GraphSchema.getDescriptor().getMessageTypes(), reserved);
    addReserved(MetaGraphSchema.getDescriptor().getMessageTypes(), reserved);
    for (String line : lines.subList(1, lines.size())) {
      if (!reserved.contains(line.substring(line.indexOf('\t') + 1))) {
        throw new IOException(line.replace("\tbalboa.", " there is no field "), failure);
      }
    }
  }

  private static void addReserved(List<Descriptor> messages, Set<String> reserved) {
    for (Descriptor message : messages) {
      message
          .toProto()
          .getReservedNameList()
          .forEach(name -> reserved.add(message.getFullName() + "." + name));
      addReserved(message.getNestedTypes(), reserved);
    }
  }

  private static List<MetaGraphDef> parseBinary(ByteString bytes) throws IOException {
    if (WireFormat.getTagWireType(open(bytes).readTag()) == WireFormat.WIRETYPE_VARINT
        && bytes.byteAt(0) == 1 << 3) {
      return SavedModel.parseFrom(open(bytes)).getMetaGraphsList();
    }
    // Field 2.1 is a node in a MetaGraphDef, and a function in a GraphDef. Only nodes have a field
    // 2.
    ByteString inner = field(bytes, 2);
    ByteString member = inner == null ? null : field(inner, 1);
    return member != null && field(member, 2) != null
        ? List.of(MetaGraphDef.parseFrom(open(bytes)))
        : alone(GraphDef.parseFrom(open(bytes)));
  }

  private static @Nullable ByteString field(ByteString message, int number) throws IOException {
    CodedInputStream in = open(message);
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (tag == (number << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED)) {
        return in.readBytes();
      }
      in.skipField(tag);
    }
    return null;
  }

  private static CodedInputStream open(ByteString bytes) {
    CodedInputStream in = bytes.newCodedInput();
    in.enableAliasing(true);
    return in;
  }

  private static List<MetaGraphDef> alone(GraphDef graph) {
    return List.of(MetaGraphDef.newBuilder().setGraphDef(graph).build());
  }
}
