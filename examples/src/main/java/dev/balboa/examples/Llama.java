package dev.balboa.examples;

import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;

import dev.balboa.Tensor;
import dev.balboa.io.Npy;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Loads a Llama-style checkpoint, as the transformers package saves it, and decodes the likeliest
 * tokens.
 */
@Command(name = "llama", description = "Load a Llama-style checkpoint, and decode from token ids.")
final class Llama implements Callable<Integer> {
  @Spec CommandSpec command;

  @Parameters(
      index = "0",
      paramLabel = "DIR",
      description = "The folder with config.json and the safetensors files. Nothing is downloaded.")
  Path folder = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "ID",
      split = ",",
      description = "The prompt, as its tokenizer gives it.")
  long[] prompt = {};

  @Option(
      names = "--length",
      paramLabel = "N",
      description = "The most tokens to decode (default: ${DEFAULT-VALUE}).")
  int length = 64;

  @Option(
      names = "--logits",
      paramLabel = "FILE",
      description = "Write each new token's logits, as npy.")
  @Nullable Path logitsFile;

  @Override
  public Integer call() throws IOException {
    LlamaConfig config = LlamaConfig.read(folder.resolve("config.json"));
    Require.within(command, "--length", length, 1, (long) config.context() - prompt.length);
    for (long id : prompt) {
      Require.within(command, "An id", id, 0, config.size("vocab_size") - 1L);
    }
    Function<Tensor, Tensor> decoder =
        LlamaModel.read(folder, config).decoder((long) prompt.length + length);

    PrintWriter console = command.commandLine().getOut();
    List<Tensor> kept = new ArrayList<>();
    List<Long> nanos = new ArrayList<>();
    Tensor ids = tensor(prompt);
    console.print("ids");
    do {
      long start = System.nanoTime();
      Tensor logits = decoder.apply(ids);
      ids = logits.argmax().reshape(1);
      nanos.add(System.nanoTime() - start);
      console.format(" %s", ids.getLong(0)).flush();
      if (logitsFile != null) {
        kept.add(logits);
      }
    } while (nanos.size() < length && !config.ends().contains(Long.toString(ids.getLong(0))));
    Collections.sort(nanos);
    console.printf(
        Locale.ROOT, "%n%.1f ms a token, in the median%n", nanos.get(nanos.size() / 2) / 1e6);
    if (logitsFile != null) {
      Npy.write(logitsFile, stack(kept, 0));
    }
    return 0;
  }
}
