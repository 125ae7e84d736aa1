package dev.balboa.ffi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.balboa.ffi.Convolution.Pass;
import java.util.Random;

/** Random operands of a convolution, and the result of each pass by its definition. */
final class NaiveConvolution {
  private final ConvolutionShape shape;
  private final float[] input;
  private final float[] filter;
  private final float[] upstream;
  private final float[] output;
  private final float[] inputGradient;
  private final float[] filterGradient;

  NaiveConvolution(ConvolutionShape shape) {
    this.shape = shape;
    Random random = new Random(1);
    long inputs = shape.batch() * Axes.count(shape.axes(), WindowAxis::input);
    long outputs = shape.batch() * Axes.count(shape.axes(), WindowAxis::output);
    long taps = Axes.count(shape.axes(), WindowAxis::size) * shape.inChannels() / shape.groups();
    input = Blocks.wholeNumbers(random, inputs * shape.inChannels());
    upstream = Blocks.wholeNumbers(random, outputs * shape.outChannels());
    filter = Blocks.wholeNumbers(random, taps * shape.outChannels());
    output = new float[upstream.length];
    inputGradient = new float[input.length];
    filterGradient = new float[filter.length];
    for (Axes.Tap tap : Axes.taps(shape.axes())) {
      for (int image = 0; image < shape.batch(); image++) {
        accumulate(image, tap);
      }
    }
  }

  private void accumulate(int image, Axes.Tap tap) {
    int batch = (int) shape.batch();
    int outChannels = (int) shape.outChannels();
    int groupInputs = (int) (shape.inChannels() / shape.groups());
    int groupOutputs = (int) (outChannels / shape.groups());
    for (int out = 0; out < outChannels; out++) {
      for (int in = 0; in < groupInputs; in++) {
        int channel = out / groupOutputs * groupInputs + in;
        int x = image * (input.length / batch) + tap.input() * (int) shape.inChannels() + channel;
        int w = (tap.offset() * groupInputs + in) * outChannels + out;
        int y = image * (output.length / batch) + tap.output() * outChannels + out;
        output[y] += input[x] * filter[w];
        inputGradient[x] += upstream[y] * filter[w];
        filterGradient[w] += upstream[y] * input[x];
      }
    }
  }

  void check(Pass pass) {
    try (Convolution convolution = Convolution.of(pass, shape)) {
      assertThat(convolution).as("%s of %s", pass, shape).isNotNull();
      check(pass, convolution);
    }
  }

  void check(Pass pass, Convolution convolution) {
    float[] expected =
        switch (pass) {
          case FORWARD -> output;
          case INPUT_GRADIENT -> inputGradient;
          case FILTER_GRADIENT -> filterGradient;
        };
    try (Blocks blocks = new Blocks()) {
      long result = blocks.floats(expected.length);
      run(pass, convolution, blocks, result);
      assertThat(Blocks.read(result, expected.length))
          .as("%s of %s on %s", pass, shape, convolution.implementation())
          .containsExactly(expected, within(0f));
    }
  }

  private void run(Pass pass, Convolution convolution, Blocks blocks, long result) {
    long packed = blocks.bytes(convolution.packedFilterBytes());
    long scratch = blocks.bytes(convolution.scratchBytes());
    switch (pass) {
      case FORWARD -> {
        convolution.packFilter(blocks.of(filter), packed);
        convolution.run(blocks.of(input), packed, result, scratch);
      }
      case INPUT_GRADIENT -> {
        convolution.packFilter(blocks.of(filter), packed);
        convolution.run(result, packed, blocks.of(upstream), scratch);
      }
      case FILTER_GRADIENT -> {
        convolution.run(blocks.of(input), packed, blocks.of(upstream), scratch);
        convolution.unpackFilter(packed, result);
      }
    }
  }
}
