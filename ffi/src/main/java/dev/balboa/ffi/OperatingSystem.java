package dev.balboa.ffi;

/** The systems that the native libraries are bundled for. */
public enum OperatingSystem {
  /** Linux. */
  LINUX("linux", "libdnnl.so.3"),
  /** macOS. */
  MACOS("macosx", "@rpath/libdnnl.3.dylib"),
  /** Windows. */
  WINDOWS("windows", "dnnl.dll"),
  /** Any other, where they stay off. */
  OTHER("", "");

  static final OperatingSystem CURRENT = named(System.getProperty("os.name"));

  private final String prefix;
  private final String library;

  OperatingSystem(String prefix, String library) {
    this.prefix = prefix;
    this.library = library;
  }

  /** Takes a value of the property {@code os.name}. */
  static OperatingSystem named(String name) {
    return switch (name) {
      case "Linux" -> LINUX;
      case "Mac OS X" -> MACOS;
      default -> name.startsWith("Windows") ? WINDOWS : OTHER;
    };
  }

  /** Returns the name by which the bindings find oneDNN, once the loader has opened it. */
  public static String oneDnnName() {
    return CURRENT.library;
  }

  /** Returns how the name of a bundle's jar ends, given a value of the property {@code os.arch}. */
  String platform(String architecture) {
    return prefix + "-" + architecture.replace("amd64", "x86_64").replace("aarch64", "arm64");
  }
}
