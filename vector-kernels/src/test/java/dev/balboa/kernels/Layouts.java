package dev.balboa.kernels;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Random shapes and strided views, and naive ways to walk them. */
final class Layouts {
  private static final long[] SIZES = {
    1, 2, 3, 4, 5, 7, 8, 9, 16, 31, 33, 65, 130, 300, 2100, 9000
  };

  private Layouts() {}

  static long[] sizes(Random random, long mostElements) {
    while (true) {
      long[] sizes =
          random.ints(random.nextInt(5), 0, SIZES.length).mapToLong(i -> SIZES[i]).toArray();
      if (count(sizes) <= mostElements) {
        return sizes;
      }
    }
  }

  /** Returns a transposed, reversed, stepped or broadcast view that fits a buffer. */
  static Operand view(Random random, Buffer buffer, long[] sizes) {
    List<Integer> order = new ArrayList<>();
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      order.add(axis);
    }
    if (random.nextBoolean()) {
      Collections.shuffle(order, random);
    }
    long[] strides = new long[sizes.length];
    long address = buffer.address();
    long room = buffer.count() / count(sizes);
    long stride = buffer.type().size() * (random.nextBoolean() ? 1 : random.nextLong(1, room + 1));
    for (int axis : order) {
      int kind = random.nextInt(8);
      strides[axis] = kind == 0 ? 0 : kind == 1 ? -stride : stride;
      address += kind == 1 ? stride * (sizes[axis] - 1) : 0;
      stride *= sizes[axis];
    }
    return new Operand(address, strides);
  }

  static long address(Operand operand, long[] sizes, long position) {
    long address = operand.address();
    long rest = position;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      address += rest % sizes[axis] * operand.strides()[axis];
      rest /= sizes[axis];
    }
    return address;
  }

  static long count(long[] sizes) {
    long count = 1;
    for (long size : sizes) {
      count *= size;
    }
    return count;
  }
}
