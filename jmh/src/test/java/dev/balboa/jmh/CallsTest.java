package dev.balboa.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CallsTest {
  @Test
  void namesAreDistinctAndEveryCallHasAPeer() {
    List<Call> calls = Calls.matching(".");
    assertThat(calls).extracting(Call::name).hasSizeGreaterThan(100).doesNotHaveDuplicates();
    assertThat(calls).noneMatch(call -> call.numpy().isEmpty() && call.torch().isEmpty());
  }

  @Test
  void aBarPartsThePeersExpressions() {
    Call call = Calls.matching("^topK$").getFirst();
    assertThat(List.of(call.numpy(), call.torch())).containsExactly("", "a.topk(10)");
  }
}
