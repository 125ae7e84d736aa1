package dev.balboa.internal.transform.collection;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopePrefixTest {
  @ParameterizedTest
  @CsvSource({
    "s,   s/x:1,     x:1",
    "s/,  s/s/x,     s/x",
    "a/b, ^a/b/x,    ^x",
    "s,   loc:@s/x,  loc:@x",
    "'',  ^s/x,      ^s/x"
  })
  void stripsAndPrependsBehindTheMarks(String name, String whole, String stripped) {
    ScopePrefix scope = ScopePrefix.of("test", name);
    assertThat(scope.holds(whole)).isTrue();
    assertThat(scope.strip(whole)).isEqualTo(stripped);
    assertThat(scope.input(whole)).isEqualTo(stripped);
    assertThat(scope.prepend(stripped)).isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({
    "s2/z,   $unbound_inputs_s2/z",
    "s:1,    $unbound_inputs_s:1",
    "t/s/x,  $unbound_inputs_t/s/x",
    "^other, ^$unbound_inputs_other"
  })
  void marksAnInputFromOutside(String name, String input) {
    ScopePrefix scope = ScopePrefix.of("test", "s");
    assertThat(scope.holds(name)).isFalse();
    assertThat(scope.strip(name)).isEqualTo(name);
    assertThat(scope.input(name)).isEqualTo(input);
  }
}
