package dev.balboa.layers;

import dev.balboa.Fixed;
import dev.balboa.Tensor;
import java.util.List;
import java.util.Map;

/**
 * Applies layers one after another.
 *
 * {@snippet :
 * Sequential.of(Linear.of(random, 64, 32), Tensor::relu, Linear.of(random, 32, 10))
 * }
 *
 * @param layers the layers. A lambda or a method reference among them has no parameters, whatever
 *     it captures
 */
public record Sequential(List<Layer> layers) implements Layer, TorchLayout {
  private record Lambda(@Fixed Layer function) implements Layer {
    @Override
    public Tensor apply(Tensor x) {
      return function.apply(x);
    }
  }

  /** Copies the list. */
  public Sequential {
    layers =
        layers.stream()
            .map(layer -> layer.getClass().isSynthetic() ? new Lambda(layer) : layer)
            .toList();
  }

  /** Returns the sequence of some layers. */
  public static Sequential of(Layer... layers) {
    return new Sequential(List.of(layers));
  }

  @Override
  public Tensor apply(Tensor x) {
    Tensor y = x;
    for (Layer layer : layers) {
      y = layer.apply(y);
    }
    return y;
  }

  @Override
  public void fromTorch(Map<String, Tensor> entries) {
    List.copyOf(entries.keySet()).stream()
        .filter(name -> name.matches("\\d+\\..*"))
        .forEach(name -> Weights.rename(entries, name, "layers." + name));
  }
}
