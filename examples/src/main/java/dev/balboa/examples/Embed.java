package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.keepDims;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.stack;
import static dev.balboa.Balboa.tensor;
import static dev.balboa.Balboa.trace;
import static dev.balboa.Balboa.zerosLike;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.DType.INT64;

import dev.balboa.Tensor;
import dev.balboa.graph.Graph;
import dev.balboa.graph.GraphSignature;
import dev.balboa.linalg.Linalg;
import dev.balboa.nn.Adam;
import dev.balboa.nn.OptimizerState;
import dev.balboa.onnx.OnnxFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Embeds sentences with a published ONNX model such as all-MiniLM-L6-v2, and tunes it. */
@Command(name = "embed", description = "Embed token ids with an ONNX sentence model, and tune it.")
final class Embed implements Callable<Integer> {
  /** How much nearer than any other the second sentence should be to the first. */
  private static final double MARGIN = 0.5;

  /** Sentences, padded to one length. The mask is 1 at a real token. */
  record Tokens(Tensor ids, Tensor mask) {}

  @Spec CommandSpec command;

  @Parameters(
      index = "0",
      paramLabel = "MODEL",
      description = "An .onnx file that takes input_ids, and gives a vector for each token.")
  Path file = Path.of("");

  @Parameters(
      index = "1..*",
      arity = "3..*",
      paramLabel = "IDS",
      description = "Each sentence's token ids, with commas between.")
  List<String> sentences = new ArrayList<>();

  @Option(
      names = "--steps",
      description =
          "Tune for so many steps, to bring the first two sentences together (default: 0).")
  int steps;

  @Option(names = "--rate", description = "The learning rate (default: ${DEFAULT-VALUE}).")
  double rate = 2e-5;

  @Option(
      names = "--out",
      description = "Where to write the tuned model (default: ${DEFAULT-VALUE}).")
  Path out = Path.of("tuned.onnx");

  @Override
  public Integer call() throws IOException {
    Graph model = OnnxFiles.read(file);
    Tokens tokens = tokens();
    print("Similarities", similarities(embed(model, Map.of(), tokens)));
    if (steps > 0) {
      Map<String, Tensor> tuned = tune(model, tokens);
      print("After tuning", similarities(embed(model, tuned, tokens)));
      Tokens any =
          new Tokens(
              placeholder("input_ids", INT64, -1, -1),
              placeholder("attention_mask", INT64, -1, -1));
      OnnxFiles.write(trace((Tokens each) -> embed(model, tuned, each), any).graph(), out);
      command.commandLine().getOut().println("wrote " + out);
    }
    return 0;
  }

  private Tokens tokens() {
    if (!sentences.stream().allMatch(ids -> ids.matches("\\d{1,9}(, ?\\d{1,9})*+"))) {
      throw new ParameterException(
          command.commandLine(), "A sentence must be token ids, such as 101,7592,102.");
    }
    List<Tensor> rows =
        sentences.stream()
            .map(ids -> tensor(Stream.of(ids.split(", ?")).mapToLong(Long::parseLong)))
            .toList();
    long longest = rows.stream().mapToLong(row -> row.size(0)).max().orElseThrow();
    Tensor padded =
        stack(
            rows.stream()
                .map(row -> row.pad(new long[][] {{0, longest - row.size(0)}}, -1))
                .toList(),
            0);
    return new Tokens(padded.maximum(0), padded.ge(0).cast(INT64));
  }

  /**
   * Returns a unit vector for each sentence: the mean of its tokens' vectors. The weights replace
   * the model's own.
   */
  static Tensor embed(Graph model, Map<String, Tensor> weights, Tokens tokens) {
    GraphSignature signature = model.signature("serving_default");
    Map<String, Tensor> feeds =
        new HashMap<>(
            Map.of(
                "input_ids",
                tokens.ids(),
                "attention_mask",
                tokens.mask(),
                "token_type_ids",
                zerosLike(tokens.ids())));
    feeds.keySet().retainAll(signature.inputs().keySet());
    feeds.putAll(weights);
    String output =
        signature.outputs().containsKey("last_hidden_state")
            ? "last_hidden_state"
            : signature.outputs().keySet().iterator().next();
    Tensor sums =
        model
            .run(feeds, List.of(output))
            .getFirst()
            .mul(tokens.mask().cast(FLOAT32).expandDims(-1))
            .sum(1);
    return sums.div(Linalg.vectorNorm(sums, 2, keepDims(1)));
  }

  private static Tensor similarities(Tensor vectors) {
    return vectors.matmul(vectors.transpose());
  }

  private Map<String, Tensor> tune(Graph model, Tokens tokens) {
    OptimizerState<Map<String, Tensor>> state = Adam.of(rate).init(OnnxFiles.weights(model));
    for (int step = 0; step < steps; step++) {
      state =
          Adam.of(rate)
              .update(state, grad(weights -> loss(embed(model, weights, tokens)), state.params()));
    }
    return state.params();
  }

  /** The triplet loss, with the first sentence as the anchor. */
  private static Tensor loss(Tensor vectors) {
    Tensor toFirst = similarities(vectors).get(0);
    return toFirst.get("2:").sub(toFirst.get(1)).add(MARGIN).relu().mean();
  }

  private void print(String title, Tensor table) {
    command.commandLine().getOut().printf("%s: %s%n", title, table);
  }
}
