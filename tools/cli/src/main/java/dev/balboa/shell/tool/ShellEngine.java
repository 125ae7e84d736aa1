package dev.balboa.shell.tool;

import dev.balboa.internal.tensor.Stops;
import java.util.concurrent.CancellationException;
import jdk.jshell.spi.ExecutionControl;

/** Runs snippets on jshell's standard engine, with our own stops and stack traces. */
final class ShellEngine implements ExecutionControl {
  private final ExecutionControl standard;
  private final Stopper stopper;

  ShellEngine(ExecutionControl standard, Stopper stopper) {
    this.standard = standard;
    this.stopper = stopper;
  }

  @Override
  public String invoke(String className, String methodName)
      throws RunException, EngineTerminationException, InternalException {
    stopper.snippetStarts();
    try {
      return standard.invoke(className, methodName);
    } catch (UserException thrown) {
      if (thrown.causeExceptionClass().equals(Stops.Stopped.class.getName())) {
        throw stopped();
      }
      StackTraces.shorten(thrown);
      throw thrown;
    } catch (StoppedException _) {
      throw stopped();
    } finally {
      stopper.snippetEnds();
    }
  }

  /** After its own kind of stop, jshell would report the snippet as having given an empty value. */
  private static UserException stopped() {
    return new UserException(
        "stopped by Ctrl-C", CancellationException.class.getName(), new StackTraceElement[0]);
  }

  @Override
  public void stop() {
    stopper.stop();
  }

  @Override
  public void load(ClassBytecodes[] classes)
      throws ClassInstallException, NotImplementedException, EngineTerminationException {
    standard.load(classes);
  }

  @Override
  public void redefine(ClassBytecodes[] classes)
      throws ClassInstallException, NotImplementedException, EngineTerminationException {
    standard.redefine(classes);
  }

  @Override
  public String varValue(String className, String varName)
      throws RunException, EngineTerminationException, InternalException {
    return standard.varValue(className, varName);
  }

  @Override
  public void addToClasspath(String path) throws EngineTerminationException, InternalException {
    standard.addToClasspath(path);
  }

  @Override
  public Object extensionCommand(String command, Object arg)
      throws RunException, EngineTerminationException, InternalException {
    return standard.extensionCommand(command, arg);
  }

  @Override
  public void close() {
    standard.close();
  }
}
