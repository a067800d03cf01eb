package dev.varve.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A second JVM on this one's JDK and class path. */
public final class JavaProcess {
  private JavaProcess() {}

  public static ProcessBuilder builder(
      List<String> jvmOptions, Class<?> mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command);
  }
}
