package dev.varve.errors;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Puts a call of {@link Strikes#before} ahead of every call and every new array in the product,
 * whether it goes to the engine, a library or the JDK. Those are the places where a full stack or a
 * full heap strikes.
 */
public final class Agent implements ClassFileTransformer {
  private static final ClassDesc STRIKES = ClassDesc.of(Strikes.class.getName());
  private static final MethodTypeDesc TAKES_INT = MethodTypeDesc.ofDescriptor("(I)V");

  private final CodeSource tests = Agent.class.getProtectionDomain().getCodeSource();

  private Agent() {}

  public static void premain(String arguments, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Agent());
  }

  /** The JVM option that loads this agent from the class path. */
  static String option(Path folder) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
    Path jar = folder.resolve("agent.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return "-javaagent:" + jar;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !name.startsWith("dev/varve/") || tests.equals(domain.getCodeSource())) {
      return null;
    }
    try {
      return probe(loader, name, bytes);
    } catch (RuntimeException e) {
      Strikes.UNPROBED.add(name + ": " + e); // The JVM would ignore it.
      throw e;
    }
  }

  private static byte[] probe(ClassLoader loader, String name, byte[] bytes) {
    ClassFile files =
        ClassFile.of(
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(
                    loader))); // Loading classes would recurse.
    ClassModel model = files.parse(bytes);
    return files.transformClass(
        model,
        (type, element) -> {
          if (element instanceof MethodModel method) {
            String owner = name.substring("dev/varve/".length()) + "." + method.methodName();
            type.transformMethod(
                method,
                MethodTransform.transformingCode(
                    CodeTransform.ofStateful(() -> new Probes(owner))));
          } else {
            type.with(element);
          }
        });
  }

  private static final class Probes implements CodeTransform {
    private final String method;
    private int line;

    Probes(String method) {
      this.method = method;
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      switch (element) {
        case LineNumber it -> line = it.line();
        case InvokeInstruction it -> add(code, it.name().stringValue());
        case InvokeDynamicInstruction it -> add(code, it.name().stringValue());
        case NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> add(code, "new");
        default -> {}
      }
      code.with(element);
    }

    private void add(CodeBuilder code, String callee) {
      code.loadConstant(Strikes.register(method + ":" + line + " " + callee));
      code.invokestatic(STRIKES, "before", TAKES_INT);
    }
  }
}
