package dev.balboa.examples;

import static dev.balboa.Balboa.grad;
import static dev.balboa.Balboa.placeholder;
import static dev.balboa.Balboa.scope;
import static dev.balboa.Balboa.trace;
import static dev.balboa.DType.FLOAT32;

import dev.balboa.Balboa;
import dev.balboa.Tensor;
import dev.balboa.Traced;
import dev.balboa.Variable;
import dev.balboa.data.Batches;
import dev.balboa.graph.Graph;
import dev.balboa.layers.Linear;
import dev.balboa.nn.Adam;
import dev.balboa.nn.Optimizer;
import dev.balboa.nn.OptimizerState;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Adapts a SavedModel that knows digits to their mirror images, by training its last layer alone.
 * Any tensor of a loaded graph can be fed, weights included, and {@code grad} follows what is fed.
 */
@Command(
    name = "finetune",
    description =
        "Load a digit classifier, tune its last layer on mirrored digits, and export it as mirrored.pb.")
final class FineTune implements Callable<Integer> {
  private static final int STEPS = 400;
  private static final int BATCH = 64;
  private static final double LEARNING_RATE = 0.01;

  @Spec CommandSpec command;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to write the SavedModel pretrained, and mirrored.pb (default: here).")
  Path out = Path.of("");

  @Override
  public Integer call() throws IOException {
    Files.createDirectories(out.toAbsolutePath());
    DigitsData upright = DigitsData.load();
    publish(Digits.train(upright.otherFourFifths()), out.resolve("pretrained"));

    // From here on, the model is known only by its files.
    Graph model = GraphFiles.read(out.resolve("pretrained"));
    DigitsData mirrored = upright.mirrored();
    Linear before = new Linear(valueOf(model, "weights"), valueOf(model, "bias"));
    Linear after = tune(model, before, mirrored.otherFourFifths());

    Traced<Tensor, Digits.Prediction> tuned =
        trace(
            images -> new Digits.Prediction(logits(model, after, images)),
            placeholder("images", FLOAT32, -1, 8, 8, 1));
    Path file = out.resolve("mirrored.pb");
    GraphFiles.write(tuned.graph(), file);

    PrintWriter console = command.commandLine().getOut();
    console.printf("wrote %s: feed %s, fetch %s%n", file, tuned.inputNames(), tuned.outputNames());
    DigitsData test = mirrored.heldOutFifth();
    console.printf(
        Locale.ROOT,
        "accuracy on mirrored digits: %.3f before, %.3f after%n",
        test.accuracy(images -> logits(model, before, images)),
        test.accuracy(images -> logits(model, after, images)));
    return 0;
  }

  /** Stands in for whoever trained the model. Its last layer is in variables. */
  private static void publish(Digits.Network network, Path folder) throws IOException {
    Variable weights = Balboa.variable("weights", network.last().weight());
    Variable bias = Balboa.variable("bias", Objects.requireNonNull(network.last().bias()));
    Function<Tensor, Digits.Prediction> model =
        images -> {
          Linear last = new Linear(weights.value(), bias.value());
          return new Digits.Prediction(new Digits.Network(network.features(), last).logits(images));
        };
    GraphFiles.writeSavedModel(
        trace(model, placeholder("images", FLOAT32, -1, 8, 8, 1)).graph(), folder);
  }

  private static Tensor valueOf(Graph model, String variable) {
    return Objects.requireNonNull(model.variables().get(variable)).value();
  }

  private static Tensor logits(Graph model, Linear last, Tensor images) {
    Map<String, Tensor> feeds =
        Map.of(
            "images",
            images,
            "weights",
            last.weight(),
            "bias",
            Objects.requireNonNull(last.bias()));
    return model.run(feeds, List.of("logits")).getFirst();
  }

  private static Linear tune(Graph model, Linear start, DigitsData data) {
    Optimizer adam = Adam.of(LEARNING_RATE);
    Batches<DigitsData> batches = Batches.of(data, BATCH).shuffled(0);
    OptimizerState<Linear> state = adam.init(start);
    for (int step = 0; step < STEPS; step++) {
      DigitsData batch = batches.next();
      state =
          scope(
              state,
              s ->
                  adam.update(
                      s,
                      grad(last -> batch.loss(images -> logits(model, last, images)), s.params())));
    }
    return state.params();
  }
}
