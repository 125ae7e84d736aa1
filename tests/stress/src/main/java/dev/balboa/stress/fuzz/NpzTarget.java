package dev.balboa.stress.fuzz;

import static dev.balboa.Balboa.arange;
import static dev.balboa.Balboa.zeros;

import dev.balboa.Tensor;
import dev.balboa.io.Npz;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Reads archives. An input that is none becomes the member of one, with the right checksum. */
final class NpzTarget implements Target {
  private final NpyTarget member = new NpyTarget();

  @Override
  public List<byte[]> seeds() throws IOException {
    Map<String, Tensor> arrays = Map.of("a", arange(3), "b/c", zeros(9, 9));
    return List.of(
        Samples.written(file -> Npz.write(file, arrays)),
        Samples.written(file -> Npz.writeCompressed(file, arrays)),
        Samples.written(file -> Npz.write(file, Map.of())),
        member.seeds().getFirst());
  }

  @Override
  public String words() {
    return "PK\1\2 PK\3\4 PK\5\6 PK\6\6 PK\6\7 PK\7\10 \1\0\20\0 .npy __MACOSX/ " + member.words();
  }

  @Override
  public void accept(byte[] input) throws IOException {
    byte[] archive = input.length > 0 && input[0] == 'P' ? input : zipped(input);
    Npz.read(Samples.file(archive)).values().forEach(Samples::touch);
  }

  private static byte[] zipped(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("a.npy"));
      zip.write(content);
    }
    return bytes.toByteArray();
  }
}
