package dev.balboa.stress.fuzz;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import dev.balboa.tensorflow.GraphFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamConstants;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * Reads serialised forms. The first byte picks the class, and the rest is its form, which gets the
 * right checksum. Java's framing around it is not fuzzed: it is not ours, and names any class.
 */
final class SerialTarget implements Target {
  private static final List<String> PROXIES = List.of("SerialShape", "SerialTensor", "SerialGraph");

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    seeds.add(seed(0, Shape.of(-1, 0, 1L << 40)));
    for (Tensor tensor : Samples.tensors().values()) {
      seeds.add(seed(1, tensor));
    }
    Graph loaded = GraphFiles.read(GraphFiles.toBytes(Samples.stateful(), GraphFormat.META));
    loaded.runTargets(Map.of(), List.of("init"));
    seeds.add(seed(2, loaded));
    seeds.add(seed(2, Samples.stateful()));
    return seeds;
  }

  @Override
  public String words() {
    return "calls flags VariableV2 Variable HostConst";
  }

  @Override
  public void accept(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(stream(input)))) {
      switch (in.readObject()) {
        case Tensor tensor -> Samples.touch(tensor);
        case Graph graph -> graph.variables().values().forEach(v -> Samples.touch(v.value()));
        case Object shape -> {
          var _ = ((Shape) shape).toProto();
        }
      }
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private static byte[] stream(byte[] input) throws IOException {
    CRC32C checksum = new CRC32C();
    checksum.update(input, 1, input.length - 1);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(start(input[0]));
    out.write(ObjectStreamConstants.TC_BLOCKDATALONG);
    out.writeInt(input.length - 1 + Integer.BYTES);
    out.write(input, 1, input.length - 1);
    out.writeInt((int) checksum.getValue());
    out.write(ObjectStreamConstants.TC_ENDBLOCKDATA);
    return bytes.toByteArray();
  }

  /** Returns what comes before a form's blocks. */
  private static byte[] start(int proxy) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.write(HexFormat.of().parseHex("aced00057372")); // A stream, an object, its class.
    out.writeUTF("dev.balboa.internal.serial." + PROXIES.get(Math.floorMod(proxy, PROXIES.size())));
    out.writeLong(1);
    out.write(HexFormat.of().parseHex("0300007870")); // Its own writer, no field, no superclass.
    return bytes.toByteArray();
  }

  /** Serialises an object, and keeps the content of its blocks without the checksum. */
  private static byte[] seed(int proxy, Object object) throws IOException {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(stream)) {
      out.writeObject(object);
    }
    ByteBuffer in = ByteBuffer.wrap(stream.toByteArray()).position(start(proxy).length);
    ByteArrayOutputStream seed = new ByteArrayOutputStream();
    seed.write(proxy);
    for (byte tag = in.get(); tag != ObjectStreamConstants.TC_ENDBLOCKDATA; tag = in.get()) {
      boolean isShort = tag == ObjectStreamConstants.TC_BLOCKDATA;
      byte[] block = new byte[isShort ? Byte.toUnsignedInt(in.get()) : in.getInt()];
      in.get(block);
      seed.writeBytes(block);
    }
    return Arrays.copyOf(seed.toByteArray(), seed.size() - Integer.BYTES);
  }
}
