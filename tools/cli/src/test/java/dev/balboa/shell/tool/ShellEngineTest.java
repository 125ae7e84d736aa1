package dev.balboa.shell.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import jdk.jshell.JShell;
import jdk.jshell.SnippetEvent;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShellEngineTest {
  private static final Semaphore PRINTED = new Semaphore(0);
  private static JShell shell;

  @BeforeAll
  static void start() throws IOException {
    OutputStream out =
        new OutputStream() {
          @Override
          public void write(int b) {
            PRINTED.release();
          }
        };
    shell =
        JShell.builder()
            .executionEngine(new EngineProvider(), Map.of())
            .remoteVMOptions(
                "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED")
            .out(new PrintStream(out, true, UTF_8))
            .build();
    shell.addToClasspath(System.getProperty("java.class.path"));
    Files.readAllLines(Path.of("src/main/jshell/startup.jsh")).forEach(shell::eval);
    shell.eval("void started() { System.out.print('.'); System.out.flush(); }");
    shell.eval("var x = ones(1 << 16);");
    shell.eval("var endless = jit((Tensor t) -> whileLoop(s -> s.sum().gt(0), s -> s.add(1), t));");
  }

  @AfterAll
  static void end() {
    shell.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ started(); while (true) {} }",
        "{ started(); Thread.sleep(1_000_000); }",
        "scope(() -> { started(); while (x != null) x.exp().sum(); })",
        "scope(() -> { started(); return endless.apply(x); })"
      })
  void stopsASnippetAndLivesOn(String snippet) throws InterruptedException {
    CompletableFuture<SnippetEvent> running = CompletableFuture.supplyAsync(() -> eval(snippet));
    PRINTED.acquire();
    shell.stop();

    assertThat(running.join().exception()).hasMessage("stopped by Ctrl-C");
    assertThat(eval("dev.balboa.internal.storage.Scope.current()").value()).isEqualTo("null");
    assertThat(eval("x.add(1).sum().item()").value()).isEqualTo("131072.0");
  }

  @Test
  void aStackTraceShowsOnlySnippetsAndWhatTheyCalled() {
    Exception thrown = eval("grad(t -> t.matmul(ones(3)), x)").exception();

    assertThat(thrown).hasMessageContaining("matmul");
    assertThat(thrown.getStackTrace())
        .extracting(frame -> frame.getMethodName().replaceAll("\\$.*", ""))
        .containsExactly("matmul", "lambda", "grad", "");
  }

  @Test
  void aStackOverflowIsCutShort() {
    eval("int down(int n) { return down(n + 1) + 1; }");

    assertThat(eval("down(0)").exception().getStackTrace()).hasSize(8);
  }

  private static SnippetEvent eval(String snippet) {
    return shell.eval(snippet).getFirst();
  }
}
