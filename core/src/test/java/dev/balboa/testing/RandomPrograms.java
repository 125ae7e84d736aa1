package dev.balboa.testing;

import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;

import dev.balboa.LoopOptions;
import dev.balboa.Rng;
import dev.balboa.Scanned;
import dev.balboa.Tensor;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Makes programs in which branches, loops, scans and transforms nest, and capture what is around
 * them. Every value has the input's type and shape and stays near 1, so rounding errors stay small.
 */
public final class RandomPrograms {
  private static final int DEEPEST_CONTROL = 3;
  private static final int DEEPEST_DERIVATIVE = 1;

  /**
   * A pure function of a float tensor of the shape [?, 3], with at least one row.
   *
   * @param seed what it was made from
   * @param text its source in short, where v0 is the input and each body numbers its own onward
   * @param function the function, whose result has the input's type and shape
   */
  public record Program(long seed, String text, UnaryOperator<Tensor> function) {
    /** Returns a scalar that depends on the whole result. */
    public Tensor loss(Tensor x) {
      return function.apply(x).add(0.3).sin().sum();
    }

    /** Returns float64 inputs of three batch sizes. */
    public List<Tensor> samples() {
      Rng rng = rng(seed);
      return LongStream.of(1, 2, 5).mapToObj(n -> rng.standardNormal(FLOAT64, n, 3)).toList();
    }

    @Override
    public String toString() {
      return "seed " + seed + ": " + text;
    }
  }

  /** An expression over the tensors that are in scope. */
  private record Term(String text, Function<List<Tensor>, Tensor> code) {
    Tensor at(List<Tensor> scope, Tensor... more) {
      return code.apply(Stream.concat(scope.stream(), Stream.of(more)).toList());
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** How many tensors a term can see, and how much may still be nested in it. */
  private record Room(int tensors, int control, int derivatives) {
    Room inBody(int more) {
      return new Room(tensors + more, control - 1, derivatives);
    }

    Room inDerivative() {
      return new Room(tensors + 1, control, derivatives - 1);
    }

    Room flat() {
      return new Room(tensors, 0, 0);
    }
  }

  private record State(Tensor count, Tensor first, Tensor second) {}

  private final Random random;

  private RandomPrograms(long seed) {
    // Random's first numbers are alike for seeds that are close.
    this.random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Returns the program of a seed, which is always the same. */
  public static Program of(long seed) {
    Term term = new RandomPrograms(seed).nested(new Room(1, DEEPEST_CONTROL, DEEPEST_DERIVATIVE));
    return new Program(seed, term.text(), x -> term.at(List.of(x)));
  }

  private Term term(Room room) {
    int choice = random.nextInt(10);
    if (room.control() > 0 && choice < 4) {
      return nested(room);
    }
    return switch (choice % 3) {
      case 0 -> leaf(room);
      case 1 -> unary(term(room));
      default -> binary(term(room), leaf(room));
    };
  }

  private Term nested(Room room) {
    return switch (random.nextInt(room.derivatives() > 0 ? 11 : 9)) {
      case 0, 1, 2 -> branch(room);
      case 3, 4 -> loop(room);
      case 5 -> scanOfSteps(room);
      case 6 -> scanOfRows(room);
      case 7 -> mapped(room);
      case 8 -> growing(room);
      default -> derivative(room);
    };
  }

  private Term leaf(Room room) {
    if (random.nextInt(12) == 0) {
      double value = random.nextDouble(0.1, 1);
      return new Term("constant", scope -> onesLike(scope.getFirst()).mul(value));
    }
    // The innermost tensors are the likeliest.
    int index = random.ints(2, 0, room.tensors()).max().orElseThrow();
    return new Term("v" + index, scope -> scope.get(index));
  }

  private Term unary(Term a) {
    Tensor weights = rng(random.nextLong()).standardNormal(FLOAT64, 3, 3).mul(0.5).keep();
    return switch (random.nextInt(7)) {
      case 0 -> call("sin", a, Tensor::sin);
      case 1 -> call("cos", a, Tensor::cos);
      case 2 -> call("dense", a, x -> x.matmul(weights.cast(x.dtype())).tanh());
      case 3 -> call("centre", a, x -> x.sub(x.mean(keepDims(0)).mul(0.5)));
      case 4 -> call("flip", a, x -> x.flip(1));
      case 5 -> call("stop", a, x -> x.add(stopGradient(x.cos())).mul(0.5));
      default ->
          call("custom", a, customGradient(Tensor::tanh, (x, _, g) -> g.mul(x.cos()))::apply);
    };
  }

  private static Term call(String name, Term a, UnaryOperator<Tensor> function) {
    return new Term(name + "(" + a + ")", scope -> function.apply(a.at(scope)));
  }

  private Term binary(Term a, Term b) {
    return random.nextBoolean()
        ? new Term("(%s + %s)".formatted(a, b), s -> a.at(s).add(b.at(s)).mul(0.6))
        : new Term("(%s * %s)".formatted(a, b), s -> a.at(s).mul(b.at(s)).tanh());
  }

  /** Returns a test that goes either way about as often, whatever the size of the values. */
  private Term predicate(Room room) {
    Term a = leaf(room);
    double phase = random.nextDouble(6);
    return call("test", a, x -> x.sum().mul(5).add(phase).sin().gt(0));
  }

  private Term branch(Room room) {
    Term test = predicate(room);
    Term yes = term(room.inBody(0));
    Term no = term(room.inBody(0));
    return new Term(
        "cond(%s, %s, %s)".formatted(test, yes, no),
        scope -> cond(test.at(scope), () -> yes.at(scope), () -> no.at(scope)));
  }

  /** It makes up to 2 trips for certain, and more as its state decides, up to a limit. */
  private Term loop(Room room) {
    Term start = term(room.flat());
    Term other = leaf(room);
    Room inside = room.inBody(2);
    Term test = predicate(inside);
    Term first = term(inside);
    Term second = term(inside.flat());
    long least = random.nextInt(3);
    LoopOptions options = LoopOptions.defaults().maxIterations(3);
    return new Term(
        "while(%s or %s trips, %s -> %s, %s -> %s)"
            .formatted(test, least, start, first, other, second),
        scope ->
            whileLoop(
                    s -> s.count().lt(least).logicalOr(test.at(scope, s.first(), s.second())),
                    s ->
                        new State(
                            s.count().add(1),
                            first.at(scope, s.second(), s.first()),
                            second.at(scope, s.first(), s.second())),
                    new State(tensor(0L), start.at(scope), other.at(scope)),
                    options)
                .first());
  }

  /** Its state gains a row in each of two trips. */
  private Term growing(Room room) {
    Term start = leaf(room);
    Term next = term(room.inBody(1));
    return new Term(
        "grow(%s -> %s)".formatted(start, next),
        scope ->
            whileLoop(
                    s -> s.shapeTensor().get("0").lt(3),
                    s -> concat(List.of(s, next.at(scope, s.mean(0)).expandDims(0)), 0),
                    start.at(scope).expandDims(0),
                    LoopOptions.defaults().varyingSize("", 0))
                .mean(0));
  }

  private Term scanOfSteps(Room room) {
    Term start = leaf(room);
    Term rows = pair(room);
    Term next = term(room.inBody(2));
    Term output = term(room.inBody(2).flat());
    return new Term(
        "scan(%s, %s -> %s, %s)".formatted(rows, start, next, output),
        scope -> {
          Scanned<Tensor, Tensor> last =
              scan(
                  (s, row) -> new Scanned<>(next.at(scope, row, s), output.at(scope, s, row)),
                  start.at(scope),
                  rows.at(scope));
          return last.output().mean(0).add(last.state()).mul(0.6);
        });
  }

  /** Its length is the batch size, which a trace does not know. */
  private Term scanOfRows(Room room) {
    Term rows = leaf(room);
    Term next = term(room.inBody(1));
    return new Term(
        "scanRows(%s -> %s)".formatted(rows, next),
        scope ->
            scan(
                    (Tensor s, Tensor row) -> {
                      Tensor state = next.at(scope, s.add(row).mul(0.5));
                      return new Scanned<>(state, state.mean(0));
                    },
                    scope.getFirst(),
                    rows.at(scope))
                .output());
  }

  private Term pair(Room room) {
    Term a = leaf(room);
    Term b = unary(leaf(room));
    return new Term("[%s, %s]".formatted(a, b), s -> stack(List.of(a.at(s), b.at(s)), 0));
  }

  private Term mapped(Room room) {
    Term rows = pair(room);
    Term body = term(room.inBody(1));
    if (body.text().contains("grow")) {
      return rows(rows, body);
    }
    return new Term(
        "vmap(%s -> %s)".formatted(rows, body),
        scope -> vmap((Tensor row) -> body.at(scope, row)).apply(rows.at(scope)).mean(0));
  }

  /** Under vmap, a state that grows is refused if the rows might differ in their trips. */
  private static Term rows(Term rows, Term body) {
    return new Term(
        "first(%s -> %s)".formatted(rows, body), scope -> body.at(scope, rows.at(scope).get("0")));
  }

  private Term derivative(Room room) {
    Term point = leaf(room);
    Term tangent = leaf(room);
    Term body = nested(room.inDerivative());
    return random.nextInt(3) > 0
        ? new Term(
            "grad(%s -> %s)".formatted(point, body),
            s -> grad((Tensor x) -> body.at(s, x).sin().sum(), point.at(s)).tanh())
        : new Term(
            "jvp(%s along %s -> %s)".formatted(point, tangent, body),
            s -> jvp((Tensor x) -> body.at(s, x), point.at(s), tangent.at(s)).tangent().tanh());
  }
}
