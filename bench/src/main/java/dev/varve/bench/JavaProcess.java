package dev.varve.bench;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A second JVM on this one's JDK. */
public final class JavaProcess {
  private JavaProcess() {}

  /** That of this JVM. */
  public static List<String> classPath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
  }

  public static ProcessBuilder builder(
      List<String> jvmOptions, Class<?> mainClass, List<String> arguments) {
    return builder(classPath(), jvmOptions, mainClass, arguments);
  }

  public static ProcessBuilder builder(
      List<String> classPath, List<String> jvmOptions, Class<?> mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), mainClass.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }
}
