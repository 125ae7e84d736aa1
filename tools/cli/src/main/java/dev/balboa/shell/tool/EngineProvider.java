package dev.balboa.shell.tool;

import com.sun.jdi.VirtualMachine;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import jdk.jshell.execution.JdiDefaultExecutionControl.JdiStarter;
import jdk.jshell.execution.JdiExecutionControlProvider;
import jdk.jshell.execution.JdiInitiator;
import jdk.jshell.execution.RemoteExecutionControl;
import jdk.jshell.spi.ExecutionControl;
import jdk.jshell.spi.ExecutionControlProvider;
import jdk.jshell.spi.ExecutionEnv;

/** Starts the snippets' JVM as jshell does, but keeps hold of its debugger. */
public final class EngineProvider implements ExecutionControlProvider {
  static final String NAME = "balboa";

  private static final int TIMEOUT_MILLIS = 60_000;

  /** For the service loader. */
  public EngineProvider() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ExecutionControl generate(ExecutionEnv env, Map<String, String> parameters)
      throws IOException {
    CompletableFuture<VirtualMachine> vm = new CompletableFuture<>();
    JdiStarter starter =
        (fullEnv, _, port) -> {
          JdiInitiator started = start(fullEnv, port);
          vm.complete(started.vm());
          return new JdiStarter.TargetDescription(started.vm(), started.process());
        };
    Map<String, String> timeout =
        Map.of(JdiExecutionControlProvider.PARAM_TIMEOUT, Integer.toString(TIMEOUT_MILLIS));
    ExecutionControl standard = new JdiExecutionControlProvider(starter).generate(env, timeout);
    return new ShellEngine(standard, new Stopper(vm.join(), standard, env.userErr()));
  }

  private static JdiInitiator start(ExecutionEnv env, int port) {
    return new JdiInitiator(
        port,
        env.extraRemoteVMOptions(),
        RemoteExecutionControl.class.getName(),
        /* isLaunch= */ false,
        InetAddress.getLoopbackAddress().getHostAddress(),
        TIMEOUT_MILLIS,
        Map.of());
  }
}
