package dev.balboa.internal.jit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Lists a plan, a step on each line. */
final class PlanText {
  private final StringJoiner lines = new StringJoiner("\n");
  private final Map<Value, String> names = new HashMap<>();

  private PlanText() {}

  static String of(Plan plan) {
    PlanText text = new PlanText();
    text.list(plan, "");
    return text.lines.toString();
  }

  private void list(Plan plan, String indent) {
    lines.add("%splan(%s)".formatted(indent, declare(plan.inputs())));
    for (Task task : plan.tasks()) {
      lines.add(
          "%s  %s = %s(%s)"
              .formatted(
                  indent, declare(task.results()), task.step().describe(), use(task.inputs())));
      task.step().plans().forEach(inner -> list(inner, indent + "    "));
    }
    lines.add(indent + "  return " + use(plan.results()));
  }

  private String declare(List<Value> values) {
    StringJoiner text = new StringJoiner(", ");
    for (Value value : values) {
      names.putIfAbsent(value, "%" + names.size());
      text.add(names.get(value) + ": " + value.spec());
    }
    return text.toString();
  }

  private String use(List<Value> values) {
    return values.stream()
        .map(value -> value.isConstant() ? "constant " + value.spec() : names.get(value))
        .collect(Collectors.joining(", "));
  }
}
