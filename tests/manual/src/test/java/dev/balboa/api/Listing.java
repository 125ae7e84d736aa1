package dev.balboa.api;

import static java.util.stream.Collectors.joining;

import dev.balboa.Tensor;
import dev.balboa.cli.Main;
import dev.balboa.plot.ImageOrigin;
import dev.balboa.plot.Plot;
import dev.balboa.plot.Plots;
import dev.balboa.plot.Progress;
import dev.balboa.shell.Timing;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Describes the public API in lines, each of which is one fact that additions leave true. */
final class Listing {
  /** What the shell offers beyond core. */
  private static final List<Class<?>> IN_SHELL =
      List.of(ImageOrigin.class, Plot.class, Plots.class, Progress.class, Timing.class);

  private static final Set<String> IN_EVERY_ENUM = Set.of("values", "valueOf");

  private Listing() {}

  static List<String> lines() throws Exception {
    List<String> lines = new ArrayList<>();
    types().forEach(type -> lines.addAll(describe(type)));
    new CommandLine(Main.class).getSubcommands().values().forEach(c -> lines.addAll(describe(c)));
    return lines;
  }

  /** Returns the public types of the packages that core exports, and the shell's. */
  static List<Class<?>> types() throws IOException, URISyntaxException, ClassNotFoundException {
    Path core = Path.of(Tensor.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    ModuleReference module = ModuleFinder.of(core).findAll().iterator().next();
    List<String> exported =
        module.descriptor().exports().stream()
            .filter(export -> !export.isQualified())
            .map(Exports::source)
            .toList();
    List<Class<?>> types = new ArrayList<>(IN_SHELL);
    try (ModuleReader reader = module.open()) {
      for (String file : reader.list().filter(name -> name.matches("[\\w/$]+\\.class")).toList()) {
        String name = file.replace(".class", "").replace('/', '.');
        if (exported.contains(name.substring(0, name.lastIndexOf('.')))) {
          types.add(Class.forName(name, false, Listing.class.getClassLoader()));
        }
      }
    }
    return types.stream()
        .filter(Listing::isVisible)
        .sorted(Comparator.comparing(Class::getName))
        .toList();
  }

  static List<String> describe(Class<?> type) {
    List<String> facts = new ArrayList<>(List.of(type.toGenericString()));
    Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
        .map(Type::getTypeName)
        .filter(name -> !name.matches("java\\.lang\\.(Object|Record|Enum<.*)"))
        .forEach(name -> facts.add("is a " + name));
    if (type.isRecord()) {
      facts.add("has the components " + components(type));
    }
    if (type.isInterface() && !type.isSealed()) {
      facts.add("is implemented by writing " + abstractMethods(type));
    }
    members(type).forEach(member -> facts.add(signature(member)));
    String name = shorten(type.getName());
    return facts.stream().map(fact -> name + ": " + shorten(fact)).toList();
  }

  private static List<String> describe(CommandLine command) {
    String name = command.getCommandSpec().qualifiedName();
    Stream<String> flags =
        command.getCommandSpec().options().stream().flatMap(option -> Stream.of(option.names()));
    return flags.sorted().map(flag -> name + " " + flag).toList();
  }

  private static boolean isVisible(Class<?> type) {
    return Modifier.isPublic(type.getModifiers())
        && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
  }

  private static String components(Class<?> type) {
    return Stream.of(type.getRecordComponents())
        .map(RecordComponent::getName)
        .collect(joining(", "));
  }

  private static String abstractMethods(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(method -> Modifier.isAbstract(method.getModifiers()))
        .map(Method::getName)
        .sorted()
        .collect(joining(", "));
  }

  private static Stream<Member> members(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Stream::of)
        .filter(member -> (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
        .filter(member -> !member.isSynthetic() && !isImplied(member))
        .sorted(Comparator.comparing(Member::getName).thenComparing(Listing::signature));
  }

  /** Leaves out what Object and every enum have, but not a record's component of such a name. */
  private static boolean isImplied(Member member) {
    return member.getName().equals("toString")
        || (member.getDeclaringClass().isEnum() && IN_EVERY_ENUM.contains(member.getName()));
  }

  private static String signature(Member member) {
    String text =
        switch (member) {
          case Method method -> method.toGenericString();
          case Constructor<?> constructor -> constructor.toGenericString();
          default -> ((Field) member).toGenericString();
        };
    return text.replace(
        member.getDeclaringClass().getName() + "." + member.getName(), member.getName());
  }

  /** Drops the usual packages, and the modifiers that no caller can depend on. */
  private static String shorten(String text) {
    return text.replaceAll("\\b(public|abstract|default|synchronized) ", "")
        .replaceAll("\\b(dev\\.balboa|java\\.lang|java\\.util)\\.", "");
  }
}
