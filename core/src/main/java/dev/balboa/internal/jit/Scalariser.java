package dev.balboa.internal.jit;

import dev.balboa.Order;
import dev.balboa.internal.cpu.random.Distribution;
import dev.balboa.internal.cpu.random.Philox;
import dev.balboa.internal.cpu.random.RandomKernel;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.elementwise.Pointwise;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SumOfViews;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.ops.indexing.TakeAlongAxis;
import dev.balboa.internal.ops.linalg.CholeskyOp;
import dev.balboa.internal.ops.linalg.Determinant;
import dev.balboa.internal.ops.linalg.GradientSolve;
import dev.balboa.internal.ops.linalg.Solve;
import dev.balboa.internal.ops.linalg.Solver;
import dev.balboa.internal.ops.linalg.TriangularSolve;
import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.random.RandomDraw;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.ops.reduction.Variance;
import dev.balboa.internal.ops.sorting.ArgSort;
import dev.balboa.internal.ops.sorting.Sort;
import dev.balboa.internal.tensor.Op;
import dev.balboa.internal.tensor.SimpleOp;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.formula.Formula;
import dev.balboa.kernels.formula.Lane;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Unrolls calls on tiny tensors into a codelet. Such code cannot throw or start again with more
 * care, so it gathers checks, and where one fails the ops' own kernels must run instead.
 */
final class Scalariser {
  /** No tensor has more elements. */
  private static final int MOST_ELEMENTS = 256;

  /** From here on, a costly function is quicker in vectors. */
  private static final int VECTOR_ELEMENTS = 8;

  private static final int COSTLY = 8;

  /** No call is unrolled into more operations. */
  private static final int MOST_OPERATIONS = 1024;

  /**
   * Roughly the operations that softmax takes for an element, and that a search or a variance does.
   */
  private static final int SOFTMAX_COST = 40;

  private static final int SEARCH_COST = 4;

  /** Roughly the operations that a sort takes for an element and each other one in its line. */
  private static final int SORT_COST = 8;

  /** Roughly the operations that a block of random bits takes, and a normal number besides. */
  private static final int PHILOX_COST = 100;

  private static final int NORMAL_COST = 35;

  /** Up to this cost, computing both branches of a {@code cond} is quicker than taking one. */
  private static final int MOST_SPECULATED = 200;

  private final Map<Value, ScalarTensor> tensors = new HashMap<>();
  private final List<Element> inputs = new ArrayList<>();
  private final List<Expr> checks = new ArrayList<>();
  private final ScalarReductions reductions = new ScalarReductions(checks);
  private final ScalarIndexing indexing = new ScalarIndexing(checks);
  private final ScalarAlgebra algebra = new ScalarAlgebra(checks);
  private final ScalarSorts sorts = new ScalarSorts(checks);
  private long operations;

  /** Returns whether a value is small enough to be unrolled. */
  static boolean isTiny(Value value) {
    return value.hasKnownShape()
        && value.shape().numElements() > 0
        && value.shape().numElements() <= MOST_ELEMENTS;
  }

  /** Returns whether all that a task reads and gives is tiny. */
  static boolean isTiny(Task task) {
    // The sizes of a scalar are an empty vector.
    boolean takesSizes =
        task.settledOp() instanceof Reshape || task.settledOp() instanceof RandomDraw;
    List<Value> read = takesSizes ? task.inputs().subList(0, 1) : task.inputs();
    return Stream.concat(read.stream(), task.results().stream()).allMatch(Scalariser::isTiny);
  }

  /** Makes a tiny value's elements the next inputs of the codelet. */
  void addInput(Value value) {
    Element type = Types.element(value.dtype());
    int first = inputs.size();
    inputs.addAll(Collections.nCopies((int) value.shape().numElements(), type));
    tensors.put(value, ScalarTensor.of(value.spec(), i -> Expr.input(first + i, type.stored())));
  }

  /** Defines a call's result, or returns false if it cannot or should not be unrolled. */
  boolean tryAdd(Task task) {
    if (task.step() instanceof CondStep cond) {
      return isTiny(task) && trySelect(cond, task);
    }
    Op op = task.settledOp();
    if (op == null || !isTiny(task)) {
      return false;
    }
    long cost = costOf(op, task);
    List<ScalarTensor> results = cost > MOST_OPERATIONS ? List.of() : unrollAll(op, task);
    if (results.isEmpty()) {
      return false;
    }
    IntStream.range(0, results.size())
        .forEach(i -> tensors.put(task.results().get(i), results.get(i)));
    operations += cost;
    return true;
  }

  /** Computes both branches and selects, if that is cheap and neither can fail. */
  private boolean trySelect(CondStep cond, Task task) {
    long most = operations + MOST_SPECULATED;
    int checksBefore = checks.size();
    if (!trySpeculate(cond.whenTrue(), task, most)
        || !trySpeculate(cond.whenFalse(), task, most)
        || checks.size() > checksBefore) {
      return false;
    }
    ScalarTensor predicate = tensorOf(task.inputs().getFirst());
    Expr holds = predicate.element().decode(predicate.get(0));
    for (int i = 0; i < task.results().size(); i++) {
      ScalarTensor first = tensorOf(cond.whenTrue().calls().results().get(i));
      ScalarTensor second = tensorOf(cond.whenFalse().calls().results().get(i));
      tensors.put(
          task.results().get(i),
          ScalarTensor.of(first.spec(), at -> holds.select(first.get(at), second.get(at))));
    }
    operations += Value.elements(task.results().stream());
    return true;
  }

  private boolean trySpeculate(CondStep.Branch branch, Task task, long mostOperations) {
    List<Value> operands = branch.plan().inputs();
    for (int i = 0; i < operands.size(); i++) {
      tensors.put(operands.get(i), tensorOf(task.inputs().get(1 + i)));
    }
    return branch.calls().tasks().stream()
        .allMatch(call -> !mayThrow(call) && tryAdd(call) && operations <= mostOperations);
  }

  /** Of unrolled code, only a Java function that a formula calls can throw. */
  private static boolean mayThrow(Task call) {
    return call.settledOp() instanceof Pointwise && !Group.kernelOf(call).isVectorised();
  }

  /** Returns roughly how many operations have been made, of which some may be unused. */
  long operations() {
    return operations;
  }

  /** Returns masks that must all hold for the results to be sound. */
  List<Expr> checks() {
    return checks;
  }

  /** Returns the codelet whose outputs are the elements of some values. */
  Codelet codelet(List<Value> results) {
    List<Element> outputs = new ArrayList<>();
    List<Expr> values = new ArrayList<>();
    for (Value result : results) {
      ScalarTensor tensor = tensorOf(result);
      outputs.addAll(Collections.nCopies(tensor.count(), tensor.element()));
      tensor.stored().forEach(element -> values.add(element.as(tensor.element().stored())));
    }
    return new Codelet(List.copyOf(inputs), outputs, values);
  }

  private ScalarTensor tensorOf(Value value) {
    Element type = Types.element(value.dtype());
    return tensors.computeIfAbsent(
        value, _ -> ScalarTensor.of(value.spec(), i -> type.constant(value.constant().bitsAt(i))));
  }

  private static long costOf(Op op, Task task) {
    long read = Value.elements(task.inputs().stream());
    long written = Value.elements(task.results().stream());
    return switch (op) {
      case Pointwise _ -> written * Group.kernelOf(task).formula().cost();
      case Matmul _ -> written * task.inputs().getFirst().size(-1);
      case Solver _, CholeskyOp _, Determinant _ -> 2 * read * task.inputs().getFirst().size(-1);
      case Reduce _, Cumulative _, SumOfViews _ -> read;
      case Sort _, ArgSort _ -> SORT_COST * read * task.inputs().getFirst().size(-1);
      case TakeAlongAxis _ -> written * task.inputs().getFirst().size(-1);
      case ArgMinMax _, Variance _ -> SEARCH_COST * read;
      case ResolveIndices _ -> SEARCH_COST * written;
      case Scatter _ -> 2 * written * task.inputs().get(1).size(0);
      case FullConvolution _ ->
          written * Math.min(task.inputs().get(0).size(0), task.inputs().get(1).size(0));
      case RandomDraw draw -> costOf(draw, written);
      case SoftmaxOp _ -> SOFTMAX_COST * read;
      case Take take when !task.inputs().getLast().isConstant() ->
          written * task.inputs().getFirst().size(take.axis());
      default -> 0;
    };
  }

  private static long costOf(RandomDraw draw, long count) {
    long blocks = Math.ceilDiv(count * draw.type().byteSize(), Philox.BLOCK_BYTES);
    return PHILOX_COST * blocks + (draw.kind() == Distribution.NORMAL ? NORMAL_COST * count : 0);
  }

  /** Returns a call's results, or none if it cannot be unrolled. */
  private List<ScalarTensor> unrollAll(Op op, Task task) {
    List<ScalarTensor> x = task.inputs().stream().map(this::tensorOf).toList();
    if (op instanceof Determinant determinant) {
      return algebra.determinant(determinant, x.getFirst(), task.result().spec());
    }
    ScalarTensor result = unroll(op, task, x);
    return result == null ? List.of() : List.of(result);
  }

  private @Nullable ScalarTensor unroll(Op op, Task task, List<ScalarTensor> x) {
    Spec spec = task.result().spec();
    return switch (op) {
      case Pointwise _ -> map(Group.kernelOf(task).formula(), x, spec);
      case Matmul matmul -> ScalarAlgebra.multiply(matmul, x.getFirst(), x.getLast(), spec);
      case FullConvolution sliding ->
          ScalarAlgebra.convolve(sliding, x.get(0), x.get(1), task.inputs().get(2), spec);
      case Solve _, TriangularSolve _, GradientSolve _, CholeskyOp _ -> algebra.solve(op, x, spec);
      case Reduce reduce -> reductions.reduce(reduce, x.getFirst(), spec);
      case Variance variance -> reductions.variance(variance, x, spec);
      case ArgMinMax search -> reductions.search(search, x.getFirst(), spec);
      case SoftmaxOp softmax -> reductions.softmax(softmax, x.getFirst());
      case Cumulative cumulative -> reductions.cumulative(cumulative, x.getFirst());
      case Take take when !task.inputs().getLast().isConstant() ->
          indexing.take(take.axis(), x.getFirst(), x.getLast(), spec);
      case TakeAlongAxis take when take.suits(Value.operands(task.inputs())) ->
          indexing.takeAlongLines(x.getFirst(), x.getLast(), spec);
      case ResolveIndices resolve ->
          indexing.resolve(resolve, x.getFirst(), task.inputs().getLast(), spec);
      case Scatter scatter -> indexing.scatter(scatter.mode(), x);
      case RandomDraw draw -> draw(draw, x.getFirst(), spec);
      case SumOfViews sum -> ScalarIndexing.sumOfViews(sum, x, spec);
      case Sort _ -> sorts.sort(x.getFirst());
      case ArgSort sort -> sorts.argsort(x.getFirst(), sort.order() == Order.DESCENDING, spec);
      case SimpleOp other -> ScalarIndexing.move(other, task, x);
      default -> null;
    };
  }

  private static @Nullable ScalarTensor map(Formula formula, List<ScalarTensor> inputs, Spec spec) {
    if (spec.shape().numElements() >= VECTOR_ELEMENTS && formula.cost() > COSTLY) {
      return null;
    }
    Lane stored = Types.element(spec.dtype()).stored();
    return ScalarTensor.of(
        spec,
        i ->
            formula.on(inputs.stream().map(x -> x.broadcast(spec.shape(), i)).toList()).as(stored));
  }

  /** A state with a third entry starts at a later block, and is left to the kernel. */
  private static @Nullable ScalarTensor draw(RandomDraw op, ScalarTensor state, Spec spec) {
    if (op.kind() == Distribution.TRUNCATED_NORMAL || state.count() != 2) {
      return null;
    }
    RandomKernel kernel = new RandomKernel(op.kind(), op.type());
    return new ScalarTensor(
        spec, kernel.unrolled(state.get(0), state.get(1), (int) spec.shape().numElements()));
  }
}
