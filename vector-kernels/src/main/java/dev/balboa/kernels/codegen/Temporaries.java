package dev.balboa.kernels.codegen;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;

/**
 * The locals of one evaluation, each of which is used again once its value has been read for the
 * last time. Under a debugger, as in jshell, C2 keeps every local alive until it is overwritten,
 * and a formula with a local for each step would spill them all.
 */
final class Temporaries {
  private static final class Local {
    final int slot;
    final TypeKind kind;
    int lastStep;

    Local(int slot, TypeKind kind) {
      this.slot = slot;
      this.kind = kind;
    }
  }

  private final List<Local> locals = new ArrayList<>();
  private int step;

  /** Returns a local that holds nothing which this step or a later one reads. */
  int take(CodeBuilder out, TypeKind kind) {
    for (Local local : locals) {
      if (local.kind == kind && local.lastStep < step) {
        local.lastStep = step;
        return local.slot;
      }
    }
    locals.add(new Local(out.allocateLocal(kind), kind));
    locals.getLast().lastStep = step;
    return locals.getLast().slot;
  }

  /** Ends a step, whose result is in a slot and is read until some later step. */
  void endStep(int slot, int lastReader) {
    for (Local local : locals) {
      if (local.slot == slot) {
        local.lastStep = Math.max(local.lastStep, lastReader);
      }
    }
    step++;
  }
}
